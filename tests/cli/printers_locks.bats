#!/usr/bin/env bats
# The printers for glibc's locks, std::mutex and std::function.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    build g++ locks.cc -pthread
    crash ./prog
}

assert_functions() {
    run_fastbt 0 -batch -ex 'frame function main' -ex 'info locals' prog core
    assert_contains "$output" 'empty = std::function [no contained value]'
    assert_contains "$output" 'unmade = <invalid std::function: its code is in no module>'
    assert_matches "$output" '^plain = std::function containing int \(\*\)\(int\) = .* <negate\(int\)>}$'
    assert_contains "$output" 'containing Adder = {[contained value] = {amount = 33}}'
    assert_matches "$output" '^one = std::function containing main::.* = \{_*first = 11}}$'
    assert_matches "$output" '^other = std::function containing main::.* = \{_*second = 22}}$'
    assert_matches "$output" '^large = .* = \{_*text = "captured"}}$'
}

@test "pthread's locks print as with glibc's script" {
    cd "$BATS_FILE_TMPDIR"
    local name script questions=(-ex 'echo start\n')
    for name in free recursive robust orphan inherits protects shared mutex_attributes condition \
        condition_attributes read written unused rwlock_attributes; do
        questions+=(-ex "print c_$name")
    done
    questions+=(-ex 'print/x c_recursive' -ex 'set print pretty' -ex 'print c_written')
    script=$(find /usr/share/gdb/auto-load -name 'libc.so.6-gdb.py' | sed -n 1p)
    gdb -nx -batch -x "$script" "${questions[@]}" prog core 2>/dev/null |
        sed '1,/^start$/d' >expected
    assert_contains "$(<expected)" 'Status = Acquired (Read), Readers = 2'
    "$FASTBT" -batch "${questions[@]}" prog core | sed '1,/^start$/d' | assert_no_diff expected -

    run_fastbt 0 -batch -ex 'print destroyed' -ex 'print garbage' -ex 'print/r c_free' \
        -ex 'print c_recursive.__data.__count' prog core
    assert_contains "$output" '1 = pthread_mutex_t = {Status = Destroyed}'
    assert_contains "$output" '2 = <invalid pthread_mutex_t: it is of no known kind>'
    assert_contains "$output" '3 = {__data = {__lock = 0,'
    assert_contains "$output" '4 = 2'
}

@test "std::mutex names its holder, but not in a backtrace" {
    cd "$BATS_FILE_TMPDIR"
    run_fastbt 0 -batch -ex 'print unheld' -ex 'print theirs' -ex 'print twice' \
        -ex 'print abandoned' -ex 'output their_id' -ex 'echo \n' -ex bt prog core
    local id
    id=$(grep -x '[0-9]\+' <<<"$output")
    assert_contains "$output" '1 = std::mutex [not held]'
    assert_contains "$output" "2 = std::mutex [held by thread 2 (LWP $id)]"
    assert_contains "$output" '3 = std::recursive_timed_mutex [held 2 times by thread 1 (LWP '
    assert_matches "$output" '4 = std::mutex \[held by LWP [0-9]+, which is not among the threads\]'
    assert_contains "$output" ' (lock=..., callback=...) at '
}

@test "std::function shows what it holds, though lambdas have one name" {
    cd "$BATS_FILE_TMPDIR"
    assert_functions
}

@test "std::function from clang" {
    build clang++ locks.cc -pthread -fstandalone-debug
    crash ./prog
    assert_functions
}
