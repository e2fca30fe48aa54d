#!/usr/bin/env bats
# The forms in which the kernel, libraries and runtimes log a stack. systemd's is in systemd.bats.

load helpers

# line_of SOURCE MARK: the number of the line that has the mark as its comment.
line_of() {
    grep -nE "(//|/\*) $2( \*/)?$" "$PROGRAMS/$1" | cut -d : -f 1
}

# assert_frames SOURCE FUNCTION[@MARK]...: all that $output adds in that source, in order.
assert_frames() {
    local frame expected=()
    for frame in "${@:2}"; do expected+=("${frame%@*}:$(line_of "$1" "${frame#*@}")"); done
    assert_equal "$(sed -En "s/^ *=> #[0-9]+ (store::)?(put|upload|serve|main) at .*$1(:[0-9]+).*/\2\3/p" \
        <<<"$output" | paste -s -d ' ')" "${expected[*]}"
}

# log_crash COMMAND...: keeps what it writes in ./log, and no core.
log_crash() {
    (
        ulimit -c 0
        "$@" >log 2>&1 || true
    ) 2>/dev/null
}

build_forms() {
    compile_once prog gcc -g -O2 -D_GNU_SOURCE -rdynamic "$PROGRAMS/log_forms.c" "$@"
}

signature() {
    grep '^Signature: ' <<<"$output"
}

@test "the kernel's line, old and new, has the place and the signature of its core" {
    build_forms
    crash ./prog kernel
    run_fastbt 0 --short core prog
    local of_core form
    of_core=$(signature)
    for form in old-kernel kernel; do
        log_crash ./prog "$form"
        sed -i 's/^/Jan 02 10:00:01 node7 kernel: /' log
        run_fastbt 3 symbolize log
        assert_frames log_forms.c put upload
        assert_contains "$output" 'Cause: null pointer dereference'
        assert_equal "$(signature)" "$of_core"
    done
    # One byte of the code differs.
    sed -Ei 's/<(..)> ../<\1> cc/' log
    run_fastbt 3 symbolize log
    refute_contains "$output" '=>'
    assert_contains "$stderr" 'its code is not what was in memory'

    log_crash ./prog old-kernel trap
    run_fastbt 3 symbolize log
    assert_frames log_forms.c main@trap
    assert_contains "$output" 'Cause: trap instruction'
    # The one frame reports a failure for a caller that is not there.
    log_crash ./prog kernel glib
    run_fastbt 3 symbolize log
    assert_matches "$output" '=> #0 g_log'
    assert_matches "$output" '^Cause: .*SIGTRAP'
    # Old kernels name the mapping above a pc that is in none.
    echo 'prog[7]: segfault at 1040 ip 1040 sp 7ffd00001000 error 14 in prog[555500001000+1000]' >log
    run_fastbt 3 symbolize log
    refute_contains "$output" '=>'
    assert_contains "$output" 'Cause: jump to a bad address'
}

@test "Ceph's frames, where only those without a symbol name their file" {
    build_forms
    log_crash ./prog ceph
    run_fastbt 3 symbolize log
    assert_frames log_forms.c put upload serve
    assert_matches "$output" $'\nPlace: put at '
    sed -E 's/^ [0-9]+: (.*)/    "\1",/; s/^ ceph version.*/  "backtrace": [/' log >meta
    run_fastbt 3 symbolize meta
    assert_frames log_forms.c put upload serve
}

@test "Seastar's addresses are one byte back, even the interrupted one" {
    local flag id
    for flag in -no-pie -pie; do
        build_forms "$flag"
        log_crash ./prog seastar
        run_fastbt 3 symbolize log --exe prog
        assert_frames log_forms.c put upload serve main
        assert_matches "$output" $'\nCause: .*SIGSEGV.*\nPlace: put at '
    done
    # A stall is no crash, and an address may be in no module.
    sed 's/^Segmentation fault/Reactor stalled for 9 ms/; $a\  0x00007fa7795a61df' log >stall
    run_fastbt 3 symbolize stall --exe prog
    assert_frames log_forms.c put upload serve main
    refute_contains "$output" Cause:
    id=$(readelf --notes prog | sed -n 's/.*Build ID: //p')
    echo "WARN [shard 0] lost, at: $(tail -n +3 log | tr -d '\n') (BuildId: $id)" >line
    install -D prog builds/other
    rm prog
    run_fastbt 3 symbolize line --lib-dir builds
    assert_frames log_forms.c put upload serve main
    refute_contains "$stderr" other
    refute_contains "$output" Cause:
}

@test "glog's frames, of a signal and of a failed check" {
    build g++ failure_handlers.cc -O2 -DGLOG -lglog
    log_crash ./prog
    run_fastbt 3 symbolize log --exe prog
    assert_frames failure_handlers.cc put upload serve main
    assert_matches "$output" $'\nPlace: store::put at '
    log_crash ./prog check
    run_fastbt 3 symbolize log --exe prog
    assert_frames failure_handlers.cc serve@check main
    assert_matches "$output" 'Cause: .*Check failed: count == 1$'
    jq --raw-input --compact-output '{log: (. + "\n"), stream: "stderr"}' log >docker
    run_fastbt 3 symbolize docker --exe prog
    assert_frames failure_handlers.cc serve@check main
    assert_matches "$output" 'Cause: .*Check failed: count == 1$'
}

@test "Abseil's interrupted frame" {
    build g++ failure_handlers.cc -O2 -no-pie -labsl_failure_signal_handler -labsl_symbolize
    log_crash ./prog
    # Debian's library has no frame pointers, so the lines after this one are garbage.
    run_fastbt 3 symbolize --exe prog <(sed '/^PC: /q' log)
    assert_frames failure_handlers.cc put upload
    assert_matches "$output" $'\nCause: .*SIGSEGV.*\nPlace: store::put at '
}

@test "HotSpot's native frames, with the paths and the address that follow them" {
    mkdir lib
    gcc -g -O2 -D_GNU_SOURCE -fno-omit-frame-pointer -shared -fPIC -o lib/libagent.so "$PROGRAMS/log_forms.c"
    log_crash java -XX:-CreateCoredumpOnCrash -XX:-UsePerfData -XX:ErrorFile=hs_err.log \
        "-agentpath:$PWD/lib/libagent.so"
    run_fastbt 3 symbolize hs_err.log
    assert_frames log_forms.c put upload
    assert_matches "$output" '=> #[0-9]+ Agent_OnLoad at '
    assert_equal "$(grep -c '^Cause: ' <<<"$output")" 1
    assert_contains "$output" 'Cause: null pointer dereference'
    run_fastbt 3 symbolize log --lib-dir lib
    assert_frames log_forms.c put upload
}

@test "a sanitizer's markup is proved by its build ids, for each of two interleaved processes" {
    printf '%s\n' 'static inline void put(volatile int *cell) {' '*cell = 1; }' \
        '__attribute__((noinline)) void upload(int *cell) { put(cell); }' \
        'int main(int count, char **words) { upload((int *)words[count]);' 'return 0; }' >p.c
    clang-19 -g -O1 -fsanitize=shift -o prog p.c
    local pid
    for pid in 1 2; do
        UBSAN_OPTIONS=enable_symbolizer_markup=1 log_crash ./prog
        sed "s/^/node7 svc[$pid]: /" log >"log$pid"
    done
    paste -d '\n' log1 log2 >log
    install -D prog builds/other
    rm prog
    run_fastbt 0 symbolize log --lib-dir builds
    assert_equal "$(grep -cE '=> #2 main at p.c:4$' <<<"$output")" 2
    assert_equal "$(grep -c '^Place: put at p.c:2 ' <<<"$output")" 2
}
