#!/usr/bin/env bats
# The first failure, in any thread and beneath any handler, and faults that look like others.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    build gcc handlers.c -O1
    mv prog handlers
    export HANDLERS=$PWD/handlers
}

# assert_first ARGUMENTS 'KIND FUNCTION THREAD' TEXT: crashes handlers.c. TEXT is a regular expression.
assert_first() {
    kernel_writes_cores_here || skip "gdb would stop at the first signal, and records no signal mask"
    echo "$1"
    # shellcheck disable=SC2086
    crash prlimit --stack=1048576 "$HANDLERS" $1
    run_fastbt 0 --cache-dir "$BATS_FILE_TMPDIR/cache" --json --thread 1 core
    assert_json '"\(.cause.kind) \(.cause.place.function) \(.threads[0].number)"' "$2"
    assert_matches "$(json .cause.text)" "$3"
}

@test "a handler that signals the process, or wakes a reporter, leaves the fault in thread 2" {
    local handler
    for handler in kill report report-abort; do
        assert_first "null $handler worker" 'null-pointer work 2' 'address 0x0; after its handler'
    done
    assert_first 'null kill worker info,stack' 'null-pointer work 2' 'ended with SIGSEGV'
    assert_first 'assert kill worker' 'assertion work 2' 'Assertion .*\(SIGABRT, raised by'
    assert_first 'recurse kill worker stack' 'stack-overflow descend 2' 'recursion in descend'
    assert_first 'barrier kill worker' 'bad-address work 2' '^access to protected memory'
}

@test "a thread in a harmless handler, or at a collector's barrier, has not failed" {
    assert_first 'harmless report-abort worker' 'abort report 1' '^abort\(\) was called'
    assert_first 'barrier report-abort worker info' 'abort report 1' '^abort\(\) was called'
    assert_first 'null report-assert worker' 'assertion report 1' 'itself\)$'
}

@test "--thread 1, --brief and the exit status follow the thread that failed" {
    assert_first 'null kill worker' 'null-pointer work 2' null
    run_fastbt 0 --thread 1 core
    assert_equal "$(grep -o '^Thread [0-9]*' <<<"$output")" 'Thread 2'
    run_fastbt 0 --brief core
    assert_equal "$(grep -o '^Thread [0-9]*' <<<"$output" | paste -s -d ' ')" 'Thread 1 Thread 2'
    run_fastbt 0 -batch -ex bt "$HANDLERS" core
    assert_contains "$output" ' main ('
    "$FASTBT" slim core -o slim
    zstd -q core -o packed
    assert_contains "$("$FASTBT" --thread 1 slim)" 'Place: work '
    assert_contains "$("$FASTBT" --thread 1 packed)" 'Place: work '

    printf '%s\n' '#include <stddef.h>' 'void *work(void *p) { return *(void **)p; }' >lost.c
    printf '%s\n' '#include <pthread.h>' '#include <signal.h>' '#include <unistd.h>' 'void *work(void *);' \
        'void end(int n) { signal(n, SIG_DFL); kill(getpid(), n); pause(); }' \
        'int main(void) { pthread_t t; signal(SIGSEGV, end); pthread_create(&t, 0, work, 0); pause(); }' >main.c
    gcc -shared -fPIC -o liblost.so lost.c
    gcc -g -pthread -o prog main.c "$PWD/liblost.so"
    crash ./prog
    run_fastbt 0 core
    rm liblost.so
    run_fastbt 3 core
    run_fastbt 3 --thread 1 core
}

@test "a signal's sender is named only if the core shows it" {
    local handler
    for handler in raise abort; do
        assert_first "outside $handler main" 'signal await_signal 1' '\(SIGSEGV; a signal handler'
        assert_first "outside $handler main info" 'signal await_signal 1' 'SIGSEGV, sent by pid'
        assert_contains "$output" "sent by pid $(grep -Ex '[0-9]+' crash.log), uid $UID;"
        assert_first "raise $handler main nodefer" 'signal work 1' 'SIGSEGV, raised by the process itself;'
    done
    assert_first 'outside raise main stack' 'signal await_signal 1' '\(SIGSEGV; a signal handler'
    assert_first 'outside raise main nodefer' 'signal await_signal 1' '\(SIGSEGV; a signal handler'
    assert_first 'outside abort main nodefer' 'signal await_signal 1' 'does not name \(a signal handler'
}

@test "a handler that crashes, or that resets the action and returns" {
    assert_first 'assert crash main nodefer' 'assertion work 1' 'SIGABRT, raised .* with SIGSEGV\)$'
    assert_first 'null reset worker' 'null-pointer work 1' 'address 0x0\)$'
}

@test "a stack without room for a signal frame, but not a wild pointer deep in a recursion" {
    local where
    for where in main worker; do
        assert_first "recurse raise $where" 'stack-overflow descend 1' 'in descend \(SIGSEGV, SI_KERNEL'
        assert_first "ticks none $where" 'stack-overflow descend 1' 'in descend \(SIGSEGV, SI_KERNEL'
    done
    assert_first 'deep-wild none main' 'bad-address descend 1' '^general protection fault'
    assert_first 'wide-wild none main' 'bad-address spread 1' '^general protection fault'
}

@test "a guard inside the stack's mapping" {
    assert_first 'recurse none worker' 'stack-overflow descend 1' 'recursion in descend'
    assert_first 'recurse abort worker stack' 'stack-overflow descend 1' 'handler ended'
}

@test "memory-tag and shadow-stack faults are not null pointers" {
    assert_first 'code8 none main' 'bad-address work 1' '^memory tag .*before.*SEGV_MTEAERR\)$'
    assert_first 'code9 none main' 'bad-address work 1' '^memory tag .*SEGV_MTESERR\)$'
    assert_first 'code10 none main' 'bad-jump work 1' '^control protection .*SEGV_CPERR\)$'
    assert_first 'code10 abort main info' 'bad-jump work 1' 'SEGV_CPERR; a signal handler'
    assert_first 'code1 none main' 'null-pointer work 1' 'SEGV_MAPERR, address 0x0\)$'
}

@test "a thread found through guessed frames, as in musl, leaves the answer in doubt" {
    build musl-gcc handlers.c -O1
    kernel_writes_cores_here || skip 'gdb would stop at the first signal'
    crash ./prog null kill worker
    run_fastbt 3 --thread 1 core
    assert_matches "$output" '^Place: work .*\(thread 2, '
}

@test "an outside SIGABRT whose sender a handler lost still asks who waits" {
    kernel_writes_cores_here || skip 'gdb would stop at the first signal'
    printf '%s\n' '#include <pthread.h>' '#include <signal.h>' '#include <stdlib.h>' '#include <unistd.h>' \
        'pthread_mutex_t jobs; void *take(void *p) { pthread_mutex_lock(&jobs); return p; }' \
        'void again(int n) { signal(n, SIG_DFL); raise(n); }' \
        'int main(int count, char **words) { pthread_t t; signal(SIGABRT, again); take(0);' \
        'pthread_create(&t, 0, take, 0); usleep(100000); if (count > 1) abort();' \
        'if (!fork()) usleep(50000), _exit(kill(getppid(), SIGABRT)); pause(); }' >held.c
    gcc -g -pthread -o prog held.c
    crash ./prog
    assert_contains "$("$FASTBT" core)" 'Cause: waiting for a lock'
    crash ./prog abort
    assert_contains "$("$FASTBT" core)" 'Cause: abort() was called'
}

@test "a handler's forked child leaves the core of the check that failed, or of the outside signal" {
    kernel_writes_cores_here || skip 'gdb would stop at the first signal'
    cat >forks.c <<'END'
#include <assert.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
void dump(int n) { if (!fork()) signal(n, SIG_DFL), kill(getpid(), n); while (wait(0) > 0); _exit(1); }
int main(int count, char **words)
{
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = dump, .sa_flags = SA_SIGINFO | SA_NODEFER}, 0);
    assert(count > 1);
    if (count == 2)
        kill(getpid(), SIGABRT);
    if (!fork())
        usleep(50000), _exit(kill(getppid(), SIGABRT));
    pause();
}
END
    gcc -g -o prog forks.c
    crash ./prog
    assert_matches "$("$FASTBT" core)" "^Cause: assertion failed: .*count > 1.*SIGABRT, raised by the process itself;"
    crash ./prog 2
    assert_matches "$("$FASTBT" core)" '^Cause: signal: .*SIGABRT, raised by the process itself;'
    crash ./prog 2 3
    assert_matches "$("$FASTBT" core)" '^Cause: signal: .*SIGABRT, sent by pid'
}
