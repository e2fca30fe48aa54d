#!/usr/bin/env bats
# How callers are found, and where a stack ends.

load helpers

# assert_callers_found_by METHOD [OPTION...]: chain.c's true stack, unwound by METHOD alone.
assert_callers_found_by() {
    run_fastbt 0 --json "${@:2}" core prog
    assert_json '[.threads[0].frames[].function][-3:] | join(" ")' 'store_row serve main'
    assert_json '[.threads[0].frames[].found_by][-3:] | join(" ")' "registers $1 $1"
}

@test "the frame pointer is used where there is one" {
    crash_chain -O0 -fno-omit-frame-pointer
    assert_callers_found_by frame-pointer
    assert_callers_found_by frame-pointer --unwind=auto
}

@test "CFI is used where there is no frame pointer" {
    crash_chain -O2 -fomit-frame-pointer
    assert_callers_found_by cfi
}

@test "CFI from .debug_frame" {
    crash_chain -O2 -fomit-frame-pointer -fno-asynchronous-unwind-tables
    assert_section prog .debug_frame
    assert_callers_found_by cfi
}

@test "frame pointers without any CFI" {
    crash_chain -O0 -g0 -fno-omit-frame-pointer -fno-asynchronous-unwind-tables
    assert_callers_found_by frame-pointer
}

@test "--unwind=cfi passes over a frame pointer" {
    crash_chain -O0 -fno-omit-frame-pointer
    assert_callers_found_by cfi --unwind=cfi
}

@test "--unwind=fp follows frame pointers" {
    crash_chain -O0 -fno-omit-frame-pointer
    assert_callers_found_by frame-pointer --unwind=fp
}

@test "--unwind=fp does not fall back on CFI" {
    crash_chain -O2 -fomit-frame-pointer
    run_fastbt 3 --json --unwind=fp core prog
    assert_json '.threads[0].frames[0].function' put_cell
    assert_json 'any(.threads[0].frames[]; .found_by == "cfi")' false
}

@test "--past-main goes on to the entry point" {
    crash_chain -O2
    assert_like_gdb --past-main
    assert_matches "$(crashed_functions)" "^$CHAIN .*__libc_start_main.* _start$"
}

@test "a stack overflow is followed all the way to main" {
    build gcc recursion.c -O0
    crash prlimit --stack=262144 ./prog
    run_fastbt 0 --json core prog
    assert_json '.threads[0] | [.end, .frames[-1].function, (.frames | length > 4000)]' \
        '["main","main",true]'
}

@test "an incomplete stack in the crashing thread gives status 3, and says why" {
    build gcc lost_stack.c -O0
    crash ./prog
    run_fastbt 3 core prog
    assert_equal "$(crashed_functions)" crash_without_stack
    assert_matches "$output" '^Backtrace stopped: Cannot access memory at address 0x10..$'

    run_fastbt 3 --json core prog
    assert_json '.threads[0] | [.complete, .end]' '[false,"unreadable-memory"]'
}

@test "an incomplete stack in another thread leaves the answer clean" {
    build gcc lost_stack.c -O0
    crash ./prog in-another-thread
    run_fastbt 0 --json core prog
    assert_json '[.threads[].complete]' '[true,false]'
}
