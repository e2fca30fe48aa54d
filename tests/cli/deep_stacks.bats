#!/usr/bin/env bats
# Stacks of many parts: frames in any order, folded reports, slim cores and pipes.

load helpers

setup_file() {
    gcc -g -O2 -pthread -o "$BATS_FILE_TMPDIR/deep" "$PROGRAMS/deep.c"
}

teardown() {
    [[ -z ${live-} ]] || kill "$live" 2>/dev/null || true
}

crash_deep() {
    cp "$BATS_FILE_TMPDIR/deep" prog
    crash ./prog "$1"
}

# Leaves the core's sample in ./spool.
capture_core() {
    ./prog wait 3>&- &
    live=$!
    until [[ /proc/$live/exe -ef prog ]]; do sleep 0.01; done
    run_fastbt 0 capture --spool spool "$@" "$live" < <(cat core)
}

# Each frame in $output is a line of ./all.
assert_frames_exist() {
    assert_empty "$(awk 'NR == FNR { if (/^#/) shown[$0]; next } { delete shown[$0] }
        END { for (line in shown) print line }' - all <<<"$output")"
}

# The same, and each that is not shown is counted.
assert_true_frames() {
    assert_frames_exist
    awk '/^#/ { if (substr($1, 2) != level + 0) exit 1; level++ }
        /^    \.\.\. frames/ { if ($3 != level) exit 1; level = $5 + 1 }' <<<"$output" ||
        fail "levels are missing" "$output"
    assert_equal "$(grep '^#' <<<"$output" | tail -1)" "$(tail -1 all)"
}

@test "frames far apart are the same in any order" {
    crash_deep cycle
    "$FASTBT" core prog | grep '^#' >all
    assert_matches "$(tail -1 all)" '^#60003 .* main '
    local level commands=()
    for level in 59000 3 30001 767 768 769 6911 6912 6913 45000 12000 20000 38000 52000 1000; do
        commands+=(-ex "frame $level")
        sed -n "$((level + 1))p" all
    done >expected
    tail -3 all >>expected
    run_fastbt 0 -batch "${commands[@]}" -ex 'bt -3' prog core
    assert_equal "$(grep '^#' <<<"$output" | tail -n +2)" "$(<expected)"
    run_fastbt 0 --brief core prog
    assert_true_frames
    assert_matches "$output" 'frames 4 to 60000: the 3 frames above, 19999 more times'
}

@test "the inner frames and the summary need nothing of the outer ones" {
    crash_deep overflow
    run_fastbt 0 --json core prog
    local signature
    signature=$(json .signature)
    run_fastbt 0 slim core prog -o small
    (($(stat -c %s small) < 1500000)) || fail "the slim core has $(stat -c %s small) bytes"
    run_fastbt 0 -batch -ex 'bt 5' prog small
    assert_matches "$output" '#4 .* overflow '
    "$FASTBT" --no-args core prog | grep '^#' >all
    run_fastbt 3 --no-args small prog
    assert_frames_exist
    assert_contains "$output" 'Cause: stack overflow, by recursion in overflow'
    assert_contains "$output" "Signature: $signature"
    run_fastbt 3 --brief small prog
    assert_matches "$output" 'frames 2 to 5[0-9][0-9]: the 1 frame above'
}

@test "a value on entry comes through a whole recursion" {
    crash_deep hand-on
    run_fastbt 0 -batch -ex 'bt 2' -ex 'frame 20000' prog core
    assert_equal "$(grep -c 'token=token@entry=7' <<<"$output")" 4
}

@test "a stored report folds recursion, and keeps the true levels" {
    crash_deep wander
    "$FASTBT" --no-args core prog | grep '^#' >all
    run_fastbt 0 --brief --no-args core prog
    assert_true_frames
    capture_core
    (($(stat -c %s spool/*.json) < 300000)) || fail "the report has $(stat -c %s spool/*.json) bytes"
    assert_equal "$(jq -c '[.threads[0].frames[].folded | values | .period] | .[:2]' spool/*.json)" '[3,null]'
    run_fastbt 0 symbolize spool/*.json
    assert_true_frames
    assert_contains "$output" "$("$FASTBT" core prog | grep '^Signature')"

    jq -c '(.threads[0].frames[].folded | values | .calls[0].level) = 999999' spool/*.json >bad.json
    run_fastbt 1 symbolize bad.json
    assert_contains "$stderr" 'its folded frames do not fit'
}

@test "symbolize counts the inlined calls that were folded away" {
    crash_deep wander
    "$FASTBT" --no-args core prog | grep '^#' >all
    mv prog whole
    strip -o prog whole
    capture_core
    local id
    id=$(readelf -n whole | awk '/Build ID/ { print $3 }')
    mkdir -p "debug/.build-id/${id:0:2}"
    mv whole "debug/.build-id/${id:0:2}/${id:2}.debug"
    run_fastbt 0 symbolize --debug-dir debug spool/*.json
    assert_true_frames
}

@test "a pipe keeps a stack that no thread's registers lead to" {
    crash_deep handler
    run_fastbt 0 --brief core prog
    assert_contains "$output" 'Cause: stack overflow, by recursion in overflow'
    local expected=$output
    TMPDIR=/nonexistent run_fastbt 0 --brief - prog < <(cat core)
    assert_equal "$output" "$expected"
}

@test "frames that a report does not hold are made as they are printed" {
    echo 'int down(int n) { return n ? down(n - 1) + 1 : *(volatile int *)0; }
        int main(void) { return down(540000); }' >prog.c
    gcc -g -o prog prog.c
    crash sh -c 'ulimit -s 32768 && exec ./prog'
    "$FASTBT" core prog | grep '^#' >all
    assert_equal "$(wc -l <all) $(grep -c '(n=' all)" '540002 540001'
    local level
    for level in 524799 524800 526848 526849 540000; do
        assert_matches "$(tail -n 16000 all | grep "^#$level ")" "down \(n=$level\)"
    done
}
