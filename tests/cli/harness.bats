#!/usr/bin/env bats
# The tools that the other tests trust, and the demo.
# Most excuses: 3

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    build g++ foreign_row.cc -O2 -static
    crash ./prog
    DEBUGINFOD_URLS='' gdb -nx -batch -iex 'set auto-load python-scripts off' \
        -ex 'thread apply all bt' prog core >gdb.txt 2>&1
}

# compare_edited SED_SCRIPT [OPTION...]: compares gdb's own text, edited, with gdb's.
compare_edited() {
    cd "$BATS_FILE_TMPDIR"
    sed -E "$1" gdb.txt | "$TOOLS/compare_with_gdb.py" "${@:2}" core prog
}

@test "the comparer rejects a missing frame, and another address, name or line" {
    run -0 compare_edited ''
    run -1 compare_edited '/ main /d'
    run -1 compare_edited 's/ 0x0(\w+ in )/ 0x1\1/'
    run -1 compare_edited 's/Device::flush/flush/'
    run -1 compare_edited '/Device::flush/ s/[0-9]+$/1/'
}

@test "the comparer looks at arguments only when asked" {
    run -0 compare_edited 's/\(this=.*\)/()/'
    run -1 compare_edited 's/\(this=.*\)/()/' --arguments
}

@test "the comparer checks a second report too" {
    run -1 compare_edited '' --and-full gdb.txt
    assert_contains "$output" '-No locals.'
}

@test "in place of a row in another function, the comparer takes only the covering line" {
    local line
    line=$(grep -n 'the call$' "$PROGRAMS/foreign_row.cc" | cut -d: -f1)
    assert_matches "$(<"$BATS_FILE_TMPDIR/gdb.txt")" ' main \(\) at /usr/include/'
    run -0 compare_edited "/ main / s/ at .*/ at foreign_row.cc:$line/"
    run -1 compare_edited "/ main / s/ at .*/ at foreign_row.cc:$((line + 1))/"
}

@test "the comparer takes only the right value on entry in an inline frame" {
    build gcc entry_values.c -O2
    crash ./prog
    run_fastbt 0 core prog
    local report=$output edit
    assert_matches "$report" ' inlined \(.*computed=computed@entry=22'
    "$TOOLS/compare_with_gdb.py" --arguments core prog <<<"$report"

    # gdb is wrong about `computed`, and right about `constant`.
    run -0 gdb -nx -batch -ex bt prog core
    assert_matches "$output" ' inlined \(.*computed@entry=[0-9]+'
    refute_contains "$output" 'computed@entry=22)'
    for edit in 'computed=computed@entry=22/computed=22' \
        'computed=computed@entry=22/computed=22, computed@entry=31337' \
        'constant=constant@entry=11/constant=11, constant@entry=31337'; do
        run -1 "$TOOLS/compare_with_gdb.py" --arguments core prog <<<"${report/"${edit%/*}"/"${edit#*/}"}"
        assert_matches "$output" "^\+#1 .*${edit#*/}"
    done
}

@test "the comparer rejects a value on entry that an inline frame does not have" {
    crash_chain -O2
    run_fastbt 0 core prog
    run -1 "$TOOLS/compare_with_gdb.py" --arguments core prog \
        <<<"${output/put_cell (value=15)/put_cell (value=15, value@entry=31337)}"
    assert_matches "$output" '^\+#0 .*@entry=31337'
}

@test "the comparer counts the lines that it excuses" {
    local line
    line=$(grep -n 'the call$' "$PROGRAMS/foreign_row.cc" | cut -d: -f1)
    export EXCUSES=$PWD/excuses
    run -0 compare_edited ''
    assert_empty "$(<"$EXCUSES")"
    run -0 compare_edited "/ main / s/ at .*/ at foreign_row.cc:$line/"
    assert_equal "$(grep -c . "$EXCUSES") $(grep -c ' main ' "$EXCUSES")" '1 1'
}

@test "the lint refuses each form that loses a failure, and nothing else" {
    local bad=('a && b' '! a' 'run a' 'assert_x a | b' 'assert_x a || b' "echo \"\$(assert_x a)\""
        "for x in \$(a); do b; done" 'for x in 1; do a && b; done' "assert_equal a ''")
    local good=('a && b || c' 'if ! a && b; then c; fi' 'run -1 a' '(a && b)' 'a | assert_x b')
    printf 'f() { %s; last; }\n' "${bad[@]}" "${good[@]}" >forms.bash
    run -1 "$TOOLS/check_assertions.py" forms.bash
    assert_equal "$(cut -d: -f2 <<<"$output")" "$(seq ${#bad[@]})"
}

@test "the assertions refuse to compare with nothing" {
    local nothing=
    run -1 assert_contains text "$nothing"
    run -1 assert_equal "$nothing" "$nothing"
    run -1 assert_no_diff /dev/null /dev/null
}

@test "the demo prints a backtrace, also where only gcore can make the core" {
    run -0 "$TOOLS/demo" "$FASTBT" 'usual route'
    assert_contains "$(crashed_functions)" "$SAMPLE"
    FORCE_GCORE=1 run -0 "$TOOLS/demo" "$FASTBT" by-gcore
    assert_contains "$(crashed_functions)" "$SAMPLE"
}
