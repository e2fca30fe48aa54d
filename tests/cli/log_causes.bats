#!/usr/bin/env bats
# The cause, the place and the signature of a crash in a log, against those of its core.

load helpers

TOLD=(null strlen width height class template int index journal free trap)
VAGUE=(wild first second divide deep)

setup_file() {
    local bug
    cd "$BATS_FILE_TMPDIR"
    g++ -g -O1 -o prog "$PROGRAMS/traced_failures.cc"
    export CRASHES=$PWD PROG=$PWD/prog
    for bug in "${TOLD[@]}" "${VAGUE[@]}"; do
        crash sh -c 'exec "$@" 2>log' sh "$PROG" "$bug" address
        mv core "$bug.core"
        sed 's/^/Jan 02 node7 svc[88]: /' log >"$bug.log"
    done
}

BUGS='.groups | map("\(.count) \(.kind) \(.place) \(.signature)") | sort | join("\n")'
COUNTS='.groups | map("\(.count) \(.kind)") | sort | join(", ")'

line_of() {
    sed -n "/$1/=" "$PROGRAMS/traced_failures.cc"
}

@test "a log that tells enough has the kind, the place and the signature of its core" {
    local of_cores paths=("${TOLD[@]/#/$CRASHES/}")
    run_fastbt 0 triage --json "${paths[@]/%/.core}"
    assert_json '.groups | length' ${#TOLD[@]}
    of_cores=$(json "$BUGS")
    run_fastbt 3 triage --json "${paths[@]/%/.log}"
    assert_json "$BUGS" "$of_cores"
    assert_equal "$(grep -c "$PROG fits the trace, but is unproved" <<<"$stderr")" 1

    cat "${paths[@]/%/.log}" >all.log
    run_fastbt 3 triage --json - <all.log
    assert_json "$BUGS" "$of_cores"
    run_fastbt 3 symbolize --json all.log
    echo "$output" >reports
    run_fastbt 0 triage --json reports
    assert_json "$BUGS" "$of_cores"
    run_fastbt 3 triage --json - < <(echo 'Welcome to node7'; sleep 0.3; cat reports)
    assert_json "$BUGS" "$of_cores"
}

@test "a vague log says so, and joins a bug only if no other fits" {
    "$PROG" null 2>bare.log || true
    run_fastbt 3 symbolize --short bare.log
    assert_matches "$output" '^Cause: memory fault; the text does not tell'
    assert_matches "$output" "^Place: store_in at .*:$(line_of 'cell\[2]') "
    assert_matches "$output" '^Signature: .* \(provisional\)$'
    refute_contains "$output" 'fatal signal'

    run_fastbt 3 triage --json bare.log "$CRASHES"/{null.core,divide.core,divide.log}
    assert_json "$COUNTS" '2 division-by-zero, 2 null-pointer'
    assert_json '.groups | map(.sample | endswith(".core")) | all' true
    # Both bugs fault on that line, and only one of the logs has an address to choose by.
    run_fastbt 3 triage --json bare.log "$CRASHES"/{null.core,wild.core,wild.log}
    assert_json "$COUNTS" '1 null-pointer, 1 signal, 2 bad-address'
    # Cores of these two would share a signature, but the logs may be of different kinds.
    run_fastbt 3 triage --json "$CRASHES"/{first.log,second.log}
    assert_json "$COUNTS" '1 signal, 1 signal'
}

@test "a recursion is no bad address, and a call through null no null pointer" {
    run_fastbt 3 triage --json "$CRASHES"/deep.{core,log}
    assert_json "$COUNTS" '2 stack-overflow'
    "$PROG" jump address 2>log || true
    sed 's/si_addr/si_code 1, &/' log >coded.log
    run_fastbt 3 symbolize coded.log
    assert_matches "$output" '^Cause: memory fault; the text does not tell'
    refute_contains "$output" 'Place:'
}

@test "without its message, an assertion joins its own core, and an exception is not named" {
    grep -hv 'Assertion' "$CRASHES/width.log" >width.log
    run_fastbt 3 triage --json width.log "$CRASHES"/{width,height}.core
    assert_json '.groups | map("\(.count) \(.place | sub(".*:"; ""))") | join(", ")' \
        "2 $(line_of 'width > 0'), 1 $(line_of 'height > 0')"
    # The message of another failure does not fit these frames.
    { grep Assertion "$CRASHES/width.log"; grep -v 'terminate called' "$CRASHES/class.log"; } >class.log
    run_fastbt 3 symbolize class.log
    assert_matches "$output" '^Cause: uncaught exception; the text does not tell its type'
}

@test "a trace that no failure led to has no cause, whatever the text before it says" {
    "$PROG" harmless 2>log
    sed '1a other.c:3:5: runtime error: division by zero' log >survived.log
    run_fastbt 3 symbolize survived.log
    refute_contains "$output" 'Cause:'
    run_fastbt 3 symbolize log
    assert_matches "$output" '=> .* main at '
    refute_contains "$output" 'Cause:'
    run_fastbt 1 triage log
    assert_contains "$stderr" 'no trace of a crash'
}

@test "a handler that only shows the stack is no crash" {
    echo '#include <execinfo.h>
#include <signal.h>
static void show(int number) { void *pcs[16]; backtrace_symbols_fd(pcs, backtrace(pcs, 16), 2); }
int main(void) { signal(SIGUSR1, show); return raise(SIGUSR1); }' >p.c
    gcc -g p.c -o p
    ./p 2>log
    run_fastbt 3 symbolize log
    assert_matches "$output" '=> .* main at '
    refute_contains "$output" 'Cause:'
    { echo 'got SIGPROF'; sed -n '/\[0x/s/.*svc\[88]: //p' "$CRASHES/null.log"; } >log
    run_fastbt 3 symbolize log
    refute_contains "$output" 'Cause:'
    sed -i '1a reloaded\nserving' log
    run_fastbt 3 symbolize log
    assert_matches "$output" '^Cause: a signal; .* whether it was fatal'
}

@test "a sanitizer's report has its core's signature, with names or without, and without the program" {
    echo '#include <stdlib.h>
int *volatile rows;
__attribute__((noinline)) int total(int at) { return rows[at]; }
int main(int count, char **words) { rows = malloc(16); free(rows); return total(count) + 1; }' >p.c
    gcc -g -O1 -fsanitize=address p.c -o p
    ASAN_OPTIONS=symbolize=1 ./p 2>named.log || true
    ASAN_OPTIONS=symbolize=0:abort_on_error=1:disable_coredump=0:unmap_shadow_on_exit=1 \
        crash sh -c 'exec ./p 2>plain.log'
    sed "s,$PWD/p+,/elsewhere/p+," named.log >foreign.log
    run_fastbt 3 triage --json core {named,plain,foreign}.log
    assert_json "$COUNTS" '4 sanitizer'
    run_fastbt 0 symbolize foreign.log
    assert_equal "$(grep -c '^Cause: AddressSanitizer: heap-use-after-free$' <<<"$output")" 1
    assert_matches "$output" '^Place: total at .*p\.c:3 '
    sed '0,/#0 /s/p+0x[0-9a-f]*/p+0x9999999/' plain.log >damaged.log
    run_fastbt 3 symbolize damaged.log
    assert_contains "$output" 'Cause: AddressSanitizer: heap-use-after-free'
}

@test "the kernel's line gives its fault to systemd-coredump's trace, and the two are one crash" {
    local frames
    # The program's first two frames after the handler's, as systemd-coredump would write them.
    frames=$(sed -nE 's/.*prog\(\+(0x[0-9a-f]+)\) ?\[(0x[0-9a-f]+)\]/\2 n\/a (prog + \1)/p' \
        "$CRASHES/null.log" | sed -n '2s/^/#0  /p; 3s/^/#1  /p')
    [[ $frames =~ 0x([0-9a-f]+) ]]
    cat >journal <<END
Jan 02 node7 kernel: prog[91]: segfault at 8 ip ${BASH_REMATCH[1]} sp 00007ffd00001000 error 6
Jan 02 node7 systemd-coredump[95]: Process 88 (prog) of user 0 dumped core.
Stack trace of thread 91:
$frames
END
    run_fastbt 3 triage --json --lib-dir "$CRASHES" journal "$CRASHES/null.core"
    assert_json "$COUNTS" '2 null-pointer'
}

@test "a trace that ends among a failure's reporters has no place" {
    printf '%s\n' 'F0102 15:04:05.000000 88 svc.cc:27] Check failed: count == 1' \
        '    @     0x7fc079d0a1ed  google::LogMessage::Fail()' \
        '    @     0x7fc079d0dd05  google::LogMessage::SendToLog()' >log
    run_fastbt 3 symbolize log
    assert_matches "$output" '^Cause: fatal log message: Check failed: count == 1$'
    assert_matches "$output" '^Signature: .* \(provisional\)$'
    refute_contains "$output" 'Place:'
}

@test "two threads' traces whose lines are mixed are not taken for one stack" {
    cat >p.c <<'END'
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
static pthread_barrier_t both;
static int turns;
static void dying(int number)
{
    void *pcs[16];
    const int count = backtrace(pcs, 16), turn = __atomic_fetch_add(&turns, 1, __ATOMIC_RELAXED);
    if (!turn)
        dprintf(2, "fatal signal %d\n", number);
    for (int i = 0; i < 2 * 16; i++) {
        pthread_barrier_wait(&both);
        if (i % 2 == turn && i / 2 < count)
            backtrace_symbols_fd(pcs + i / 2, 1, 2);
    }
    _exit(0);
}
static void store(int *cell) { *cell = 1; }
static int load(int *cell) { return *cell; }
static void *writer(void *cell) { store(cell); return 0; }
static void *reader(void *cell) { return load(cell) ? cell : 0; }
int main(int count, char **words)
{
    pthread_t thread;
    pthread_barrier_init(&both, 0, 2);
    signal(SIGSEGV, dying);
    pthread_create(&thread, 0, writer, 0);
    pthread_create(&thread, 0, count > 1 ? writer : reader, 0);
    pause();
}
END
    gcc -g -pthread p.c -o p
    ./p 2>different.log
    ./p same 2>same.log
    local log
    for log in different.log same.log; do
        run_fastbt 3 symbolize --json "$log"
        assert_contains "$stderr" "a trace's frames are not one stack"
        assert_json '[.cause.place, .threads[0].end, .threads[0].frames[].function] | tostring' \
            '[null,"corrupt-stack","dying"]'
    done
    run_fastbt 3 symbolize different.log
    assert_equal "$(sed -nE 's/.*=> #[0-9]+ (store|load) at .*p\.c:([0-9]+).*/\1:\2/p' <<<"$output" | sort | xargs)" \
        'load:22 store:21'
}

@test "a first frame that its caller's call cannot lead to is no place" {
    echo 'int *volatile nowhere;
__attribute__((noinline)) int other(void) { return nowhere[1]; }
__attribute__((noinline)) int inner(void) { return *nowhere; }
__attribute__((noinline)) int jumper(void) { return inner(); }
__attribute__((noinline)) int middle(void) { return jumper() + 1; }
int main(void) { return middle() + other(); }' >p.c
    clang-19 -g -O2 -no-pie -fsanitize=unreachable -Wl,--build-id p.c -o p
    UBSAN_OPTIONS=symbolize=0 ./p 2>log || true
    grep -v 'libc\.so' log >own.log
    run_fastbt 0 symbolize own.log
    assert_matches "$output" '^Place: inner at .*p\.c:3 '
    local edit other
    other=0x$(nm p | sed -n 's/^0*\(.*\) T other$/\1/p')
    for edit in "s/0x[0-9a-f]+ /$other /; s/p\+0x[0-9a-f]+/p+$other/" 's/0x[0-9a-f]+ /0x400001 /'; do
        run_fastbt 3 symbolize < <(sed -E "/#0 /{$edit}" own.log)
        assert_contains "$stderr" 'its first frame cannot be one'
        refute_contains "$output" 'other at'
        refute_contains "$output" 'Place: middle'
    done
    run_fastbt 3 symbolize < <(sed '/#1 /d' own.log)
    assert_contains "$stderr" 'a trace lacks frames'
    assert_matches "$output" '^Place: inner at .*\[likely]'
}

@test "a silent handler's trace is no crash only if the process is seen to go on" {
    cat >p.c <<'END'
#include <execinfo.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
static volatile int ticks;
static char *pages;
static void show(int number)
{
    void *pcs[16];
    backtrace_symbols_fd(pcs, backtrace(pcs, 16), 2);
#ifdef ENDS
    _exit(0);
#endif
    ticks++;
}
int main(int count, char **words)
{
    signal(SIGPROF, show);
    const struct sigaction once = {.sa_handler = show, .sa_flags = SA_RESETHAND};
    sigaction(SIGSEGV, &once, 0);
    sigaction(SIGILL, &once, 0);
    if (count > 1) {
        if (!fork())
            return *pages;
        wait(0);
        if (!fork())
            *pages = 1;
        wait(0);
#ifdef __x86_64__
        __asm__(".byte 0xf0, 0x01, 0xc0"); /* lock add %eax,%eax */
#endif
        __builtin_trap();
    }
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 4000}, {0, 4000}}, 0);
#ifdef ENDS
    for (;;)
        continue;
#endif
    while (ticks < 8)
        continue;
    setitimer(ITIMER_PROF, &(struct itimerval){0}, 0);
    raise(SIGPROF);
#ifdef FAULTS
    return *pages;
#endif
}
END
    gcc -g p.c -o samples
    gcc -g -DENDS p.c -o ends
    gcc -g -DFAULTS p.c -o faults
    ./samples 2>samples.log
    (ulimit -c 0 && exec ./faults 2>late.log) || true
    ./ends 2>spin.log
    (ulimit -c 0 && exec ./samples fault 2>workers.log) || true
    run_fastbt 3 triage --json samples.log late.log spin.log workers.log
    assert_json '.groups | map("\(.count) \(.sample | sub(".*/"; ""))") | sort | join(", ")' \
        '1 late.log, 1 spin.log, 1 workers.log, 1 workers.log, 1 workers.log'
}
