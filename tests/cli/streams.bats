#!/usr/bin/env bats
# Compressed, piped and slim cores.

load helpers

COMPRESSORS=(zstd lz4 'xz -0' gzip)

setup_file() {
    cd "$BATS_FILE_TMPDIR" && crash_sample gcc sample.c -O2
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
        { head -c 100001 "$CORE" | $compressor && tail -c +100002 "$CORE" | $compressor; } >packed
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
    run --separate-stderr "$FASTBT" packed "$PROG"
    assert_matches "$output" '^#0 .*__pthread_kill_implementation'
    assert_contains "$stderr" 'is corrupt at byte'
}

@test "an empty pipe, and a compressed file that is no core" {
    assert_refused - empty - < <(true)
    seq 1000 | gzip >numbers
    assert_refused numbers 'not a core' numbers
}

@test "a page past the budget is fetched from a file, and shown as not kept from a pipe" {
    build gcc big.c -O0 && crash ./prog 80 far
    lz4 <core >packed
    run_fastbt 0 --verbose packed prog
    assert_contains "$output" '"far away"'
    assert_contains "$stderr" 'again'
    assert_matches "$(from_pipe packed prog)" 'touch \(text=0x\w+ <error: memory at .* was not kept'
}

@test "a handler on an alternate stack, behind more heap than is kept" {
    build gcc big.c -O0 && crash ./prog 80 alternate
    run -0 from_pipe core prog
    assert_equal "$output" "$("$FASTBT" core prog)"
    assert_contains "$(crashed_functions)" 'on_fault touch run'
}

@test "gcore's notes come last" {
    build gcc big.c -O0 && FORCE_GCORE=1 crash ./prog 80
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
    build gcc big.c -O0 && crash ./prog 16 far
    run_fastbt 0 slim core prog -o small
    assert_contains "$("$FASTBT" small prog)" '"far away"'
    (($(stat --format=%s small) < 400000))
}

@test "slim leaves the old file, and nothing else, when it cannot write" {
    mkdir out && echo old >out/core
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
