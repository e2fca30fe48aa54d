#!/usr/bin/env bats
# The wait-for graph: each kind of hang, beside a near miss that must not be called one.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    build gcc waits.c -O1 -o native
    build gcc waits.c -O1 -m32 -idirafter /usr/include/x86_64-linux-gnu -o i386
    build gcc waits.c -O1 -static -o static
}

teardown() {
    if [[ -n ${pid-} ]]; then kill "$pid"; fi
}

# assert_cause KIND FUNCTION TEXT: of ./core. TEXT is a regular expression.
assert_cause() {
    run_fastbt "${STATUS:-0}" --cache-dir "$BATS_FILE_TMPDIR/cache" --json --thread 1 core
    output=$(json '"\(.cause.kind) \(.cause.place.function)\n\(.cause.text)"')
    assert_matches "${output%%$'\n'*}" "^$1 $2$"
    assert_matches "${output#*$'\n'}" "$3"
}

# assert_hang ARGUMENTS KIND FUNCTION TEXT: for each build of waits.c. Only the first can have
# debug information for libc.
assert_hang() {
    local program
    for program in ${BUILDS:-native i386 static}; do
        echo "$program $1"
        # shellcheck disable=SC2086
        crash "$BATS_FILE_TMPDIR/$program" $1
        assert_cause "${@:2}"
    done
}

RING='^deadlock: thread 2 in take holds ring\+[0-9]+ and waits for ring; thread 1 in take holds ring '
IDLE='^possible hang: .* in pthread_cond_wait at waits.c:[0-9]+; .*1 waits in pthread_[a-z]*join'
SLOW='thread 2 in take waits for jobs \(with 1 more\), held by thread 1 in hang'

@test "a cycle of each type of mutex, but not one with a time limit" {
    local type
    for type in normal recursive checking robust inheriting; do
        assert_hang "ring $type" deadlock take "$RING"
    done
    assert_hang 'ring timed' lock-wait take \
        'thread 2 in take waits with a time limit for ring, held by thread 1 in take; thread 1 '
}

@test "a cycle beneath a handler that passes the signal on" {
    assert_hang 'ring handled' deadlock take "$RING"
}

@test "a cycle of one thread, but not another call with a wait's registers" {
    assert_hang 'ring normal 1' deadlock take '^deadlock: thread 1 in take holds ring and waits for ring \('
    assert_hang 'slow stale' lock-wait take "^waiting for a lock: $SLOW, which waits in syscall \("
}

@test "a long cycle is one short line that counts the rest" {
    BUILDS=native assert_hang 'ring normal 300' deadlock take \
        '^deadlock: ([^;]+; ){6}294 more threads wait in the cycle \('
}

@test "a slow holder is named, but replaces no other cause" {
    BUILDS=native assert_hang 'slow inheriting' lock-wait take "^waiting for a lock: $SLOW, which waits in pause \("
    BUILDS=native assert_hang 'slow segv' signal hang "^signal: Segmentation .*; meanwhile $SLOW$"
}

@test "a join in a cycle, but not a join, a condition, a semaphore or a foreign lock at rest" {
    assert_hang join deadlock take \
        'thread 2 in take waits for jobs; thread 1 in hang holds jobs and waits for thread 2 to end'
    assert_hang idle hang idle "$IDLE"
    BUILDS=native assert_hang 'idle inheriting' hang idle "$IDLE"
}

@test "a holder that has exited, but not one in another process" {
    assert_hang orphan deadlock take 'waits for jobs, held by LWP [0-9]+, which has exited'
    assert_hang shared lock-wait take 'held by LWP [0-9]+, which the core does not list'
}

@test "a cycle through an rwlock, but not a slow writer" {
    assert_hang rwlock deadlock take 'thread 2 in write_users holds jobs and waits for users; thread 1 '
    assert_hang 'rwlock reader' deadlock take 'thread 2 in read_users holds jobs and waits for users; '
    assert_hang rwlock-slow lock-wait write_users 'waits for users, held by thread 1 in hang'
}

@test "a reader that asks to write, but not a reader that can still finish" {
    assert_hang upgrade deadlock write_users 'waits for users \(with 1 more\), held by 1 reader '
    assert_hang readers lock-wait write_users 'waits for users, held by 1 reader '
}

@test "gcore, also of a timed wait that an earlier gcore restarted" {
    STAY=1 "$BATS_FILE_TMPDIR/native" slow timed >said 3>&- &
    pid=$!
    timeout 20 sh -c 'until [ -s said ]; do sleep 0.02; done'
    gdb -nx -batch --readnever -p "$pid" -ex detach -ex 'shell sleep 0.1' -ex "attach $pid" \
        -ex 'gcore core' >gcore.log 2>&1 || true
    if grep -q '^ptrace: Operation not permitted' gcore.log; then skip 'gdb may not attach here'; fi
    assert_cause lock-wait take 'waits with a time limit for jobs \(with 1 more\), held by thread 1 in hang'
}

@test "musl's locks and joins are not read as glibc's, so they have no holder" {
    local mode
    build musl-gcc waits.c -O1 -static
    for mode in ring 'ring checking' join orphan rwlock; do
        # shellcheck disable=SC2086
        crash ./prog $mode
        assert_cause '(deadlock|lock-wait)' '(take|write_users)' 'in take waits for (ring|jobs)'
        refute_contains "$output" 'held by'
        refute_contains "$output" ' holds '
    done
    crash ./prog idle
    assert_cause hang idle '^possible hang: '
}

@test "AArch64: mutexes, rwlocks and joins" {
    build aarch64-linux-gnu-gcc waits.c -O1 -static
    crash_aarch64 ./prog rwlock bystander
    assert_cause deadlock '(take|write_users)' 'in write_users holds jobs and waits for users'
    crash_aarch64 ./prog join bystander
    assert_cause deadlock take 'in hang holds jobs and waits for thread [0-9] to end'
    crash_aarch64 ./prog orphan bystander
    assert_cause deadlock take 'which has exited'
    crash_aarch64 ./prog idle bystander
    assert_cause hang idle '^possible hang: '
}
