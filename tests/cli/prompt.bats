#!/usr/bin/env bats
# fastbt debug, through a pseudo-terminal.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    crash_sample gcc sample.c -O2
    export CORE=$PWD/core PROG=$PWD/prog
}

# converse STATUS [AWAITED KEYS]...
converse() {
    run "-$1" "$TOOLS/type_at_prompt.py" "$FASTBT" debug "$CORE" "$PROG" < <(printf '%s\n' "${@:2}")
}

@test "the prompt opens at the crash's place, and Ctrl-D leaves" {
    local cause
    cause=$("$FASTBT" "$CORE" "$PROG" | grep -m1 '^Cause')
    converse 0 '(fastbt) ' 'frame\n' '\n(fastbt) ' '\x04'
    assert_contains "$output" "$cause"
    assert_matches "$output" '^#[1-9][0-9]* .* at .*sample.c:'
}

@test "Enter repeats, the arrow recalls, and Tab completes" {
    converse 7 '(fastbt) ' 'frame 0\n' '\n(fastbt) ' 'up\n' '\n(fastbt) ' '\n' \
        '\n(fastbt) ' '\x1b[A\n' '\n(fastbt) ' 'sho\tpri\tpret\t\n' \
        'is off.\r\n(fastbt) ' 'info s\t' 'sharedlibrary' '\x15quit 7\n'
    assert_matches "$output" '^#2 '
    assert_matches "$output" '^#3 '
}

@test "Ctrl-C ends a command, a line or a block, and not the program" {
    converse 5 '(fastbt) ' 'while 1\n' '>' 'echo again\\n\n' '\n >' 'end\n' 'again\r\nagain' '\x03' \
        'Quit\r\n(fastbt) ' 'quit 1' 'quit 1' '\x03' 'Quit\r\n(fastbt) ' 'if 1\n' '>' 'quit 2\n' \
        '\n >' '\x03' 'Quit\r\n(fastbt) ' 'quit 5\n'
}

@test "a compressed core answers as the plain one does" {
    local commands=$'info auxv\ntfaas info locals\nthread apply all bt full'
    zstd -q "$CORE" -o core.zst
    run_fastbt 0 debug core.zst "$PROG" <<<"$commands"
    assert_contains "$output" 'AT_EXECFN'
    assert_equal "$output" "$("$FASTBT" debug "$CORE" "$PROG" <<<"$commands")"
}

@test "without a core, no prompt" {
    run_fastbt 1 debug absent <<<'echo ran'
    assert_contains "$stderr" 'absent: No such file'
    assert_empty "$output"
}
