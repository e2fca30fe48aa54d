#!/usr/bin/env bats
# Restart points in the cache. The C library's .debug_info is large enough to have them.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    crash_sample gcc sample.c -O2
    "$FASTBT" --no-cache --full core prog >expected
}

LIBC=$(gcc -print-file-name=libc.so.6)

points_file() {
    echo "$XDG_CACHE_HOME/fastbt/$(build_id "$LIBC").points"
}

# assert_run REGEX [OPTION...]: a run without an index gives the right report, and says this.
assert_run() {
    rm -f "$XDG_CACHE_HOME"/fastbt/*.{index,types}
    run_fastbt 0 --verbose --full "${@:2}" "$BATS_FILE_TMPDIR"/{core,prog}
    assert_equal "$output" "$(<"$BATS_FILE_TMPDIR/expected")"
    assert_matches "$stderr" "restart points of [^ ]*: $1"
}

@test "a plain run stores points, the next uses them, and index lists and clears them" {
    assert_run stored
    assert_run loaded
    refute_contains "$stderr" '.debug: stored'
    run_fastbt 0 index --list
    assert_matches "$output" " points +$(build_id "$LIBC") +/usr/lib/debug/"
    run_fastbt 0 index --clear
    [[ ! -e $(points_file) ]]
}

@test "a run that reads further appends to the points" {
    local size last
    assert_run stored
    size=$(stat -c %s "$(points_file)")
    cp "$(points_file)" before
    last=$(nm -D "$LIBC" | awk '$3 ~ /^xdr_sizeof/ { print $1; exit }')
    run_fastbt 0 addr2line -fe "$LIBC" "$last"
    assert_contains "$output" xdr_sizeof.c
    (($(stat -c %s "$(points_file)") > size))
    cmp --bytes="$size" before "$(points_file)"
    assert_run loaded
}

@test "points suit a copy, unless it differs in what they were made from" {
    local copy offset size
    copy=$(debug_path "$PWD/debug" "$LIBC")
    install -D "$(debug_path /usr/lib/debug "$LIBC")" "$copy"
    assert_run stored
    assert_run loaded --debug-dir debug
    run_fastbt 0 index "$LIBC"
    assert_run loaded --debug-dir debug
    read -r offset size < <(readelf -SW "$copy" 2>/dev/null |
        awk '{ for (i = 1; i < NF; i++) if ($i == ".debug_info") print "0x" $(i + 3), "0x" $(i + 4) }')
    patch_bytes "$copy" $((offset + size - 1000)) 'spoilt'
    assert_run 'none usable: it was made from another file' --debug-dir debug
}

# Each file has a random key of its own, and sums by that key.
assert_like_sound() {
    assert_equal "$(stat -c %s "$(points_file)")" "$(stat -c %s sound)"
    cmp <(tail -c 32768 sound) <(tail -c 32768 "$(points_file)")
    assert_run loaded
    refute_contains "$stderr" 'in doubt'
}

@test "a cut or changed file is replaced unnoticed" {
    local length offset
    assert_run stored
    cp "$(points_file)" sound
    for length in 0 9 130 40000; do
        head -c "$length" sound >"$(points_file)"
        assert_run 'none usable'
        assert_like_sound
    done
    for offset in 7 120; do
        patch_bytes "$(points_file)" "$offset" 'spoilt'
        assert_run 'none usable'
    done
    for ((offset = 1000; offset < $(stat -c %s sound); offset += 32768)); do
        patch_bytes "$(points_file)" "$offset" 'spoilt'
    done
    assert_run 'in doubt, and removed'
    assert_like_sound
}

@test "points count towards --cache-size" {
    assert_run stored
    truncate --size=2M "$(points_file)"
    run_fastbt 0 index --cache-size 1 "$BATS_FILE_TMPDIR/prog"
    [[ ! -e $(points_file) ]]
}
