#!/usr/bin/env bats
# The preprocessor's macros, as -g3 records them.

load helpers

# answers DEBUGGER: to the commands on standard input, in main's frame.
answers() {
    local commands
    mapfile -t commands
    answers_after "$1" up "${commands[@]}" echo | sed -E 's/^\$[0-9]+ = //'
}

@test "macros are listed and expanded as in gdb" {
    build gcc macros.c -g3 -DOPTION_VALUE=9
    crash ./prog
    cat >questions <<'END'
info macro LIMIT
info macro -a LIMIT
info macro CALL
info macro NAMED
info macro EXIT_FAILURE
info macro OPTION_VALUE
info macro LATER
info macro __LINE__
info macros
macro expand SQUARE(SQUARE( LIMIT + 1 ))  -BELOW SQUARE
macro expand TEXT(LIMIT) QUOTE( a  "b\n" ) JOIN(LI, MIT) JOIN(,b) JOIN(+,+) total "LIMIT"
macro expand CALL(f) CALL(f, 2, 3) NAMED(1) NAMED(1,2,3) OPTION(1) OPTION(1, 2)
macro expand SQUARE(1, 2)
macro expand SQUARE(1
macro define SUM(a, b) a + b
macro define LIMIT 7
macro list
print SUM(LIMIT, 1) * 2
macro undef LIMIT
print LIMIT
whatis TEXT(LIMIT)
print __FILE__
END
    answers gdb <questions >expected
    assert_contains "$(<expected)" '#define LIMIT 2'
    answers "$FASTBT" <questions | assert_no_diff expected -
}

@test "a name means what it did at the frame's line, in each format" {
    local flags
    for flags in 'gcc -g3' 'gcc -g3 -gdwarf-4 -gz' 'gcc -g3 -gdwarf-4 -gstrict-dwarf' 'clang -fdebug-macro'; do
        # shellcheck disable=SC2086
        build ${flags%% *} macros.c ${flags#* } -DOPTION_VALUE=9
        crash ./prog
        printf 'print %s\n' shadowed total 'ALIAS(OPTION_VALUE)' FACTOR LATER | answers "$FASTBT" >found
        assert_equal "$(<found)" $'40\n6\n81\n3\nNo symbol "LATER" in current context.'
    done
}

@test "a macro that depends on the inclusion, or grows without bound, is an error" {
    build gcc macros.c -g3
    crash ./prog
    run_fastbt 1 -batch -ex 'print COMMON' -ex 'print FACTOR' prog core
    assert_contains "$output" '= 11'
    assert_contains "$stderr" "The macro \`FACTOR' differs"
    run_fastbt 1 -batch -ex "print $(printf 'SQUARE(%.0s' {1..40})1$(printf ')%.0s' {1..40})" prog core
    assert_contains "$stderr" 'more than the limit'
}
