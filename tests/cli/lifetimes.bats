#!/usr/bin/env bats
# What the engine has returned stays good for as long as someone holds it.
# shellcheck disable=SC2016

load helpers

CLIENT=${FASTBT%/*}/tests/client

# The padding gives the program enough DWARF to be cached, over many pages of the cache.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    seq 3000 | sed 's/.*/struct pad& { int a&, b&; long c&; enum { E& } d&; } pad& = {&};/' >padding.c
    build gcc ledger.c padding.c
    crash ./prog 2
    mv core core2
    crash ./prog 1
    "$FASTBT" index --cache-dir sound prog
    build gcc ledger.c -o small
}

link_inputs() {
    cp -r "$BATS_FILE_TMPDIR"/{prog,core,core2,sound} .
}

# run_client CHECK WORD...: it succeeds and prints nothing. $output is what it found.
run_client() {
    run "$CLIENT" findings "$@"
    [[ $status == 0 ]] || fail "status $status" "$output" "$(<findings)"
    assert_empty "$output"
    output=$(<findings)
}

@test "old values print as they did, whatever changes, and a damaged cache changes nothing" {
    link_inputs
    run "$TOOLS/old_values.py" "$FASTBT" 1 8
    [[ $status == 0 ]] || fail "$output"
    assert_matches "$output" '^[0-9]{2,} old values, [3-8] damaged caches$'
}

@test "a kept value follows its pointers in its own core, and an expression in the loaded one" {
    link_inputs
    run_fastbt 0 -batch -ex 'print *account' -ex 'core-file core2' -ex 'print $1.owner' \
        -ex 'print account->owner' -ex 'print $1.number + account->number' -ex core-file \
        -ex 'print $1.entries[1].currency' -ex 'print $1.owner' prog core
    assert_matches "$output" '^\$2 = 0x[0-9a-f]+ "owner of 1"$'
    assert_matches "$output" '^\$3 = 0x[0-9a-f]+ "owner of 2"$'
    assert_contains "$output" $'$4 = 3\n$5 = PESO\n'
    assert_matches "$output" '^\$6 = 0x[0-9a-f]+ "owner of 1"$'
}

@test "what a kept value reads of a process after detach is marked" {
    link_inputs
    mkfifo ready
    ./prog 5 wait >ready 3>&- &
    local pid=$!
    read -r <ready
    run_fastbt 1 -batch -p "$pid" -ex 'frame function settle' -ex 'set $owner = account->owner' \
        -ex detach -ex 'print $owner' -ex 'printf "%s", $owner'
    kill "$pid"
    assert_matches "$output" '^\$1 = 0x[0-9a-f]+ "owner of 5" <read later>$'
    assert_contains "$stderr" 'The process has gone on'
}

@test "a core that a kept value reads is not written over" {
    link_inputs
    run_fastbt 1 -batch -ex 'set $owner = account->owner' -ex 'core-file core2' \
        -ex 'dump value core *account' prog core
    assert_contains "$stderr" 'core: fastbt is reading that file'
    cmp core "$BATS_FILE_TMPDIR/core"
}

@test "a kept register keeps its type beside a core of another processor" {
    link_inputs
    mv core first
    mv prog first_prog
    build aarch64-linux-gnu-gcc ledger.c -static
    crash_in_qemu aarch64 ./prog
    run_fastbt 0 -batch -ex 'print $eflags' -ex 'core-file core' -ex 'file prog' -ex 'print $1' \
        first_prog first
    assert_matches "$output" '^\$2 = \[ .*IF .*\]$'
}

@test "a client's values, types and reports outlast their programs, and its frames go stale" {
    link_inputs
    run_client handles prog core core2
    assert_contains "$output" '"owner of 1"'
}

@test "a client reads two cores and two processes on four threads" {
    link_inputs
    run_client threads ./prog core core2
    assert_equal "$output" 'read 4 programs 10 times'
}

@test "a client's memory is flat over many opens and expressions" {
    cp "$BATS_FILE_TMPDIR/small" prog
    crash ./prog 1
    GLIBC_TUNABLES=glibc.malloc.tcache_count=0 run_client flat prog core 200 10000
    assert_matches "$output" '^10000 expressions: '
}

@test "a cancelled report leaves nothing wrong behind" {
    crash_sample gcc sample.c -O2 -gz
    run_client cancel prog core /usr/lib/debug 6
    assert_matches "$output" '^[1-6] of 6 were cancelled'
}
