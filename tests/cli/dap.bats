#!/usr/bin/env bats
# The Debug Adapter Protocol. The sessions are in tools/dap_checks.py.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    build g++ adapter.cc
    crash ./prog
}

# session CHECK [ARGUMENT]
session() {
    cd "$BATS_FILE_TMPDIR" && PYTHONDONTWRITEBYTECODE=1 "$TOOLS/dap_checks.py" "$FASTBT" "$@"
}

@test "DAP shows gdb's stacks, and both protocols open a compressed core" {
    local expected packed=$PWD/core.zst
    cd "$BATS_FILE_TMPDIR"
    expected=$(gdb -nx -batch -ex 'thread apply all -ascending bt -frame-arguments none' prog core |
        sed -En '/^Thread /,$s,^#.* at (.*/)?([^/]+:[0-9]+)$,\2,p')
    assert_equal "$(session print_stacks core)" "$expected"
    zstd -q -1 core -o "$packed"
    assert_equal "$(session print_stacks "$packed")" "$expected"
    run_fastbt 0 --interpreter=mi <<<"-target-select core $packed"$'\n-data-evaluate-expression grid[9].y'
    assert_contains "$output" '^done,value="-9"'
}

@test "DAP stops at the place, dims others' frames, and gives the summary" {
    session place
}

@test "DAP takes files from the command line, and sends no event before its first response" {
    session files_on_command_line
}

@test "DAP shows Python's frames among the native ones, and stops at the script's line" {
    printf '%s\n' 'import ctypes' 'def fail():' '    ctypes.string_at(0)' 'fail()' >app.py
    crash /usr/bin/python3 app.py
    session script "$PWD/core"
}

@test "DAP says why a stack ends early" {
    gcc -g -x c -o prog - <<<'void f(void) { *(long *)__builtin_frame_address(0) = 0x414141414140; *(volatile int *)0 = 1; }
        void g(void) { f(); } int main(void) { g(); }'
    crash ./prog
    session broken_stack "$PWD/core"
}

@test "DAP unfolds variables in pages, and makes their nodes again" {
    session variables
}

@test "DAP refuses a reference that would now lead to another value" {
    session stale_references
}

@test "DAP's console runs gdb's commands, and completes them" {
    session console
}

@test "DAP reads memory and instructions" {
    session memory
}

@test "DAP tells of long work, and cancels it" {
    session cancel
}

@test "DAP answers a bad message with an error, and serves the next" {
    session bad_messages
}

@test "DAP attaches to a process, and lets it go" {
    session process
}
