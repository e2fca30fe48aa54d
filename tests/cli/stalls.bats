#!/usr/bin/env bats
# Hangs that only stacks show: initialisers, Python's and Rust's locks, futures and loops. Each is
# beside a healthy process, or a plain abort, that must not be called one.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    build g++ stalls.cc -O2 -o stalls
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export DEBUGINFOD_URLS='' LC_ALL=C.UTF-8 XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache
    export XDG_CONFIG_HOME=$PWD/config
    unset MAKEFLAGS MFLAGS
}

teardown() {
    stop
}

stop() {
    [[ -z ${pid-} ]] || { kill -KILL "$pid" && wait "$pid"; } 2>/dev/null || true
    pid=
}

STALLS=$BATS_FILE_TMPDIR/stalls
TOLD='"\(.cause.kind): \(.cause.text)"'

# await_cause REGEX COMMAND...: starts it, and reads it until its "KIND: TEXT" matches. The report
# is then in $output.
await_cause() {
    stop
    "${@:2}" 3>&- &
    pid=$!
    local deadline=$((SECONDS + 20))
    while sleep 0.05 && ((SECONDS < deadline)); do
        output=$("$FASTBT" --json -p "$pid" 2>/dev/null) || continue
        if json "$TOLD" | grep -Eq -- "$1"; then return; fi
    done
    assert_matches "$(json "$TOLD")" "$1"
}

# ended MODE HOW: the report of a stall that was ended in that way, in $output.
ended() {
    crash "$STALLS" "$@"
    run_fastbt 0 --json --thread 1 core
}

@test "a cycle of statics or of call_once, but not a slow initialiser" {
    await_cause '^deadlock: .*in logger holds guard variable for config\(\)::value and waits for guard' \
        "$STALLS" statics
    await_cause '^deadlock: .*in load_(fonts|tables) holds (fonts|tables)_once and waits for' "$STALLS" once
    await_cause '^lock-wait: .*, held by thread [0-9] in slow_static, which waits in pause$' \
        "$STALLS" slow-static
}

@test "libc++'s statics, which all wait on one condition variable" {
    build clang++-19 stalls.cc -stdlib=libc++ '-Dnoipa=noinline'
    await_cause '^deadlock: .*in logger holds guard variable for config\(\)::value and waits for guard variable for logger' \
        ./prog statics
    await_cause '^lock-wait: [^;]* waits for an initialiser to end; [^;]* waits for an initialiser to end$' ./prog once
}

@test "a lock in the heap is named by a variable, and a hidden report has no index or address" {
    await_cause '^deadlock: .* holds from->lock \(0x[0-9a-f]+\) and waits for to\.lock \(0x' "$STALLS" transfer
    await_cause '^deadlock: .* in close_books holds .* waits for bank->books \(0x' "$STALLS" books
    assert_json .cause.place.function close_books
    await_cause '^deadlock: .* waits for audited\.accounts\[2\]->lock \(0x' "$STALLS" audit
    local cause
    cause=$(json .cause.text)
    run_fastbt 0 slim -p "$pid" -o core
    run_fastbt 0 --json core
    assert_json .cause.text "$cause"
    run_fastbt 0 --json --no-args core
    assert_matches "$(json .cause.text)" 'waits for audited\.accounts\[\]->lock$'
}

@test "a watchdog's abort is placed in the hang: one hang is one bug, and two are two" {
    local mode how signatures=''
    for mode in future:wait_for_price spin:spin_for_leader 'retry:(retry|stir)' read:read_reply \
        sleep:wait_until_ready; do
        for how in outside watchdog; do
            ended "${mode%:*}" $how
            assert_matches "$(json '"\(.cause.kind) \(.cause.place.function)"')" "^hang ${mode#*:}$"
            signatures+=$(json .signature)$'\n'
        done
    done
    assert_equal "$(printf %s "$signatures" | uniq -c | awk '{ print $1 }' | xargs)" '2 2 2 2 2'
    assert_equal "$(printf %s "$signatures" | sort -u | wc -l)" 5
}

@test "a timer and threads that only watch are watchdogs, but not a worker that aborts" {
    await_cause '^hang: possible hang: 4 threads wait in future::get at stalls.cc:[0-9]+; 1 ' "$STALLS" future
    local how signature
    signature=$(json .signature)
    for how in alarm checker supervisor signaller; do
        ended future $how
        assert_json .signature "$signature"
    done
    ended future bug
    assert_json '"\(.cause.kind) \(.cause.place.function)"' 'abort parse_batch'
    "${FASTBT%/*}/tests/client" groups groups "$STALLS" core
    assert_matches "$(<groups)" '^4 threads wait in future::get at [^;]+; 1 waits in condition_variable::wait [^;]+; 1 more is elsewhere$'
}

@test "an idle or a busy process has no signature" {
    await_cause '^none: none known: 1 thread waits in condition_variable::wait at [^;]+; 1 waits in poll at' \
        "$STALLS" idle
    assert_json '[.signature, .cause.place]' '[null,null]'
    await_cause '^none: none known: 1 thread runs in (retry|stir) at' "$STALLS" retry
    assert_json .signature null
}

@test "Python: cycles through RLocks and the GIL, and Locks, but not a busy or an idle process" {
    local script=$PROGRAMS/stalls.py python
    for python in /usr/bin/python3 ${PYTHONS-}; do
        await_cause '^deadlock: .*in debit holds RLock \(0x[0-9a-f]+\) and waits for RLock' "$python" "$script" rlocks
        await_cause '^deadlock: .*in credit waits for Lock .*in debit waits for Lock .*; no thread is left to run$' \
            "$python" "$script" locks
        await_cause '^deadlock: .*in lock_with_gil holds the GIL and waits for' "$python" "$script" gil
        await_cause '^none: .*in take_gil at stalls.py' "$python" "$script" busy
        await_cause '^none: .*in Queue.get; .*in threading.wait; 1 waits in Thread.join$' "$python" "$script" idle
    done
}

@test "Rust: a mutex, a read-write lock and Once, but not a channel" {
    rustc -g -O -o prog "$PROGRAMS/stalls.rs"
    await_cause '^deadlock: .*in stalls::transfer waits for to\.balance .*; no thread is left to run$' ./prog transfer
    await_cause '^deadlock: .*in stalls::upgrade waits for users' ./prog upgrade
    local once='holds stalls::TABLES.* and waits for stalls::TABLES'
    # An older Once parks its waiters, so no futex names it.
    if LC_ALL=C grep -qF 4Once10call_inner prog; then once='in stalls::load_tables waits for an initialiser to end'; fi
    await_cause "^deadlock: .*$once" ./prog once
    await_cause '^none: none known: 1 thread waits in .*recv at stalls.rs' ./prog channel
}
