#!/usr/bin/env bats
# fastbt capture, fed a real core through a pipe, beside a live process of the same program.

load helpers

teardown() {
    [[ -z ${live-} ]] || kill "$live" 2>/dev/null || true
}

# prepare [FLAG...]
prepare() {
    build gcc lingers.c "$@"
    crash ./prog --token=SESAME
}

# start COMMAND...: sets $live once the command says that it is ready.
start() {
    mkfifo ready
    "$@" >ready 3>&- &
    live=$!
    read -r -t 20 <ready
}

need_namespaces() {
    unshare --map-root-user --mount true || skip 'no user namespaces'
}

# start_in_root: ./prog, static, at the same path under ./root.
start_in_root() {
    start unshare --map-root-user --root=root "$PWD/prog" wait
}

# capture STATUS [OPTION...]
capture() {
    run_fastbt "$1" capture --spool spool "${@:2}" "$live" < <(cat core)
}

# assert_report FILTER EXPECTED: of the spool's only report.
assert_report() {
    assert_equal "$(jq --raw-output --compact-output "$1" spool/*.json)" "$2"
}

FUNCTIONS='[.threads[0].frames[].function] | join(" ")'

count() {
    find spool -name "$1" | wc -l
}

spool_size() {
    cat spool/* | wc -c
}

@test "a crash leaves a private report without values, and a slim core that has them" {
    prepare
    start ./prog wait
    umask 0
    capture 0
    assert_contains "$stderr" "is in $(echo "$PWD"/spool/*.json)"
    assert_report "$FUNCTIONS" 'charge main'
    assert_report .core.path "$(echo "$PWD"/spool/*.core)"
    assert_equal "$(stat --format %a spool spool/* | xargs)" '700 600 600'
    refute_contains "$(cat spool/*.json)" SESAME
    refute_contains "$(cat spool/*.json)" 424242
    (($(stat --format %s spool/*.core) < $(stat --format %s core)))
    run_fastbt 0 spool/*.core prog
    assert_contains "$output" 'account=424242'
    run_fastbt 0 triage spool
    assert_matches "$output" '^ +1 +charge'

    rm -r spool
    capture 0 --values
    assert_contains "$(cat spool/*.json)" 424242
}

@test "a core limit of 0 keeps nothing out, and the log says so" {
    prepare
    start prlimit --core=0: ./prog wait
    capture 0
    assert_contains "$stderr" '.json, with its core: a core limit of 0 does not apply to a pipe'
    assert_equal "$(count '*.core')" 1
    prlimit --pid "$live" --core=4096:
    capture 0
    assert_matches "$stderr" 'is in .*\.json$'
}

@test "a program that was replaced keeps its names, even if the process ends with its dump" {
    prepare
    start ./prog wait
    rm prog
    build gcc chain.c
    # The write returns once the handler reads, since the core is larger than a new pipe.
    run_fastbt 0 capture --spool spool "$live" < <(
        head -c -4096 core
        kill "$live"
        while [[ -e /proc/$live/root ]]; do sleep 0.01; done
        tail -c 4096 core
    )
    assert_report "$FUNCTIONS" 'charge main'
}

@test "a process whose main thread has exited still lends its files" {
    prepare
    start ./prog orphan
    rm prog
    capture 0
    assert_report "$FUNCTIONS" 'charge main'
}

@test "debug files come from the process's root, and no link leads out of it" {
    need_namespaces
    prepare -static
    split_debug prog outside/prog.debug
    objcopy --add-gnu-debuglink=outside/prog.debug prog
    install -D prog "root$PWD/prog"
    local by_id link target
    by_id=$(debug_path root/usr/lib/debug prog)
    mkdir -p "$(dirname "$by_id")"
    start_in_root
    for target in "$PWD/outside" "$(printf '../%.0s' {1..30})$PWD/outside" "/proc/$$/root$PWD/outside"; do
        ln -sfn "$target" "root$PWD/.debug"
        for link in "$by_id" "root$PWD/prog.debug"; do ln -sf "$target/prog.debug" "$link"; done
        run -0 "$FASTBT" capture --spool spool "$live" < <(cat core)
        assert_report '[.modules[0].state, .threads[0].frames[0].function]' '["verified",null]'
        rm -r spool
    done

    ln -sf "$PWD/outside/prog.debug" "$by_id"
    cp -r outside "root$PWD"
    capture 0
    assert_report "$FUNCTIONS" 'charge main'
}

@test "a path in the debug information does not lead out of the root" {
    need_namespaces
    prepare -static -gsplit-dwarf
    install -D prog "root$PWD/prog"
    start_in_root
    run -0 "$FASTBT" capture --values --spool spool "$live" < <(cat core)
    assert_report '.threads[0].frames[0] | [.function, .arguments]' '["charge",[]]'
    rm -r spool
    cp ./*.dwo "root$PWD"
    capture 0 --values
    assert_report '.threads[0].frames[0].arguments[0].value' 424242
}

@test "a process that has gone still gets a report, which says so" {
    prepare
    run_fastbt 3 capture --spool spool "$(</proc/sys/kernel/pid_max)" < <(cat core)
    assert_contains "$(jq .warnings spool/*.json)" 'could not be opened: No such process'
}

@test "handlers at once keep a few samples of each bug" {
    prepare
    mv core charge.core
    crash ./prog refund
    start ./prog wait
    local file handlers=()
    for file in {charge.,}core{,,,,,}; do
        "$FASTBT" capture --spool spool --samples 2 "$live" < <(cat "$file") 2>>log &
        handlers+=($!)
    done
    wait "${handlers[@]}"
    assert_equal "$(jq -r .cause.place.function spool/*.json | sort | xargs)" 'charge charge refund refund'
    assert_equal "$(count '*.core')" 4
    assert_equal "$(grep -c 'has enough samples' log)" 8
}

@test "handlers at once stay under the size limit, and spare a rare bug and other files" {
    prepare
    start ./prog wait
    mv core charge.core
    crash ./prog refund
    capture 0
    echo mine >spool/notes.json.txt
    touch spool/ab-1-2.core.unfinished-XXXXXX
    local each handlers=() total=$((1000000 / $(spool_size) + 4))
    for ((each = 0; each < total; each++)); do
        "$FASTBT" capture --spool spool --spool-size 1 --samples 99 "$live" < <(cat charge.core) &
        handlers+=($!)
    done
    wait "${handlers[@]}"
    (($(spool_size) <= 1000000 && $(spool_size) > 700000))
    assert_equal "$(count '*.core')" "$(count '*.json')"
    assert_equal "$(count '*unfinished*') $(<spool/notes.json.txt)" '0 mine'
    assert_contains "$(jq -r .cause.place.function spool/*.json)" refund
}

@test "a full disk leaves no partial file, and is named" {
    need_namespaces
    prepare
    mkdir disk
    # shellcheck disable=SC2016 # the inner shell expands them
    local script='mount -t tmpfs -o "size=$1" none disk && mkfifo "ready$1" || exit
        ./prog wait >"ready$1" & read -r <"ready$1"
        head -c 4096 /dev/zero >disk/other
        cat core | "$0" capture --spool disk/spool $!
        echo "status $?" && kill $! && ls disk/spool'
    run -0 --separate-stderr unshare --map-root-user --mount bash -c "$script" "$FASTBT" 4k
    assert_equal "$output" 'status 1'
    assert_matches "$stderr" 'was not kept in .*: No space left on device'
    run -0 --separate-stderr unshare --map-root-user --mount bash -c "$script" "$FASTBT" 24k
    assert_matches "$(xargs <<<"$output")" '^status 3 [0-9a-f-]+\.json$'
    assert_contains "$stderr" 'without its core: No space left on device'
}

@test "the pipe is let go before the spool is waited for" {
    prepare
    start ./prog wait
    mkdir -m 700 spool
    mkfifo pipe
    exec {lock}>spool/.lock
    flock "$lock"
    "$FASTBT" capture --spool spool "$live" <pipe {lock}>&- &
    local handler=$!
    cat core >pipe
    # shellcheck disable=SC2016
    timeout 20 bash -c 'while dd of=pipe oflag=nonblock count=0 2>/dev/null </dev/null; do sleep 0.01; done'
    assert_equal "$(count '*.json')" 0
    exec {lock}>&-
    wait "$handler"
    assert_report "$FUNCTIONS" 'charge main'
}

@test "a core that stalls, input that is no core, and an unfit spool are each named" {
    prepare
    start ./prog wait
    mkfifo pipe
    exec {stalled}<>pipe
    run_fastbt 1 capture --spool spool --time-limit 1 "$live" <&"$stalled"
    assert_contains "$stderr" 'raise --time-limit'
    run_fastbt 1 capture --spool spool "$live" < <(echo text)
    assert_contains "$stderr" 'standard input: '
    assert_empty "$(ls spool)"
    chmod 777 spool
    capture 1
    assert_contains "$stderr" 'another user owns it or can write to it'
    run_fastbt 2 capture --spool spool %P
}

# old_sample NAME PROGRAM REPORT_KB CORE_KB: a crash that the spool already holds.
old_sample() {
    printf '{"process":{"executable":"%s"}%*s}' "$2" $(($3 * 1000)) '' >"spool/$1.json"
    truncate --size "${4}KB" "spool/$1.core"
}

@test "samples are counted for each program" {
    prepare
    start ./prog wait
    capture 0 --samples 1
    capture 0 --samples 1
    assert_contains "$stderr" 'has enough samples'
    kill "$live"
    rm ready
    cp prog other
    crash ./other
    start ./other wait
    capture 0 --samples 1
    assert_equal "$(jq -r .process.name spool/*.json | sort | xargs)" 'other prog'
    assert_equal "$(jq -r .signature spool/*.json | uniq | wc -l)" 1
}

@test "spare samples are evicted first, then the largest cores, then reports; and each is logged" {
    prepare
    start ./prog wait
    mkdir -m 700 spool
    old_sample aa-1-1 /bin/rare 1 10
    old_sample aa-2-1 /bin/large 1 600
    old_sample bb-3-1 /bin/twice 1 350
    old_sample bb-4-1 /bin/twice 1 10
    capture 0 --spool-size 1
    assert_equal "$(grep -o 'removed .*' <<<"$stderr")" "removed $PWD/spool/bb-3-1.json and its core"

    old_sample cc-5-1 /bin/larger 1 700
    crash ./prog refund
    capture 0 --spool-size 1
    assert_equal "$(grep -o 'removed .*' <<<"$stderr")" "removed $PWD/spool/cc-5-1.core"

    old_sample dd-6-1 /bin/wordy 2000 1
    capture 0 --spool-size 1
    assert_contains "$stderr" 'no room for another sample'
    assert_contains "$stderr" "removed $PWD/spool/dd-6-1.json and its core"
    assert_equal "$(cd spool && echo aa-1* bb-* cc-*)" 'aa-1-1.core aa-1-1.json bb-4-1.core bb-4-1.json cc-5-1.json'
}

@test "the reader has the process's rights, a filter and its own cache, yet reads code that is closed" {
    ((EUID == 0)) || skip 'changing users needs root'
    prepare
    chmod 711 prog
    start setpriv --reuid 700 --regid 701 --groups 5 /proc/self/fd/7 wait 7<prog
    mkfifo pipe
    "$FASTBT" capture --spool spool --cache-dir cache "$live" <pipe 3>&- &
    local handler=$! reader
    {
        head -c -4096 core # more than a pipe holds, so the reader has begun
        read -r reader <"/proc/$handler/task/$handler/children" || true
        grep -E '^([UG]id|Groups|CapPrm|NoNewPrivs|Seccomp):' "/proc/$reader/status" | xargs >rights
        tail -c 4096 core
    } >pipe
    wait "$handler"
    assert_equal "$(<rights)" \
        'Uid: 65535 700 65535 700 Gid: 701 701 701 701 Groups: 5 CapPrm: 0000000000000000 NoNewPrivs: 1 Seccomp: 2'
    assert_report "$FUNCTIONS" 'charge main'
    assert_matches "$(ls cache/owners)" '^700-[0-9a-f]+$'
}
