#!/usr/bin/env bats
# Goroutines, against Go's own dump and counts known by construction.

load helpers

start_hung() {
    "$BATS_FILE_TMPDIR/$1" 50 >ready 2>dump 3>&- &
    running=$!
    until [[ -s ready ]]; do sleep 0.01; done
}

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    export GOTRACEBACK=crash GOCACHE=$PWD/go-cache
    GOPROXY=off CGO_ENABLED=0 go build -o prog "$PROGRAMS/parked.go"
    strip -o stripped prog
    ulimit -c unlimited
    start_hung prog
    kill -ABRT "$running"
    wait "$running" || true
    running=
    mv core* hung
}

teardown() {
    if [[ -n ${running-} ]]; then kill "$running"; fi
}

# "ID STATE FILE:LINE" for each frame and creator of each goroutine but the scheduler's.
dumped_frames() {
    awk '/^goroutine / { id = $2; state = $0; gsub(/.*\[|[],].*/, "", state) }
         /^$/ { id = 0 }
         /^\t/ && id > 1 { print id, state, $1 }' "$BATS_FILE_TMPDIR/dump" | sort -u
}

@test "goroutines have the states, frames and creators of Go's own dump, stripped too" {
    local program
    for program in prog stripped; do
        run_fastbt 0 --json --all-goroutines "$BATS_FILE_TMPDIR"/{hung,"$program"}
        # shellcheck disable=SC2016 # jq's variables
        assert_equal "$(json '.goroutines[] | (.wait_reason // .state) as $state |
            (.ids[] | select(. > 1)) as $id | (.frames[], .created_by) |
            "\($id) \($state) \(.file):\(.line)"' | sort -u)" "$(dumped_frames)"
    done
}

@test "a hang is placed by its goroutines, which are folded" {
    run_fastbt 0 --brief "$BATS_FILE_TMPDIR"/{hung,prog}
    assert_matches "$output" '49 goroutines, (semacquire|sync.Mutex.Lock)'
    assert_matches "$output" 'Place: main.\(\*Store\).Put at [^ ]*parked.go:21 \(goroutine '
    assert_contains "$output" 'Cause: possible hang: 1 goroutine in main.(*Store).Put (chan send)'
    refute_contains "$output" 'force gc'
    local whole=$output
    run_fastbt 0 slim "$BATS_FILE_TMPDIR"/{hung,prog} -o small
    run_fastbt 0 --brief small "$BATS_FILE_TMPDIR/prog"
    assert_equal "$output" "${whole/prog 50/prog ...}"
}

@test "gdb's commands list goroutines, and enter them" {
    run_fastbt 0 -batch -ex 'info goroutines' -ex 'goroutine 1 bt' -ex 'echo thread\n' -ex bt \
        -ex 'goroutine 1' -ex 'frame function main.main' "$BATS_FILE_TMPDIR"/{prog,hung}
    assert_equal "$(grep -c 'Store).Put' <<<"$output")" 50
    assert_matches "$output" '^#2 .* main\.main .*parked.go:71'
    assert_contains "$output" 'time.Sleep(time.Hour)'
    assert_equal "$(grep -c ' main\.main (' <<<"$output")" 2
    run_fastbt 1 -batch -ex 'goroutine 9999' "$BATS_FILE_TMPDIR"/{prog,hung}
    assert_contains "$stderr" 'Unknown goroutine 9999.'
}

@test "a running process's goroutines are of one moment" {
    start_hung stripped
    run_fastbt 0 --json -p "$running"
    assert_json '[.goroutines[].ids | length]' '[49,1,1,1]'
    assert_json .cause.place.line 21
}

@test "two deadlocks are two bugs, also once they are stored" {
    local way
    for way in drain publish; do
        crash "$BATS_FILE_TMPDIR/prog" "$way"
        run_fastbt 0 --json core "$BATS_FILE_TMPDIR/prog"
        assert_json '[.cause.kind, .cause.place.function, .cause.place.goroutine]' \
            "[\"deadlock\",\"main.$way\",1]"
        echo "$output" >"$way.json"
    done
    run_fastbt 0 triage drain.json publish.json
    assert_contains "$output" main.drain
    assert_contains "$output" main.publish
    run_fastbt 0 symbolize drain.json
    assert_matches "$output" 'Place: main.drain .*goroutine 1'
}
