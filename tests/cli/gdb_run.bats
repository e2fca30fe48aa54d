#!/usr/bin/env bats
# gdb's run, continue and handle.
# shellcheck disable=SC2016 # the dollars are gdb's

load helpers

setup_file() {
    export PROG=$BATS_FILE_TMPDIR/prog
    gcc -g -pthread "$BATS_TEST_DIRNAME/../programs/inferior.c" -o "$PROG"
    ulimit -c 0
}

# Less process ids, and the stack's addresses, which depend on the environment's size.
steady() {
    sed -E '/thread_db/d; s/process [0-9]+/process N/; s/words=0x\w+/words/; s/0x\w+ in //'
}

@test "a crash, and then the end, are told in gdb's words and with its status" {
    printf '%s\n' 'define hook-stop' 'echo stopped\n' end 'handle SIGUSR1 nostop nopass' \
        'run raise 10' 'if $_siginfo' bt end 'run exit 10' 'print $_exitcode' 'set args' r \
        'if $_siginfo' bt end 'print $_isvoid($_exitsignal)' continue 'print $_exitsignal' \
        'print $_exitcode' >script
    local expected_status=0
    gdb -nx -iex 'set auto-load off' -iex 'set auto-solib-add off' -batch -return-child-result \
        -x script "$PROG" >expected || expected_status=$?
    assert_equal "$expected_status" 10
    run_fastbt 10 -batch -return-child-result -x script "$PROG"
    assert_no_diff <(steady <expected) <(steady <<<"$output")
}

@test "the status is quit's, a failed last command's, or the child's" {
    run_fastbt 0 -batch -ex run --args "$PROG" exit 7
    run_fastbt 7 -batch -return-child-result -ex run -ex bt -ex quit --args "$PROG" exit 7
    run_fastbt 1 -batch -return-child-result -ex run -ex bt --args "$PROG" exit 7
    run_fastbt 8 -batch -return-child-result -ex run -ex 'quit $_exitcode + 1' --args "$PROG" exit 7
    run_fastbt 255 -batch -return-child-result -ex run -ex kill "$PROG"
    assert_matches "$output" '^\[Inferior 1 \(process [0-9]+\) killed\]$'
}

@test "the words after --args reach the program unchanged, and run's are the shell's" {
    run_fastbt 0 -batch -ex 'set environment GREETING = a b' -ex run \
        --args "$PROG" echo -ex '' '$HOME *' $'"é\n' "'"
    assert_contains "$output" $'<-ex><><$HOME *><"é\n><\'>a b'
    run_fastbt 0 -batch -ex 'set startup-with-shell off' -ex run --args "$PROG" echo '~' '> a'
    assert_contains "$output" '<~><> a>'
    mkdir folder
    GREETING=hello PATH=$BATS_FILE_TMPDIR:$PATH run_fastbt 0 -batch -ex 'set cwd folder' \
        -ex 'unset environment GREETING' -ex 'run echo $((1 + 1)) >out' prog
    assert_equal "$(<folder/out)" '<2>'
    run_fastbt 1 -batch -ex 'run <absent' "$PROG"
    assert_contains "$stderr" 'During startup program exited with code'
}

@test "threads are numbered in the order of their creation" {
    run_fastbt 0 -batch -ex run -ex 'print $_thread' -ex 'thread apply all bt 1' -ex 'thread 2' \
        -ex 'thread 1' -ex 'thread apply 3 print value' --args "$PROG" thread
    assert_contains "$output" 'Thread 3 "prog" received signal SIGSEGV'
    assert_equal "$(sed -n 's/^Thread \([0-9]\) (.*/\1/p' <<<"$output" | paste -s -d ' ')" '3 1 3'
    assert_contains "$output" '$1 = 3'
    assert_contains "$output" '$2 = 3'
    assert_contains "$stderr" 'Unknown thread 2.'
}

@test "one side of a fork is followed" {
    run_fastbt 4 -batch -return-child-result -ex run --args "$PROG" fork
    assert_contains "$output" '[Detaching after fork from child process'
    run_fastbt 0 -batch -ex 'set follow-fork-mode child' -ex run -ex bt --args "$PROG" fork
    assert_matches "$output" '^#0 .*fault \(value=41\)'
}

@test "SIGINT stops the program, and SIGALRM does not" {
    run_fastbt 0 -batch -ex 'run hang 2' -ex 'run raise 14' "$PROG"
    assert_contains "$output" 'Program received signal SIGINT'
    refute_contains "$output" 'received signal SIGALRM'
    assert_contains "$output" 'Program terminated with signal SIGALRM'
}

@test "generate-core-file saves the signal and the heap, but not over the program" {
    run_fastbt 1 -batch -ex run -ex 'generate-core-file saved' -ex "gcore $PROG" "$PROG"
    assert_contains "$stderr" 'fastbt is reading that file'
    run_fastbt 0 -batch -return-child-result -ex 'print block[(3 << 20) - 1]' "$PROG" saved
    assert_contains "$output" 'Program terminated with signal SIGSEGV'
    assert_contains "$output" "122 'z'"
}

@test "a program is not run past a breakpoint that was refused" {
    run_fastbt 1 -batch -ex 'catch throw' -ex run -ex bt -ex 'quit 0' --args "$PROG" echo ran
    assert_empty "$output"
    assert_contains "$stderr" $'catchpoints.\nNot run'
    run_fastbt 1 -batch -ex 'break abort' -ex delete -ex run -ex next "$PROG"
    assert_contains "$output" 'Program received signal SIGSEGV'
    assert_contains "$stderr" 'fastbt does not step or change a process.'
}
