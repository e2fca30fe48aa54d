#!/usr/bin/env bats
# Compressed, piped and slim cores.

load helpers

COMPRESSORS=(zstd lz4 'xz -0' gzip)

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    crash_sample gcc sample.c -O2
    CORE=$PWD/core PROG=$PWD/prog PLAIN=$("$FASTBT" --no-cache core prog)
    export CORE PROG PLAIN
}

# from_pipe FILE ARGUMENT...: fails if the writer is killed.
from_pipe() {
    (
        set -o pipefail
        dd if="$1" bs=64K status=none | "$FASTBT" - "${@:2}"
    )
}

@test "each format gives the plain core's report, whatever the file is called" {
    local compressor
    for compressor in "${COMPRESSORS[@]}"; do
        $compressor <"$CORE" >packed
        TMPDIR=/nowhere run_fastbt 0 packed "$PROG"
        assert_equal "$output$stderr" "$PLAIN"
        assert_equal "$(from_pipe packed "$PROG")" "$PLAIN"
    done
}

@test "concatenated frames" {
    local compressor
    for compressor in "${COMPRESSORS[@]}"; do
        { head -c 100001 "$CORE" | $compressor; tail -c +100002 "$CORE" | $compressor; } >packed
        run_fastbt 0 "$PROG" packed
        assert_equal "$output$stderr" "$PLAIN"
    done
}

@test "a pipe is read to its end, and may have a name" {
    cat "$CORE" <(head -c 80M /dev/zero) >long
    run -0 from_pipe long "$PROG"
    assert_equal "$output" "$PLAIN"
    assert_equal "$("$FASTBT" <(cat "$CORE") "$PROG")" "$PLAIN"
}

@test "a cut stream gives what was read, and says where it ended" {
    local compressor
    for compressor in zstd 'lz4 -B4' 'xz -0' gzip; do
        $compressor <"$CORE" >packed
        # Before the main stack, which is the last 136 KB or so.
        truncate --size="$(head --bytes=-200K "$CORE" | $compressor | wc --bytes)" packed
        run_fastbt 3 packed "$PROG"
        assert_matches "$output" '^#0 .*__pthread_kill_implementation'
        assert_matches "$stderr" "cut short at byte $(stat --format=%s packed), after [0-9]+ bytes"
    done
}

@test "a corrupt stream is reported" {
    zstd <"$CORE" >packed
    patch_bytes packed $(($(stat --format=%s packed) - 3)) 'xyz'
    run_fastbt 3 packed "$PROG"
    assert_matches "$output" '^#0 .*__pthread_kill_implementation'
    assert_contains "$stderr" 'is corrupt at byte'
}

@test "an empty pipe, and a compressed file that is no core" {
    assert_refused - empty - < <(true)
    seq 1000 | gzip >numbers
    assert_refused numbers 'not a core' numbers
}

@test "a page past the budget is fetched from a file, and shown as not kept from a pipe" {
    build gcc big.c -O0
    crash ./prog 80 far
    lz4 <core >packed
    run_fastbt 0 --verbose packed prog
    assert_contains "$output" '"far away"'
    assert_contains "$stderr" 'again'
    run -0 --separate-stderr from_pipe packed prog
    assert_matches "$output" 'touch \(text=0x\w+ <error: memory at .* was not kept'
    assert_matches "$stderr" 'a pipe can be read only once. Save the core to a file'
}

@test "deep stacks come whole from a file in three passes, by a temporary file that has no name" {
    local kind
    build gcc scattered.c -O0
    mkdir spill
    for kind in thread coroutine; do
        crash ./prog $kind
        lz4 <core >packed
        TMPDIR=$PWD/spill run_fastbt 0 --verbose --full packed prog
        assert_equal "$output" "$("$FASTBT" --full core prog)"
        assert_matches "$output" '^#[0-9]+ .* descend \(depth=0\)'
    done
    assert_equal "$(grep -c 'decoding packed again' <<<"$stderr")" 2
    assert_empty "$(ls -A spill)"
}

@test "a pipe keeps a coroutine's stack; one lost for want of a temporary file has one warning and status 3" {
    build gcc scattered.c -O0
    crash ./prog coroutine
    lz4 <core >packed
    run -0 --separate-stderr from_pipe packed prog
    assert_equal "$output" "$("$FASTBT" core prog)"
    run -0 --separate-stderr prlimit --fsize=1000 "$FASTBT" --no-cache --brief - prog < <(cat packed)
    assert_matches "$output" '^#[0-9]+ .* run_coroutine '
    TMPDIR=/nowhere run_fastbt 3 packed prog
    assert_matches "$stderr" 'in /nowhere: No such file or directory. Set TMPDIR'
    run -3 --separate-stderr prlimit --fsize=1000 "$FASTBT" --no-cache --json packed prog
    assert_equal "$(json '.warnings[]' | grep -c 'File too large. Set TMPDIR')" 1
}

@test "scattered strings cost one more pass and a few pages each" {
    build gcc scattered.c -O0
    crash ./prog strings
    lz4 <core >packed
    TMPDIR=/nowhere run_fastbt 0 packed prog
    assert_equal "$output$stderr" "$("$FASTBT" core prog)"
    assert_equal "$(grep -c '"job [0-9]*"' <<<"$output")" 600
    # The core has 130 MB that are not zero. A sanitizer needs more room than any such limit.
    is_under_asan ||
        assert_equal "$(prlimit --data=125000000 "$FASTBT" packed prog)" "$output"
}

@test "a core that is cut while it is being read says so" {
    build gcc scattered.c -O0
    crash ./prog coroutine
    lz4 <core >packed
    local file
    for file in core packed; do
        # LeakSanitizer cannot work under a debugger.
        ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 \
            run -0 --separate-stderr gdb -nx -batch --readnever -ex 'break report_build' \
            -ex run -ex "shell truncate --size=20000 $file" -ex continue \
            --args "$FASTBT" "$file" prog
        assert_contains "$stderr" "$file was cut to 20000 bytes while it was being read"
        assert_contains "$output" 'exited with code 03'
    done
}

@test "a compressed core that is cut while it is being decoded gives no answer" {
    lz4 <"$CORE" >packed
    run -0 --separate-stderr gdb -nx -batch --readnever -ex 'handle SIGBUS nostop' \
        -ex 'tbreak decoder_read' -ex run -ex 'shell truncate --size=0 packed' -ex continue \
        --args "$FASTBT" packed "$PROG"
    assert_contains "$stderr" 'while it was being read'
    assert_contains "$output" 'exited with code 01'
}

@test "stacks past their budget come whole from a file, in bounded memory" {
    printf '%s\n' '#include <stdlib.h>' '#include <string.h>' \
        'void down(int n) { char pad[1 << 20]; memset(pad, 1, sizeof pad); n ? down(n - 1) : abort(); }' \
        'int main(void) { down(330); }' | gcc -g -o prog -x c -
    crash prlimit --stack=400000000 ./prog
    lz4 <core >packed
    local limit=300000000
    if is_under_asan; then limit=unlimited; fi
    run -0 prlimit --data=$limit "$FASTBT" packed prog
    assert_equal "$output" "$("$FASTBT" core prog)"
}

@test "the core of another system is not a Linux core" {
    local owner notes
    notes=$(readelf --wide --segments "$CORE" | awk '$1 == "NOTE" { print $2 }')
    for owner in FreeBSD OpenBSD NetBSD-; do
        head --bytes=-8K "$CORE" >foreign
        patch_bytes foreign $((notes)) '\x08'
        patch_bytes foreign $((notes + 12)) "$owner"
        assert_refused foreign 'not a linux core' foreign
    done
}

@test "a core of a running process did not crash" {
    sleep 60 3>&- &
    local sleeper=$!
    gdb -nx -batch --readnever -p $sleeper -ex 'gcore core' >gdb.log 2>&1 || true
    kill $sleeper
    run_fastbt 0 core
    assert_contains "$output" 'Cause: none'
    refute_contains "$output" 'Program terminated'
}

@test "a handler on an alternate stack, behind more heap than is kept" {
    build gcc big.c -O0
    crash ./prog 80 alternate
    run -0 from_pipe core prog
    assert_equal "$output" "$("$FASTBT" core prog)"
    assert_contains "$(crashed_functions)" 'on_fault touch run'
}

@test "gcore's notes come last" {
    build gcc big.c -O0
    FORCE_GCORE=1 crash ./prog 80
    lz4 <core >packed
    assert_equal "$("$FASTBT" packed prog)" "$("$FASTBT" core prog)"
    assert_equal "$(from_pipe core prog)" "$("$FASTBT" core prog)"
}

@test "a slim core is small and private, and fastbt and gdb read the same from it" {
    ln -s "$PROG" prog
    zstd <"$CORE" >packed
    run_fastbt 0 slim packed prog -o core
    assert_equal "$(stat --format=%a core)" 600
    (($(stat --format=%s core) < 400000))
    assert_like_gdb
    assert_equal "$("$FASTBT" core prog)" "$PLAIN"
}

@test "a slim core keeps the strings that arguments point at, and none of the rest of the heap" {
    build gcc big.c -O0
    crash ./prog 16 far
    run_fastbt 0 slim core prog -o small
    assert_contains "$("$FASTBT" small prog)" '"far away"'
    (($(stat --format=%s small) < 400000))
}

@test "slim --full keeps what locals point at, and what is left out does not read as zeros" {
    printf '%s\n' '#include <stdlib.h>' '#include <string.h>' \
        'int main(void) { char *text = strcpy((char *)malloc(1 << 20) + 500000, "local"); abort(); }' |
        gcc -g -o prog -x c -
    crash ./prog
    run_fastbt 0 slim core prog -o small
    assert_matches "$("$FASTBT" --full small prog)" 'text = 0x\w+ <error: Cannot access memory'
    run_fastbt 0 slim --full core prog -o small
    assert_matches "$("$FASTBT" --full small prog)" 'text = 0x\w+ "local"'
}

@test "slim leaves the old file, and nothing else, when it cannot write" {
    mkdir out
    echo old >out/core
    run -1 prlimit --fsize=20000 "$FASTBT" slim --no-cache "$CORE" "$PROG" -o out/core
    assert_contains "$output" 'File too large'
    assert_equal "$(ls out)$(<out/core)" coreold
}

@test "slim refuses to overwrite its input" {
    run_fastbt 2 slim "$CORE" "$PROG" -o "$CORE"
    crash_sample gcc sample.c
    cksum prog libsample.so >sums
    assert_refused prog 'a file of the crashed program' slim core -o prog
    assert_refused libsample.so 'a file of the crashed program' slim core -o libsample.so
    assert_equal "$(cksum prog libsample.so)" "$(<sums)"
}
