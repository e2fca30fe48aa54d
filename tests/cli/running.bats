#!/usr/bin/env bats
# fastbt -p: running processes, all started here.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    build gcc running.c -O1 -o running
    build gcc waits.c -O1 -o waits
    build gcc blocked.c -O0 -o blocked
}

teardown() {
    [[ -z ${pid-} ]] || { kill -KILL "$pid" && wait "$pid"; } 2>/dev/null || true
}

# start COMMAND...: sets $pid once it has printed something. Its input ends with the test.
start() {
    rm -f said input
    mkfifo input
    "$@" >said <input 3>&- &
    pid=$!
    exec 7>input
    await '[[ -s said ]]'
}

start_mode() {
    start "$BATS_FILE_TMPDIR/running" "$@"
}

start_asleep() {
    start "$@"
    await "! grep -q '^State:.R' /proc/$pid/task/*/status"
}

# functions_of THREAD: of the JSON report in $output.
functions_of() {
    json "[.threads[$1 - 1].frames[].function] | join(\" \")"
}

@test "frames, arguments and locals are gdb's, and the process goes on" {
    start_asleep "$BATS_FILE_TMPDIR/running" parked 0
    run_fastbt 0 --raw -p "$pid"
    assert_contains "$output" "Process $pid was started by \`$BATS_FILE_TMPDIR/running parked 0'."
    assert_contains "$output" 'Cause: none known: 1 thread waits in pause at running.c:'
    refute_contains "$output" 'Place:'
    "$FASTBT" --raw --full --hold -p " $pid"$'\r' >full.txt
    "$TOOLS/compare_with_gdb.py" --arguments --and-full full.txt "$pid" "/proc/$pid/exe" <<<"$output"
    assert_matches "$(<"/proc/$pid/status")" $'^TracerPid:\t0$'
}

@test "calls through the PLT cost no second stop, and their tail calls are gdb's" {
    build gcc running.c -O2
    start_asleep ./prog parked 0
    run_fastbt 0 --raw --verbose -p "$pid"
    assert_equal "$(grep -c '^fastbt: stopped 1 thread' <<<"$stderr")" 1
    "$TOOLS/compare_with_gdb.py" --arguments "$pid" "/proc/$pid/exe" <<<"$output"
}

@test "each thread has its name, id and arguments, also in an i386 process" {
    build gcc running.c -O1 -m32 -idirafter /usr/include/x86_64-linux-gnu
    local program
    for program in "$BATS_FILE_TMPDIR/running" ./prog; do
        start_asleep "$program" parked 3
        run_fastbt 0 --json -p "$(find "/proc/$pid/task" -mindepth 1 -maxdepth 1 -printf '%f\n' | tail -n 1)"
        assert_json '[.process.pid, .process.running, .signal]' "[$pid,true,null]"
        assert_json '[.threads[].lwp] | sort | join(" ")' "$(cd "/proc/$pid/task" && printf '%s\n' * | sort -n | xargs)"
        assert_json '.threads[3].name' 'worker\033'
        assert_json '[.threads[].pthread] | unique | map(strings) | length' 4
        assert_json '[.threads[].frames[] | select(.function == "wait_for_job").arguments[1].value]' \
            '["0","1","2","3"]'
        kill "$pid"
    done
}

@test "gdb's forms of attaching" {
    start_asleep "$BATS_FILE_TMPDIR/running" parked 1
    local commands=(-ex 'info threads' -ex 'thread 2' -ex 'frame function wait_for_job' -ex 'print worker')
    local expected
    expected=$(gdb -nx -batch -p "$pid" "${commands[@]}" 2>/dev/null |
        grep -v libthread_db | sed 's/\x1b/\\033/')
    run_fastbt 0 -batch --pid="$pid" "${commands[@]}"
    assert_equal "$(tr -s ' ' <<<"$output")" "$(tr -s ' ' <<<"$expected")"
    expected=$output
    run_fastbt 0 -batch "$BATS_FILE_TMPDIR/running" "$pid" "${commands[@]}"
    assert_equal "$output" "$expected"
    run_fastbt 1 -batch -ex "attach $pid" "${commands[@]}" -ex continue -ex 'thread apply all detach' -ex bt
    assert_contains "$output" "[Inferior 1 (process $pid) detached]"
    assert_contains "$stderr" $'fastbt only reads a process; "detach" lets it go on.\nNo stack.'
}

@test "a file named like a process is a core" {
    crash_chain
    mv core 1
    run_fastbt 0 prog 1
    assert_equal "$(crashed_functions)" "$CHAIN"
}

@test "links named gstack and pstack print only the stacks" {
    ln -s "$FASTBT" gstack
    ln -s "$FASTBT" pstack
    start_asleep "$BATS_FILE_TMPDIR/running" parked 1
    assert_equal "$(./gstack "$pid")" "$("$FASTBT" -p "$pid" | grep -E '^(Thread|#)')"
    kill "$pid"
    start_asleep "$BATS_FILE_TMPDIR/running" parked 0
    assert_equal "$(./pstack "$pid")" "$("$FASTBT" -p "$pid" | grep '^#')"
}

@test "the prompt holds the process until detach, and a second tracer is named" {
    start_mode spin
    mkfifo commands
    "$FASTBT" debug -p "$pid" <commands >answers 3>&- &
    local tool=$!
    exec 8>commands
    echo 'print turns' >&8
    await "grep -q '[$]1 = ' answers"
    assert_refused "process $pid" "another tracer has it: process $tool \(fastbt\)" -p "$pid"
    assert_equal "$(cat "/proc/$pid/task"/*/status | grep -c '^State:.t')" 3
    echo detach >&8
    await "grep -q '^State:.R' /proc/$pid/status"
    exec 8>&-
    wait "$tool"
}

@test "a deadlock is told, from a slim core too" {
    start env STAY=1 "$BATS_FILE_TMPDIR/waits" ring normal
    run_fastbt 0 --json -p "$pid"
    assert_matches "$(json .cause.text)" '^deadlock: thread 2 in take holds ring\+[0-9]+ and waits for ring; '
    local live
    live=$(json '[.cause, .signature, .threads[].frames]')
    run_fastbt 0 slim -p "$pid" -o core
    run_fastbt 0 --json core
    assert_json '[.cause, .signature, .threads[].frames]' "$live"
    cp "$BATS_FILE_TMPDIR/waits" prog
    assert_like_gdb
}

@test "a busy lock is never a deadlock" {
    start_mode contend
    for _ in {1..25}; do "$FASTBT" --json -p "$pid" || (($? == 3)); done >reports
    assert_equal "$(jq -r .cause.kind reports | grep -v '^none$' | sort -u)" lock-wait
}

@test "a crash handler that starts fastbt gets the cause, from beneath its own stack" {
    run --separate-stderr "$BATS_FILE_TMPDIR/running" fault "$FASTBT" --json
    assert_equal "$status" 0
    assert_json '[.cause.kind, .cause.place.function, .cause.place.thread]' '["null-pointer","fault",4]'
    assert_contains "$(json .cause.text)" 'its handler is running'
}

@test "a deep stack of unknown extent is all from one moment" {
    start_mode fiber
    run_fastbt 0 --folded --samples 60 --interval 1 --thread 1 -p "$pid"
    assert_matches "$output" '^[^;]*;fiber(;descend){11};spin [0-9]+$'
    assert_empty "$(grep -Ev '^([^;]*;)?(fiber((;descend){0,11}(;spin)?|;scribble)|.*run_fiber.*|main.*) [0-9]+$' <<<"$output")"
}

@test "samples count like stacks" {
    start_mode spin
    run_fastbt 0 --folded --samples 100 --interval 1 -p "$pid"
    assert_matches "$output" ';work;wait_for_job;[^;]*pause(;[^;]*syscall_cancel[^;]*)* 200$'
    assert_equal "$(awk '{ sum += $NF } END { print sum }' <<<"$output")" 300
    run_fastbt 0 --json --samples 100 --interval 1 --thread 1 -p "$pid"
    assert_json '[.samples, ([.stacks[].count] | add), [.stacks[0].frames[].function]]' \
        '[100,100,["spin","heavy","main"]]'
    run_fastbt 0 --samples 2 -p "$pid"
    assert_matches "$output" "^2 samples of process $pid: 6 stacks, [23] different.$"
    assert_matches "$(grep " times\? (" <<<"$output" | tail -n 1)" '^4 times \(66.7%\):$'
}

@test "samples name each library as it was, while others take its place" {
    local name
    for name in one two; do
        echo "int usleep(unsigned); void in_$name(void) { usleep(3000); } void enter(void) { in_$name(); }" |
            gcc -g -shared -fPIC -x c - -o "$name.so"
    done
    start_mode plugins ./one.so ./two.so
    run_fastbt 0 --json --samples 40 --interval 2 --thread 1 -p "$pid"
    assert_json '[.stacks[].frames[] | select(.function // "" | startswith("in_")) |
        "\(.function) \(.module | split("/")[-1])"] | unique' '["in_one one.so","in_two two.so"]'
}

# meddle STATUS COMMAND ARGUMENTS...: runs fastbt, and COMMAND before and after each time that it stops the
# process. $TURN counts those runs, from 1.
meddle() {
    build gcc meddler.c -O1 -shared -fPIC -o meddler.so
    run "-$1" --separate-stderr env MEDDLE="$2" LD_PRELOAD="$PWD/meddler.so" \
        ASAN_OPTIONS="${ASAN_OPTIONS-}:verify_asan_link_order=0" "$FASTBT" "${@:3}"
}

@test "a library that is there only during the stop gives its own name" {
    local name
    for name in one two; do
        echo "int getchar(void), puts(const char *), fflush(void *);
              void in_$name(void) { puts(\"$name\"); fflush(0); getchar(); } void enter(void) { in_$name(); }" |
            gcc -g -shared -fPIC -x c - -o "$name.so"
    done
    start_asleep "$BATS_FILE_TMPDIR/running" plugins ./one.so ./two.so
    # shellcheck disable=SC2016 # for the meddler's shell
    meddle 0 'n=$(wc -l <said); printf . >input
        until [ "$(wc -l <said)" -gt "$n" ] && grep -q "^State:.S" /proc/'"$pid"'/status; do sleep 0.01; done' \
        --json -p "$pid"
    assert_json '.threads[0].frames[] | select(.function // "" | startswith("in_")) |
        "\(.function) \(.module | split("/")[-1])"' 'in_two two.so'
}

@test "a string is from its frame's moment, also in a slim core" {
    build gcc running.c -O0
    start ./prog users
    local pairs
    for _ in {1..6}; do
        "$FASTBT" -p "$pid" || (($? == 3))
        "$FASTBT" slim -p "$pid" -o core || (($? == 3))
        "$FASTBT" core || (($? == 3))
    done >reports
    pairs=$(sed -n 's/.* serve (id=\([0-9]*\), user=0x[0-9a-f]* "\(.*\)").*/user\1 \2/p' reports)
    assert_matches "$pairs" '^user'
    assert_empty "$(awk '$1 != $2' <<<"$pairs")"
}

@test "a snapshot outlives its process, and what it lacks is marked" {
    build gcc running.c -O0
    start_asleep ./prog parked 0
    # shellcheck disable=SC2016 # for the meddler's shell
    meddle 0 '[ "$TURN" != 2 ] || { kill -KILL '"$pid"'; while grep -qs VmSize /proc/'"$pid"'/status; do sleep 0.01; done; }' \
        -p "$pid"
    assert_matches "$output" 'wait_for_job \(queue=0x[0-9a-f]+ "signals", worker=0\)'
    start ./prog users
    # shellcheck disable=SC2016 # for the meddler's shell
    meddle 3 '[ "$TURN" != 2 ] || kill -KILL '"$pid" --full -p "$pid"
    assert_matches "$output" 'names = 0x[0-9a-f]+ .* <read later>$'
    assert_contains "$stderr" 'had gone on when some of its memory was read'
}

@test "no blocked call is cut short or fails, and its stack is whole" {
    local call
    for call in write-pipe write-tty writev sendmsg recv-all recv-timed epoll epoll-timed sigtimedwait; do
        start_asleep "$BATS_FILE_TMPDIR/blocked" "$call"
        run_fastbt 0 --json -p "$pid"
        assert_matches "$call $(functions_of 1)" ' block main$'
        assert_json '[.threads[].pthread] | unique | map(strings) | length' 2
        exec 7>&-
        wait "$pid" || fail "$call was disturbed"
    done
}

@test "a writer is in its slim core, for gdb too" {
    start_asleep "$BATS_FILE_TMPDIR/blocked" write-pipe
    run_fastbt 0 slim -p "$pid" -o core
    run_fastbt 0 --json core
    assert_matches "$(functions_of 1)" ' block main$'
    assert_matches "$(gdb -nx -batch -ex bt "$BATS_FILE_TMPDIR/blocked" core 2>&1)" '^#[0-9] .* in main \(count=2'
    exec 7>&-
    wait "$pid"
}

@test "frames that only a stop could prove: a writer goes without, a timed wait is stopped" {
    start_asleep "$BATS_FILE_TMPDIR/blocked" write-pipe-alloca
    run_fastbt 3 --json -p "$pid"
    assert_contains "$stderr" "LWP $pid was not stopped, since that would cut its system call short"
    assert_contains "$(functions_of 1)" ' block_with_room'
    exec 7>&-
    wait "$pid"
    start_asleep "$BATS_FILE_TMPDIR/blocked" epoll-timed-alloca
    run_fastbt 0 --json -p "$pid"
    assert_matches "$(functions_of 1)" ' block_with_room main$'
}

@test "find does not grow the process" {
    start_asleep "$BATS_FILE_TMPDIR/running" rooms
    local sizes room rooms=(private_room)
    ((EUID != 0)) || rooms+=(shared_room)
    sizes=$(grep -E '^(VmPTE|RssShmem)' "/proc/$pid/status")
    for room in "${rooms[@]}"; do
        run_fastbt 0 -batch -p "$pid" -ex "find /b $room, +64 << 20, 'x'" -ex "print \$_ - (void *)$room"
        assert_contains "$output" $'1 pattern found.\n$1 = 33554432'
    done
    assert_equal "$(grep -E '^(VmPTE|RssShmem)' "/proc/$pid/status")" "$sizes"
}

@test "more libraries than descriptors" {
    echo 'int pause(void); void enter(void) { pause(); }' | gcc -g -shared -fPIC -x c - -o 0.so
    tee {1..60}.so <0.so >/dev/null
    start_asleep "$BATS_FILE_TMPDIR/running" libraries ./{1..60}.so
    ((EUID != 0)) || rm {1..60}.so
    run -0 prlimit --nofile=40 "$FASTBT" --json -p "$pid"
    assert_json '[.threads[].frames[] | select(.function == "enter" and .line == 1)] | length' 60
}

@test "a process whose threads keep ending is not refused" {
    start_mode relay
    for _ in {1..15}; do "$FASTBT" --no-args -p "$pid" >report || (($? == 3)); done
    assert_matches "$(<report)" '^#0 '
}

@test "a /proc of another pid namespace is refused" {
    unshare --map-root-user --pid --fork true || skip 'no user namespaces'
    run -1 unshare --map-root-user --pid --fork "$FASTBT" -p 2
    assert_contains "$output" '/proc is of another pid namespace'
}

@test "samples end with the process" {
    start_mode parked 1
    "$FASTBT" --verbose --folded --samples 100000 -p "$pid" >folded 2>log 3>&- &
    local tool=$! status=0
    await "(( \$(grep -c stopped log) > 2 ))"
    kill "$pid"
    wait "$tool" || status=$?
    assert_equal "$status" 3
    assert_matches "$(<log)" 'took [0-9]+ of 100000 samples: cannot attach to process [0-9]+: it '
    assert_matches "$(<folded)" '^main;wait_for_job;'
}

@test "a thread in state D is reported, with its stack, and wakes as it would have" {
    start_mode vfork
    await "grep -q '^State:.D' /proc/$pid/task/*/status"
    run_fastbt 3 --json -p "$pid"
    assert_contains "$stderr" "LWP $(json '.threads[3].lwp') did not stop: it is in uninterruptible sleep (state D)"
    assert_matches "$(functions_of 4)" '^[^ ]*vfork'
    assert_contains "$(functions_of 2)" 'wait_for_job work'
    local frames
    frames=$(json '.threads[3].frames')
    run_fastbt 3 slim -p "$pid" -o core
    run_fastbt 0 --json core
    assert_json '.threads[3].frames' "$frames"
    exec 7>&-
    wait "$pid"
}

@test "a process whose first thread has ended" {
    start_mode leaderless
    await "grep -q '^State:.Z' /proc/$pid/status"
    run_fastbt 0 --json -p "$pid"
    assert_json '.threads | length' 2
    assert_contains "$(functions_of 1)" 'wait_for_job work'
}

@test "a process that keeps starting itself again neither hangs fastbt nor is held up" {
    start_mode exec
    for _ in {1..30}; do
        run timeout 20 "$FASTBT" -p "$pid"
        assert_matches "$status" '^[03]$'
    done
    assert_matches "$(<"/proc/$pid/status")" $'^TracerPid:\t0$'
}

@test "a replaced program in a container has its names, and its deadlock" {
    unshare --map-root-user --pid --fork true || skip 'no user namespaces'
    mkdir -p root/srv
    build gcc waits.c -O1 -static
    cp prog root/srv/server
    start env STAY=1 unshare --map-root-user --pid --fork --kill-child --root=root --mount-proc=/srv/proc \
        "$(mkdir root/srv/proc && ln -s srv/proc root/proc && echo /srv/server)" ring normal
    rm root/srv/server
    cp /bin/true root/srv/server
    local inner
    inner=$(<"/proc/$pid/task/$pid/children")
    run_fastbt 0 --json -p "$inner"
    assert_json '[.cause.kind, .cause.place.function, .threads[0].lwp]' "[\"deadlock\",\"take\",${inner% }]"
}

@test "a refusal names its reason" {
    assert_refused 'process 2147483647' 'no such process' -p 2147483647
    local wrong
    for wrong in 0 12x '1 2' ''; do run_fastbt 2 -p "$wrong"; done
    run_fastbt 2 --samples 5 core
    start_mode undumpable
    run_fastbt 2 --samples 5 --hold -p "$pid"
    run_fastbt 2 -c core -p "$pid"
    if ((EUID != 0)); then
        assert_refused "process $pid" undumpable -p "$pid"
        return
    fi
    cp "$FASTBT" "$BATS_FILE_TMPDIR/running" .
    chmod -R a+rX "$BATS_RUN_TMPDIR"
    local nobody=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    run -1 "${nobody[@]}" ./fastbt -p "$pid"
    assert_contains "$output" 'permission denied: it belongs to user 0'
    kill "$pid"
    start "${nobody[@]}" ./running undumpable
    run -1 "${nobody[@]}" ./fastbt -p "$pid"
    assert_contains "$output" 'undumpable'
    kill "$pid"
    start "${nobody[@]}" ./running parked 1
    rm running
    run -0 "${nobody[@]}" ./fastbt --no-cache -p "$pid"
    assert_contains "$output" 'wait_for_job (queue='
}

@test "200 attaches, with fastbt killed at random moments, cost the process nothing" {
    build gcc harm.c -O1
    ./prog "$FASTBT" >log 2>&1 3>&- || fail "$(tail -n 3 log)"
    assert_matches "$(tail -n 1 log)" 'nothing lost: '
}
