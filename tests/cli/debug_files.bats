#!/usr/bin/env bats
# Where names and lines come from, and files that must not supply them.

load helpers

# Without DWARF nothing tells of the inline frame.
CHAIN_WITHOUT_DWARF='store_row serve main'

# assert_told_unusable FILE: each way to spoil it is named.
assert_told_unusable() {
    local unprivileged=()
    if ((EUID == 0)); then unprivileged=(setpriv '--bounding-set=-dac_override,-dac_read_search'); fi
    chmod 0 "$1"
    run -0 "${unprivileged[@]}" "$FASTBT" --no-cache core prog
    assert_contains "$output" "$1 cannot be used: Permission denied"
    chmod 644 "$1"
    echo 'some text' >"$1"
    run_fastbt 0 --no-cache core prog
    assert_matches "$stderr" "$1 cannot be used: .*ELF"
    : >"$1"
    run_fastbt 0 --no-cache core prog
    assert_contains "$stderr" "$1 cannot be used: the file is empty"
}

@test "debug files by build id, in two --debug-dir directories" {
    crash_sample gcc sample.c -O2
    split_debug prog "$(debug_path first prog)"
    split_debug libsample.so "$(debug_path second libsample.so)"
    assert_like_gdb --debug-dir "$PWD/first" --debug-dir "$PWD/second"
    assert_contains "$(crashed_functions)" "$SAMPLE"
}

@test "--debug-dir is searched before /usr/lib/debug" {
    local libc copy
    libc=$(gcc -print-file-name=libc.so.6)
    copy=$(debug_path "$PWD/debug" "$libc")
    install -D "$(debug_path /usr/lib/debug "$libc")" "$copy"
    crash_chain -O2
    run_fastbt 0 --json --past-main --debug-dir "$PWD/debug" core prog
    assert_json '.modules[] | select(.path | endswith("/libc.so.6")) | .debug_file' "$copy"
}

@test "a debug file by debuglink: beside the file, in .debug and under --debug-dir" {
    local place
    crash_chain -O2
    split_debug prog prog.dbg
    objcopy --add-gnu-debuglink=prog.dbg prog
    mv prog.dbg kept
    for place in . .debug "debug$(pwd -P)"; do
        echo "in $place"
        install -D kept "$place/prog.dbg"
        assert_stack "$CHAIN" --debug-dir "$PWD/debug"
        rm "$place/prog.dbg"
    done
}

@test "a debug file of another build is not used" {
    build gcc recursion.c -O2
    mv prog other
    crash_chain -O2
    strip --strip-debug prog
    split_debug other "$(debug_path debug prog)"
    run_fastbt 0 --debug-dir debug core prog
    assert_equal "$(crashed_functions)" "$CHAIN_WITHOUT_DWARF"
    refute_contains "$output" recursion.c
}

@test "a debug file may be named in place of the executable" {
    crash_chain -O2
    local whole
    whole=$("$FASTBT" core prog)
    split_debug prog elsewhere/symbols
    run_fastbt 0 core elsewhere/symbols
    assert_equal "$output$stderr" "$whole"
    rm prog
    run_fastbt 3 core elsewhere/symbols
    assert_contains "$stderr" "missing: $PWD/prog"
    assert_matches "$output" '^#0 .*put_cell .* at .*chain.c:'
}

@test "a debuglink whose checksum is wrong is not followed" {
    crash_chain -O2 -Wl,--build-id=none
    objcopy --only-keep-debug prog prog.dbg
    objcopy --strip-debug --add-gnu-debuglink=prog.dbg prog
    touch --reference=core prog # or it might be newer than the core
    assert_stack "$CHAIN"

    echo changed >>prog.dbg
    run_fastbt 0 core prog
    assert_equal "$(crashed_functions)" "$CHAIN_WITHOUT_DWARF"
}

@test "DWARF rewritten by dwz" {
    build g++ sample.cc -x c "$PROGRAMS/library.c" -O2
    cp prog original
    dwz prog
    run -1 cmp --silent prog original
    crash ./prog
    assert_like_gdb
}

@test "DWARF that dwz -m moved to a shared file" {
    crash_sample g++ sample.cc -O2
    cp prog twin
    dwz -m "$PWD/common.debug" prog twin
    assert_section prog .gnu_debugaltlink
    assert_like_gdb
}

@test "names from .symtab alone, in C" {
    crash_sample gcc sample.c -O2
    strip --strip-debug prog libsample.so
    assert_like_gdb
    assert_contains "$output" " in deliver () from $PWD/libsample.so"
}

@test "names from .symtab alone, in C++" {
    crash_sample g++ sample.cc -O2
    strip --strip-debug prog libsample.so
    assert_like_gdb
}

@test "names from .dynsym alone" {
    crash_sample gcc sample.c -O2 -rdynamic
    strip prog libsample.so
    assert_like_gdb
    assert_contains "$output" " in relay () from $PWD/libsample.so"
    assert_contains "$output" " in ?? () from $PWD/libsample.so"
}

@test "an executable with another build id names no frame" {
    local crashed_id
    crash_chain -O0 -Wl,--build-id=sha1
    crashed_id=$(build_id prog)
    build gcc chain.c -O0 -Wl,--build-id=md5
    run_fastbt 3 core prog
    assert_contains "$stderr" "$crashed_id"
    assert_contains "$stderr" "$(build_id prog)"
    assert_matches "$output" '^#0  0x[0-9a-f]{16} in \?\? \(\)'
    refute_contains "$output" store_row
    refute_contains "$output" chain.c
}

@test "a library with another build id names no frame, and the others keep their names" {
    local crashed_id
    crash_sample gcc sample.c -O0
    crashed_id=$(build_id libsample.so)
    gcc -shared -Wl,--build-id=md5 -o libsample.so library.o
    run_fastbt 3 --json core prog
    assert_contains "$stderr" "$crashed_id"
    assert_contains "$stderr" "$(build_id libsample.so)"
    assert_contains "$(json '.warnings[]')" "$crashed_id"
    assert_json '.modules[] | select(.path | endswith("/libsample.so")) | .state' mismatched
    assert_json '[.threads[].frames[] | select(.module // "" | endswith("/libsample.so"))
        | .function] | unique' '[null]'
    assert_contains "$(json '[.threads[0].frames[].function] | join(" ")')" 'put_row store'
}

# share_states ENUMERATORS DWZ_OPTION...: prog, whose enum is in the file `common`.
share_states() {
    echo "enum state { $1 }; struct big { long a, b, c, d, e, f, g; enum state s; } big;
        void f(enum state s) { *(volatile int *)0 = s; } int main(void) { f(0); }" >states.c
    gcc -g -o prog states.c
    cp prog twin
    rm -f common
    dwz "${@:2}" -m common prog twin
}

@test "a dwz file of another build, or without an id, is not used" {
    local form
    for form in --dwarf-5 --quiet; do
        share_states 'RUNNING, STOPPED' "$form"
        crash ./prog
        run_fastbt 0 core prog
        assert_contains "$output" s=RUNNING
        mv prog old
        objcopy -R .debug_sup -R .note.gnu.build-id common anonymous
        share_states 'STOPPED, RUNNING' "$form"
        for _ in another anonymous; do
            run_fastbt 0 core old
            assert_contains "$output" 'f (s=<unknown type>)'
            assert_contains "$stderr" 'common does not match'
            assert_contains "$stderr" 'needs common, which was not found'
            cp anonymous common
        done
    done
}

@test "a debug, dwz, .dwo or .dwp file that is there but unusable is named, with the reason" {
    crash_chain -O2
    split_debug prog prog.dbg
    objcopy --add-gnu-debuglink=prog.dbg prog
    assert_told_unusable prog.dbg

    share_states RUNNING
    crash ./prog
    assert_told_unusable common

    gcc -g -gsplit-dwarf -c states.c
    gcc -o prog states.o
    crash ./prog
    assert_told_unusable states.dwo
    cp prog prog.dwp
    assert_told_unusable prog.dwp
}
