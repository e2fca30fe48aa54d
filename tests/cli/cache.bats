#!/usr/bin/env bats
# `fastbt index` and the cache, which may make a run faster but never different.

load helpers

# This crash passes through the C library, which is large enough for a plain run to store.
setup_file() {
    cd "$BATS_FILE_TMPDIR"
    crash_sample gcc sample.c -O2 -gz
    "$FASTBT" --no-cache core prog >expected 2>expected.stderr
}

CORE=$BATS_FILE_TMPDIR/core PROG=$BATS_FILE_TMPDIR/prog
LIBC=$(gcc -print-file-name=libc.so.6)

# index_of FILE: its file in the default cache.
index_of() {
    echo "$XDG_CACHE_HOME/fastbt/$(build_id "$1").index"
}

# points.bats looks at the restart points.
cached_files() {
    find "$XDG_CACHE_HOME" -type f ! -name '*.points' | sort
}

# assert_unchanged [WRAPPER...]: the shared crash gives what it gave with --no-cache.
assert_unchanged() {
    "$@" "$FASTBT" "$CORE" "$PROG" 2>actual.stderr | assert_no_diff "$BATS_FILE_TMPDIR/expected" -
    assert_equal "${PIPESTATUS[0]}" 0
    cmp "$BATS_FILE_TMPDIR/expected.stderr" actual.stderr
}

# assert_like_no_cache ARGUMENT...: the same status, output and warnings with the cache as without.
assert_like_no_cache() {
    run --separate-stderr "$FASTBT" --no-cache "$@"
    local expected=$output expected_stderr=$stderr
    run_fastbt "$status" "$@"
    assert_equal "$output" "$expected"
    assert_equal "stderr: $stderr" "stderr: $expected_stderr"
}

# assert_verbose REGEX: what a run on the shared crash says of the cache.
assert_verbose() {
    run_fastbt 0 --verbose "$CORE" "$PROG"
    assert_matches "$stderr" "$1"
}

assert_needs_no_dwarf() {
    assert_verbose 'index of .*/libc.so.6: loaded'
    refute_contains "$stderr" 'bytes of .debug_info'
    assert_unchanged
}

# flip_bit FILE OFFSET BIT
flip_bit() {
    local byte
    byte=$(od -An -tu1 -j "$2" -N 1 "$1")
    printf -v byte '\\x%02x' $((byte ^ 1 << $3))
    patch_bytes "$1" "$2" "$byte"
}

# assert_survives_flips INDEX COUNT: one flipped bit in each of COUNT equal stretches, in turn.
assert_survives_flips() {
    local stretch=$(($(stat -c %s "$1") / $2)) number offset
    cp "$1" sound
    RANDOM=1
    for ((number = 0; number < $2; number++)); do
        offset=$((number * stretch + RANDOM % stretch))
        echo "flipped at $offset"
        cp sound "$1"
        flip_bit "$1" "$offset" $((RANDOM % 8))
        assert_unchanged
    done
}

# rename_in_place FILE OLD NEW: changes a string, and keeps the inode, size, build id and mtime.
rename_in_place() {
    touch --reference="$1" mtime
    LC_ALL=C sed "s/\x00$2\x00/\x00$3\x00/g" "$1" >renamed
    run -1 cmp --quiet renamed "$1"
    cat renamed >"$1"
    touch --reference=mtime "$1"
}

# assert_follows FILE: each kind of index that has a name from it gives way when that changes.
assert_follows() {
    local place
    for place in --cache-size=100 --beside; do
        run_fastbt 0 index "$place" prog
        run_fastbt 0 --verbose core prog
        assert_matches "$stderr" 'index of .*prog: loaded'
        rename_in_place "$1" put_cell put_bell
        assert_like_no_cache --full core prog
        assert_contains "$output" put_bell
        rename_in_place "$1" put_bell put_cell
        assert_like_no_cache --full core prog
        assert_contains "$output" 'put_cell ('
        run_fastbt 0 index --clear
    done
    rm ./*.fastbt-*
}

@test "index stores a complete index, --list shows it and --clear removes only ours" {
    run_fastbt 0 index "$PROG"
    local index
    index=$(index_of "$PROG")
    assert_equal "$(cached_files)" "$index"$'\n'"${index%.index}.types"
    run_fastbt 0 index --list
    assert_equal "$(wc -l <<<"$output")" 2
    assert_matches "$output" "^ *[0-9.]+ +complete +$(build_id "$PROG") +$(realpath "$PROG")$"
    touch "$XDG_CACHE_HOME/fastbt/notes.index"
    run_fastbt 0 index --clear
    assert_equal "$(cached_files)" "$XDG_CACHE_HOME/fastbt/notes.index"
    run_fastbt 0 index --list
    assert_equal "$(wc -l <<<"$output")" 1
}

@test "index of a core covers its modules, so that the first run needs no DWARF" {
    run_fastbt 0 index "$CORE"
    run_fastbt 0 index --list
    assert_matches "$output" 'complete .*/prog$'
    assert_matches "$output" 'complete .*/libsample.so$'
    assert_needs_no_dwarf
    assert_like_no_cache --json "$CORE" "$PROG"
    assert_like_no_cache --full "$CORE" "$PROG"
}

@test "index refuses a missing file, and one without debug information" {
    strip -o bare "$PROG"
    assert_refused absent 'no such file' index absent
    assert_refused bare 'no debug information' index bare
}

@test "a plain run stores only large modules, and the second needs no DWARF" {
    assert_verbose 'index of .*/libc.so.6: stored'
    assert_matches "$stderr" 'inflated [0-9]+ bytes of .debug_info'
    assert_equal "$(cached_files)" "$(index_of "$LIBC")"
    run_fastbt 0 index --list
    assert_matches "$output" 'partial .*/libc.so.6$'
    run_fastbt 0 index "$PROG" "$BATS_FILE_TMPDIR/libsample.so"
    assert_needs_no_dwarf
}

@test "a crash in other functions adds to a partial index" {
    crash_chain -O2
    assert_like_no_cache --past-main core prog
    assert_verbose 'index of .*/libc.so.6: stored'
    assert_unchanged
    assert_like_no_cache --past-main core prog
}

@test "--no-cache stores nothing, and --cache-dir and HOME move the cache" {
    run_fastbt 0 --no-cache "$CORE" "$PROG"
    run_fastbt 0 --cache-dir elsewhere "$CORE" "$PROG"
    assert_unchanged env -u XDG_CACHE_HOME HOME="$PWD"
    ls {elsewhere,.cache/fastbt}/"$(build_id "$LIBC").index"
    [[ ! -e $XDG_CACHE_HOME ]]
}

@test "over --cache-size, the least recently used file goes first" {
    local folder=$XDG_CACHE_HOME/fastbt
    run_fastbt 0 index "$PROG"
    truncate --size=600000 "$folder"/{aa,bb}.index
    touch --date='3 days ago' "$(index_of "$PROG")"
    touch --date='2 days ago' "$folder/bb.index"
    touch --date='1 day ago' "$folder/aa.index"
    assert_verbose 'index of .*/prog: loaded'
    run_fastbt 0 index --cache-size 1 "$BATS_FILE_TMPDIR/libsample.so"
    ls "$(index_of "$PROG")" "$folder/aa.index"
    [[ ! -e $folder/bb.index ]]
    assert_unchanged
}

@test "a full disk" {
    # The limit is in kilobytes, and does not apply to the pipe that takes the report.
    assert_unchanged bash -c 'ulimit -f 1 && exec "$@"' limited
    assert_empty "$(cached_files)"
    run -1 bash -c 'ulimit -f 1 && exec "$@"' limited "$FASTBT" index "$PROG"
    assert_contains "$output" 'not stored'
    assert_empty "$(cached_files)"
}

@test "a read-only, missing or unset home" {
    local unprivileged=()
    if ((EUID == 0)); then unprivileged=(setpriv --bounding-set=-dac_override); fi
    unset XDG_CACHE_HOME
    mkdir --mode=555 locked
    assert_unchanged "${unprivileged[@]}" env HOME="$PWD/locked"
    assert_empty "$(ls -A locked)"
    assert_unchanged env HOME="$PWD/missing"
    [[ ! -e missing ]]
    assert_unchanged env -u HOME
}

@test "several writers at once" {
    local number writer writers=()
    for number in 1 2 3 4; do
        "$FASTBT" "$CORE" "$PROG" >"report$number" &
        writers+=($!)
    done
    for writer in "${writers[@]}"; do wait "$writer"; done
    for number in 1 2 3 4; do assert_no_diff "$BATS_FILE_TMPDIR/expected" "report$number"; done
    assert_equal "$(cached_files)" "$(index_of "$LIBC")"
    assert_verbose 'index of .*/libc.so.6: loaded'
    assert_unchanged
}

@test "a writer killed in mid-write leaves no index, and its remains are removed later" {
    run -137 strace -o trace -e trace=write -e inject=write:signal=KILL:when=2 \
        "$FASTBT" index "$LIBC"
    local remains
    remains=$(cached_files)
    [[ -s $remains && ! -e $(index_of "$LIBC") ]]
    touch --date=yesterday "$remains"
    assert_unchanged
    assert_equal "$(cached_files)" "$(index_of "$LIBC")"
}

@test "a cut file" {
    local index size length
    assert_unchanged
    index=$(index_of "$LIBC")
    size=$(stat -c %s "$index")
    cp "$index" sound
    for length in 0 7 12 40 100 $((size / 2)) $((size - 1)); do
        echo "cut to $length"
        head -c "$length" sound >"$index"
        assert_unchanged
    done
}

@test "a flipped bit in a complete index" {
    run_fastbt 0 index "$PROG"
    assert_survives_flips "$(index_of "$PROG")" 40
}

@test "a flipped bit in a partial index" {
    assert_unchanged
    assert_survives_flips "$(index_of "$LIBC")" 12
}

@test "a file of another version is ignored and replaced" {
    assert_unchanged
    patch_bytes "$(index_of "$LIBC")" 8 '\xff\xff'
    assert_verbose 'index of .*/libc.so.6: .*another format'
    assert_equal "$output" "$(<"$BATS_FILE_TMPDIR/expected")"
    assert_verbose 'index of .*/libc.so.6: loaded'
}

@test "a file of another user is ignored" {
    ((EUID == 0)) || skip 'only root can give a file away'
    run_fastbt 0 index "$PROG"
    chown 65534 "$(index_of "$PROG")"
    assert_verbose 'index of .*/prog: .*another user'
    assert_unchanged
}

@test "a binary without a build id, rebuilt in place with the same size" {
    build gcc chain.c -O2 -Wl,--build-id=none
    run_fastbt 0 index prog
    assert_matches "$(cached_files)" '/file-[0-9a-f]+\.index$'
    mv prog kept
    build gcc chain.c -O2 -Wl,--build-id=none -Dstore_row=other_row
    cat prog >kept
    mv kept prog
    crash ./prog
    assert_like_no_cache core prog
    assert_contains "$output" other_row
}

@test "a debug package installed after the first run, and removed again" {
    crash_chain -O2
    split_debug prog "$(debug_path package prog)"
    mkdir debug
    assert_like_no_cache --debug-dir debug core prog
    mv package/.build-id debug
    assert_like_no_cache --debug-dir debug core prog
    assert_equal "$(crashed_functions)" "$CHAIN"
    run_fastbt 0 index --debug-dir debug prog
    rm -r debug/.build-id
    assert_like_no_cache --debug-dir debug core prog
    refute_contains "$output" put_cell
}

# extent FILE SECTION: its offset and size.
extent() {
    readelf -SW "$1" | sed 's/.*\] //' | awk -v name="$2" '$1 == name { print "0x" $4, "0x" $5 }'
}

# spoil_checksum SECTION: of prog, where zlib's is the section's last bytes.
spoil_checksum() {
    local offset size
    read -r offset size < <(extent prog "$1")
    flip_bit prog $((offset + size - 1)) 0
}

# compress_lines PADDING: compresses prog, after adding that many bytes to its .debug_line.
compress_lines() {
    objcopy --dump-section .debug_line=lines prog
    truncate --size="+$1" lines
    objcopy --update-section .debug_line=lines prog
    objcopy --compress-debug-sections=zlib prog
}

@test "a small section that fails its checksum is skipped, and nothing is stored" {
    crash_chain -O2
    compress_lines 1000
    cp prog sound
    spoil_checksum .debug_line
    run_fastbt 0 core prog
    assert_matches "$stderr" 'debug_line .* does not match its checksum; skipped'
    refute_contains "$output" chain.c:
    run_fastbt 1 index prog
    [[ ! -e $(index_of prog) ]]
    run_fastbt 0 index sound
    run_fastbt 1 index prog
    assert_contains "$stderr" checksum
    assert_like_no_cache core sound
}

@test "index and inspect read a large section to its checksum" {
    crash_chain -O2
    compress_lines 2M
    spoil_checksum .debug_line
    run_fastbt 1 index prog
    assert_contains "$stderr" 'does not match its checksum'
    run_fastbt 0 inspect prog
    assert_contains "$output" 'does not match its checksum'
}

@test "a large section that was used before it failed its checksum makes the status 3" {
    local name
    name=$(head -c 700000 /dev/zero | tr '\0' x)
    echo "int main(int $name, char **v) { *(volatile int *)0 = 1; }" >long.c
    gcc -g -gz -o prog long.c
    crash ./prog
    run_fastbt 0 core prog
    spoil_checksum .debug_str
    run_fastbt 3 core prog
    assert_contains "$stderr" 'checksum; what was read from it may be wrong'
}

@test "a zstd section's checksum is compared" {
    local offset size
    crash_chain -O2
    objcopy --dump-section .debug_line=lines prog
    size=$(stat -c %s lines)
    # objcopy writes no checksum, so its frame gives way to one of zstd's. The filler makes room.
    head -c 4000 /dev/urandom | base64 >filler
    objcopy --update-section .debug_line=filler prog
    objcopy --compress-debug-sections=zstd prog
    read -r offset _ < <(extent prog .debug_line)
    patch_bytes prog $((offset + 8)) "$(printf '\\x%02x' $((size & 255)) $((size >> 8)))"
    zstd --quiet --check lines
    dd if=lines.zst of=prog bs=1 seek=$((offset + 24)) conv=notrunc status=none
    assert_stack "$CHAIN"
    assert_empty "$stderr"
    flip_bit prog $((offset + 23 + $(stat -c %s lines.zst))) 0
    run_fastbt 0 core prog
    assert_contains "$stderr" 'does not match its checksum'
    refute_contains "$output" chain.c:
}

@test "a partial index of compressed sections ends with its file, and a complete one suits a copy" {
    local copy
    copy=$(debug_path "$PWD/debug" "$LIBC")
    install -D "$(debug_path /usr/lib/debug "$LIBC")" "$copy"
    run_fastbt 0 --debug-dir debug "$CORE" "$PROG"
    run_fastbt 0 --verbose --debug-dir debug "$CORE" "$PROG"
    assert_matches "$stderr" 'index of .*/libc.so.6: loaded'
    cp --preserve "$(debug_path /usr/lib/debug "$LIBC")" "$copy"
    run_fastbt 0 --verbose --debug-dir debug "$CORE" "$PROG"
    assert_matches "$stderr" 'index of .*/libc.so.6: .*made from other files'

    run_fastbt 0 index "$PROG"
    cp "$PROG" twin
    run_fastbt 0 --verbose "$CORE" twin
    assert_matches "$stderr" 'index of .*twin: loaded'
}

@test "a program, debug, dwz, .dwo or .dwp file that is changed in place" {
    crash_chain -O2
    assert_follows prog
    split_debug prog prog.debug
    objcopy --add-gnu-debuglink=prog.debug prog
    assert_follows prog.debug
    cp prog.debug twin.debug
    dwz --multifile common.debug --relative prog.debug twin.debug
    assert_follows common.debug

    crash_chain -O2 -gsplit-dwarf -gdwarf-4
    assert_follows ./*.dwo
    llvm-dwp -o prog.dwp ./*.dwo
    rm ./*.dwo
    assert_follows prog.dwp
}

@test "a copy is read once, and another program with the build id is not taken for one" {
    crash_chain -O2
    run_fastbt 0 index prog
    cp prog twin
    run_fastbt 0 --verbose core twin
    assert_contains "$stderr" 'twin for their digest'
    run_fastbt 0 --verbose core twin
    assert_matches "$stderr" 'index of .*twin: loaded'
    refute_contains "$stderr" digest
    objcopy --compress-debug-sections=zlib prog small
    run_fastbt 0 --verbose core small
    assert_matches "$stderr" 'index of .*small: loaded'
    rename_in_place twin put_cell put_bell
    assert_like_no_cache core twin
    assert_contains "$output" put_bell
}

@test "the arrays of symbols serve only the symbols that they were made from" {
    crash_chain -O2
    objcopy --add-symbol first_mark=.text:0,global prog
    run_fastbt 0 index prog
    rename_in_place prog first_mark other_mark
    assert_like_no_cache -batch -ex 'print &other_mark' prog core
    assert_contains "$output" "\$1 = "
}

@test "an index of split DWARF serves a copy, but not once a .dwo is gone" {
    crash_chain -O2 -gsplit-dwarf
    run_fastbt 0 index prog
    mkdir copy
    cp prog ./*.dwo copy
    rm ./*.dwo
    run_fastbt 0 --verbose core copy/prog
    assert_matches "$stderr" 'index of .*copy/prog: loaded'
    assert_like_no_cache core prog
    refute_contains "$output" 'put_cell ('
}

@test "the folder is listed once, however many files are indexed" {
    local number
    for number in 1 2 3 4; do gcc -g -o "prog$number" -Wl,--build-id=0x0$number "$PROGRAMS/chain.c"; done
    # LeakSanitizer does not work under ptrace.
    ASAN_OPTIONS=detect_leaks=0 strace -o trace -e trace=openat "$FASTBT" index prog?
    assert_equal "$(grep -c '/fastbt", .*O_DIRECTORY' trace)" 1
    assert_equal "$(cached_files | wc -l)" 8
}

@test "nothing is stored while a .dwo is missing, or if the index exceeds --cache-size" {
    gcc -g -gsplit-dwarf -c "$PROGRAMS/chain.c"
    gcc -o prog chain.o
    rm chain.dwo
    run_fastbt 1 index prog
    assert_contains "$stderr" 'damaged or incomplete'
    run_fastbt 1 index --cache-size 1 "$LIBC"
    assert_contains "$stderr" "larger than the cache's limit"
    [[ ! -e $(index_of prog) && ! -e $(index_of "$LIBC") ]]
}
