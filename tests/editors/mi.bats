#!/usr/bin/env bats
# Real clients of GDB/MI open a core, show its stacks and unfold a vector.

load ../cli/helpers

open_crash() {
    g++ -g -pthread -o prog "$PROGRAMS/browsed.cc"
    crash ./prog
    ln -s "$FASTBT" gdb
}

@test "Emacs's gdb-mi" {
    open_crash
    output=$(DEBUGGER="$PWD/gdb -i=mi prog core" emacs -Q --batch -l "$BATS_TEST_DIRNAME/emacs.el")
    assert_matches "$output" '^2 .* stopped in spin '
    assert_equal "$(sed -En 's/^[0-9]+ +in (\w+) of .*browsed.cc:[0-9]+ *$/\1/p' <<<"$output" | xargs)" 'poke work main'
    assert_contains "$output" $'[0] = 2\n[1] = 3\n[2] = 5'
}

@test "Eclipse's cdt-gdb-adapter" {
    open_crash
    output=$(node "$BATS_TEST_DIRNAME/cdt.js" "$PWD/gdb" prog core)
    assert_contains "$output" $'thread 1: poke work main\nthread 2: spin'
    assert_contains "$output" $'[0] = 2\n[1] = 3\n[2] = 5'
}
