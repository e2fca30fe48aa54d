#!/usr/bin/env bats
# fastbt run: commands that crash, survive, hang and are signalled.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    build gcc followed.c -O0 -o followed
    export FOLLOWED=$BATS_FILE_TMPDIR/followed
}

# assert_ends PID STATUS
assert_ends() {
    local status=0
    wait "$1" || status=$?
    assert_equal "$status" "$2"
}

# assert_crashes COUNT: so many reports are in $stderr, all of the fault.
assert_crashes() {
    assert_equal "$(grep -c '^Cause:' <<<"$stderr")" "$1"
    assert_equal "$(grep -c '^Place: fault at .*followed.c:22' <<<"$stderr")" "$1"
}

@test "each process that crashes is reported once, and the command goes on" {
    ulimit -c 0
    # shellcheck disable=SC2016 # the inner shell expands it
    run_fastbt 7 run sh -c 'for mode in fault threads exec raise; do "$0" $mode & done; wait; cat; exit 7' \
        "$FOLLOWED" <<<rows
    assert_equal "$output" rows
    assert_crashes 4
    run_fastbt 139 run --brief -- "$FOLLOWED" fault
    assert_contains "$stderr" '(followed) crashed with SIGSEGV'
    run_fastbt 159 run -- "$FOLLOWED" filter
    assert_matches "$stderr" '^#1 .* in forbid_all_calls '
    assert_contains "$stderr" 'Cause: signal: Bad system call (SIGSYS)'
}

@test "a handled signal is a crash only if the handler exits" {
    run_fastbt 5 run -- "$FOLLOWED" survive
    assert_empty "$stderr"
    run_fastbt 41 run -- "$FOLLOWED" exit
    assert_contains "$stderr" 'crashed with SIGSEGV, and its handler exits with status 41'
    assert_crashes 1
    run_fastbt 41 run --spool spool -- "$FOLLOWED" exit
    run_fastbt 0 --json spool/*.core
    assert_json .signature "$(jq -r .signature spool/*.json)"
}

@test "--spool keeps a report, and a slim core with the same cause" {
    ulimit -c 0
    run_fastbt 139 run --spool spool -- "$FOLLOWED" threads
    assert_crashes 0
    run_fastbt 0 --json spool/*.core
    assert_json .cause.kind null-pointer
    assert_json .signature "$(jq -r .signature spool/*.json)"
}

@test "--timeout reports the process that hangs, and kills it" {
    # shellcheck disable=SC2016 # the inner shell expands it
    run_fastbt 124 run --timeout 0.5 -- sh -c '"$0" hang; echo never' "$FOLLOWED"
    assert_empty "$output"
    assert_equal "$(grep -o '(.*) is still running.*' <<<"$stderr")" '(followed) is still running after 0.5 s'
    assert_matches "$stderr" '^#.* in rest '
    run_fastbt 2 run --timeout soon -- true
}

@test "a command that cannot be run has the shell's status" {
    run -127 "$FASTBT" run -- no-such-command
    assert_equal "$output" 'fastbt: no-such-command: command not found'
    touch plain
    run_fastbt 126 run -- ./plain
    run_fastbt 2 run
}

@test "the command inherits our caller's signals, limits and descriptors" {
    local state='grep -E "^Sig(Ign|Blk)" /proc/self/status; ulimit -n; ls /proc/self/fd'
    ulimit -S -n 500
    assert_equal "$("$FASTBT" run -- bash -c "$state" 2>&-)" "$(bash -c "$state" 2>&-)"
}

@test "a signal comes once, whether it is sent to fastbt or to its group" {
    local sign
    for sign in '' -; do
        rm -f said
        setsid "$FASTBT" run -- "$FOLLOWED" count >said 3>&- &
        await '[[ -s said ]]'
        kill -USR1 -- "$sign$!"
        assert_ends $! 1
    done
}

@test "fastbt stops and goes on with the command, which outlives it" {
    mkfifo input
    # shellcheck disable=SC2016 # the inner shell expands it
    "$FASTBT" run -- sh -c 'echo $$ >pid; kill -STOP $$; read -r word; echo $word >said' <input 3>&- &
    exec 7>input
    await "grep -q '^State:.T' /proc/$!/status"
    kill -CONT "$(<pid)"
    await "grep -q '^State:.S' /proc/$!/status"
    kill -KILL $!
    await "grep -q '^TracerPid:.0' /proc/$(<pid)/status"
    echo alive >&7
    await '[[ -s said ]]'
    assert_equal "$(<said)" alive
}

@test "tracers, leak checkers and set-user-ID programs run untraced" {
    build gcc followed.c -DTRACES -o tracer
    run_fastbt 0 run -- ./tracer
    assert_equal "$stderr" 'fastbt: tracer runs untraced: it may be a tracer itself'
    build gcc followed.c -fsanitize=leak -o leaks
    run_fastbt 0 run -- ./leaks user
    assert_contains "$stderr" 'leaks runs untraced: LeakSanitizer'
    install -m 4755 "$FOLLOWED" privileged
    WORD=kept run_fastbt 0 run -- ./privileged user 'last word'
    assert_equal "$output" "$EUID last word kept"
    assert_contains "$stderr" 'privileged runs untraced: it is set-user-ID'
}
