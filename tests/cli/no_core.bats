#!/usr/bin/env bats
# gdb's commands on a program's file alone, and with no file at all.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    cp "$PROGRAMS/linespecs.cc" .
    g++ -g -o prog linespecs.cc
    export PROG=$PWD/prog
}

# assert_answers COMMAND...: gdb's output and errors.
assert_answers() {
    gdb -nx -batch "${@/#/--ex=}" "$PROG" >expected 2>expected_errors
    run_fastbt 0 -batch "${@/#/--ex=}" "$PROG"
    assert_no_diff <(printf '%s\n' "$(<expected)") - <<<"$output"
    assert_equal "$stderr" "$(<expected_errors)"
}

@test "types, initial values and code come from the file" {
    assert_answers 'ptype/o conn' 'print first' 'print unset' 'print *chosen' 'print hidden' \
        'print *(int *)0' 'print sizeof(net::port)' bt 'info symbol &first' 'x/3i same<int>' \
        'info variables -n ^[fhu]' 'info functions -t char send'
    assert_contains "$output" '"north"'
    run_fastbt 1 -batch -ex 'print own' "$PROG"
    assert_contains "$stderr" 'without registers'
}

@test "a linespec names any file, function, overload or label" {
    assert_answers list list 'list -' 'set listsize 2' 'list send' 'list port::send(int)' \
        'list send(const char *) const' 'list -qualified send' 'list net::port::operator()' \
        'list same' 'list same<char>' 'list main:done' 'list hidden' "list 'linespecs.cc':3,+2" \
        'list -source linespecs.cc -line 20' 'list 1,send' 'list absent.cc:1' 'list main:absent' \
        'search calls' 'reverse-search port' 'info line linespecs.cc:21' 'x/i' 'info line 24' \
        'info line 999' 'info scope 21' 'info scope send(int)' 'info sources'
    assert_contains "$output" 'symbol: "net::port::send(char const*) const"'
}

@test "a pointer that is left for the loader has its initial value" {
    g++ -g -pie -fPIE -fuse-ld=lld -o prog "$PROGRAMS/linespecs.cc"
    run_fastbt 0 -batch -ex 'file prog' -ex 'printf "%s %d", chosen->peer, chosen == &first'
    assert_equal "$output" 'north 1'
}

@test "an expression needs no program" {
    run_fastbt 1 -batch -ex 'print 1 + 2' -ex 'list main'
    assert_equal "$output" "\$1 = 3"
    assert_contains "$stderr" 'No symbol table is loaded.'
}
