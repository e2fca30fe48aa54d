#!/usr/bin/env bats
# What a core comes wrapped in: formats that are read, and formats that are named.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    crash_sample gcc sample.c -O2
    "$FASTBT" slim --no-cache core prog -o small
    CORE=$PWD/small PROG=$PWD/prog PLAIN=$("$FASTBT" --no-cache small prog)
    export CORE PROG PLAIN
}

assert_read() {
    run_fastbt 0 "$1" "$PROG"
    assert_equal "$output$stderr" "$PLAIN"
    run_fastbt 0 - "$PROG" < <(cat "$1")
    assert_equal "$output$stderr" "$PLAIN"
}

# assert_named FILE TEXT
assert_named() {
    run_fastbt 1 "$1"
    assert_contains "$stderr" "$2"
    run_fastbt 1 - < <(cat "$1")
    assert_contains "$stderr" "$2"
}

# apport_report COMPRESSOR: each line is padded on its own, as apport does it.
apport_report() {
    printf 'ProblemType: Crash\nProcMaps:\n CoreDump: base64\nAttachment: base64\n H4sI\n'
    echo 'CoreDump: base64'
    "$1" <"$CORE" | split --bytes=1000 --filter="printf ' '; base64 -w0; echo"
    echo 'Package: prog 1.0'
}

@test "apport's reports, with gzip or zstd, and with CRLF" {
    apport_report gzip >gzip.crash
    assert_read gzip.crash
    apport_report zstd >zstd.crash
    assert_read zstd.crash
    sed 's/$/\r/' gzip.crash >windows.crash && assert_read windows.crash
}

@test "an apport report that is cut or corrupt says so" {
    # Only the end of the last page is lost, which no frame needs.
    gzip_but_the_end() { gzip | head -c -12; }
    apport_report gzip_but_the_end | head -n -1 >short
    run -0 "$FASTBT" short "$PROG"
    assert_contains "$output" 'is cut short'
    { apport_report gzip | head -n -2; echo ' !!!!'; } >corrupt
    run -3 "$FASTBT" corrupt "$PROG"
    assert_contains "$output" 'is corrupt'
}

@test "triage of apport's folder passes over its marks, and names reports without a core" {
    mkdir crash
    apport_report gzip >crash/a.0.crash
    apport_report zstd >crash/b.0.crash
    touch crash/.lock crash/a.0.upload
    echo 0123-4567 >crash/a.0.uploaded
    run_fastbt 0 triage --json crash
    assert_json '[.groups[].count]' '[2]'
    printf 'ProblemType: Crash\nTraceback:\n {"a": 1}\n' >crash/script.0.crash
    run_fastbt 3 triage --json crash
    assert_json '[.groups[].count, .unreadable[].path]' '[2,"crash/script.0.crash"]'
    assert_contains "$stderr" 'an apport report with no CoreDump'
}

@test "every compressor, in two frames with zeros between and after them" {
    local compressor
    for compressor in zstd lz4 'lz4 -l' 'xz -0' gzip bzip2; do
        $compressor <"$CORE" >packed
        assert_read packed
        {
            head -c 5001 "$CORE" | $compressor
            head -c 8 /dev/zero
            tail -c +5002 "$CORE" | $compressor
            head -c 200003 /dev/zero
        } >padded
        assert_read padded
    done
}

@test "bzip2 and lz4 -l say when they are cut, and give what came before" {
    local compressor
    for compressor in 'lz4 -l' bzip2; do
        $compressor <"$CORE" | head -c -5 >short
        run -0 "$FASTBT" short "$PROG"
        assert_contains "$output" 'is cut short'
        assert_contains "$output" "$(grep -m1 '^#0' <<<"$PLAIN")"
    done
}

@test "archives and nested compression are named, with a command" {
    cp "$CORE" core
    tar -cf a core
    assert_named a "a tar archive; unpack it with 'tar -xf FILE'"
    tar -czf b core
    assert_named b "inside gzip; unpack it with 'gzip -dc <FILE | tar -xf -'"
    python3 -m zipfile -c c core
    assert_named c "a zip archive; unpack it with 'unzip FILE'"
    printf '7z\xbc\xaf\x27\x1c\0\4' >d
    assert_named d "a 7z archive; unpack it with '7z x FILE'"
    zstd <core | gzip >e
    assert_named e "zstd inside gzip; read it with 'gzip -dc <FILE |"
    gzip -dc <e >f && assert_read f
}

@test "other tools' files are named, as a core and as a program" {
    printf 'Streams: []\n' | cat <(echo '--- !minidump') - | yaml2obj-19 -o minidump
    assert_named minidump "a minidump; read it with 'lldb --core FILE'"
    gzip <minidump >packed
    assert_named packed 'a minidump inside gzip'
    echo 'int f;' | clang --target=arm64-apple-macos -x c -c -o apple -
    assert_refused apple 'a mach-o program' addr2line -e apple 0
    ar rc library apple
    assert_refused library "an ar archive; unpack it with 'ar x file'" inspect library
    printf 'PERFILE2\x68\0\0\0\0\0\0\0' >samples
    assert_named samples "perf's data; read it with 'perf report -i FILE'"
    printf 'KDUMP   \6\0\0\0' >kernel
    assert_named kernel "a kernel's dump; read it with 'crash VMLINUX FILE'"
}

@test "a kernel's dump in ELF is not taken for a process's" {
    local notes
    notes=$(readelf --wide --segments "$CORE" | awk '$1 == "NOTE" { print $2 }')
    cp "$CORE" vmcore
    patch_bytes vmcore $((notes)) '\x0b'
    patch_bytes vmcore $((notes + 12)) 'VMCOREINFO\0'
    assert_named vmcore "a kernel's dump"
}

@test "a log is not a core, even if it starts like an archive" {
    echo '070701 12:00:00 mysqld got signal 11' >log
    assert_named log "not a core dump, but text; read a log with 'fastbt symbolize FILE'"
    gzip log
    assert_named log.gz "read a log with 'gzip -dc <FILE | fastbt symbolize'"
}

@test "what is given as a log and is none is named, and text is never taken for it" {
    assert_refused "$CORE" "a core dump, not a log; read it with 'fastbt file'" symbolize "$CORE"
    assert_refused "$PROG" 'a program, not a log' symbolize "$PROG"
    apport_report gzip >crash
    assert_refused crash 'an apport report' symbolize crash
    printf '%s\n' '070701 12:00:00 mysqld got signal 11' >log
    gzip --keep log
    assert_refused log.gz "read a log with 'gzip -dc <file . fastbt symbolize'" symbolize log.gz
    iconv -t UTF-16 log >wide
    assert_refused wide 'text in utf-16' symbolize wide
    run_fastbt 1 symbolize log
    assert_equal "$output" "$(<log)"
}
