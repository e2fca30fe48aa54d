#!/usr/bin/env bats
# Kinds of core and of executable.
# Most excuses: 4

load helpers

@test "a core from gcore" {
    FORCE_GCORE=1 crash_sample gcc sample.c -O2
    assert_section core note0
    assert_like_gdb
}

@test "a core from gcore, when the first thread is not the one that crashed" {
    build_sample gcc threads.c -O2
    FORCE_GCORE=1 crash ./prog 2
    assert_like_gdb
    assert_contains "$(crashed_functions)" 'culprit start_thread'
}

@test "a non-PIE executable" {
    build gcc sample.c "$PROGRAMS/library.c" -O2 -fno-pie -no-pie
    crash ./prog
    assert_like_gdb
}

@test "a static executable" {
    build gcc sample.c "$PROGRAMS/library.c" -O2 -static
    crash ./prog
    assert_like_gdb
}

@test "a static PIE" {
    crash_chain -O2 -static-pie
    assert_stack "$CHAIN"
}

@test "link-time optimisation by gcc" {
    build g++ sample.cc -x c "$PROGRAMS/library.c" -O2 -flto
    crash ./prog
    assert_like_gdb
}

@test "link-time optimisation by clang" {
    build clang sample.c "$PROGRAMS/library.c" -O2 -flto -fuse-ld=lld
    crash ./prog
    assert_like_gdb
}

@test "a fault inside the vdso" {
    build gcc vdso.c -O2
    crash ./prog
    assert_like_gdb
    assert_matches "$(crashed_functions)" '^[^ ]+ .*clock_gettime read_clock main$'
}

@test "code that the linker discarded names no frame and gives no line" {
    local linker version line
    line=$(grep -n FAULT "$PROGRAMS/chain.c" | cut -d: -f1)
    for linker in bfd gold lld mold; do
        for version in 4 5; do
            echo "linked by $linker, DWARF $version"
            build gcc discarded.c "$PROGRAMS/chain.c" -O2 -gdwarf-$version -fuse-ld=$linker \
                -ffunction-sections -Wl,--gc-sections
            crash ./prog
            assert_stack "$CHAIN"
            assert_matches "$output" "put_cell .*/chain\.c:$line$"
            refute_contains "$output" discarded
        done
    done
}

@test "paths with spaces and accents" {
    mkdir 'répertoire à espaces'
    cd 'répertoire à espaces'
    cp -r "$PROGRAMS" 'sources éparses'
    PROGRAMS='sources éparses' build_sample gcc sample.c -O2
    strip --strip-debug libsample.so
    crash "$PWD/prog"
    assert_like_gdb
    assert_contains "$output" ' at sources éparses/sample.c:'
    assert_contains "$output" " from $PWD/libsample.so"

    mv core 'vidé un'
    run_fastbt 0 --json "$PWD/vidé un"
    assert_json .process.executable "$(pwd -P)/prog"
}

@test "no cap on frames" {
    build gcc recursion.c -O0
    crash ./prog 100000
    "$FASTBT" core prog >report
    assert_equal "$(grep -Ec '^#.* p[io]ng \(' report)" 100000
    assert_matches "$(grep '^#' report | tail -1)" '^#100000 0x[0-9a-f]{16} in main \('
}

@test "no cap on threads" {
    build_sample gcc threads.c -O2
    crash ./prog 300
    "$FASTBT" core prog >report
    assert_equal "$(grep '^Thread ' report | cut -d ' ' -f 2)" "$(seq 302 -1 1)"
    assert_equal "$(grep -c '^#.* idler (' report)" 300
}

# stamp_core ATTRIBUTE VALUE: as systemd-coredump does.
stamp_core() {
    python3 -c 'import os, sys; os.setxattr("core", "user.coredump." + sys.argv[1], sys.argv[2].encode())' "$@"
}

crash_with_data_file() {
    kernel_writes_cores_here || skip 'gcore does not say which mappings are read-only'
    echo -n 'mapped text' >data
    cat >mapped.c <<'END'
#include <fcntl.h>
#include <sys/mman.h>
int show(const char *text) { return *(volatile int *)0 + *text; }
int main(void) { return show(mmap(0, 4096, PROT_READ, MAP_PRIVATE, open("data", O_RDONLY), 0)); }
END
    gcc -g -o prog mapped.c
    crash ./prog
}

@test "a string in a mapped data file is shown only if the file is proved unchanged" {
    crash_with_data_file
    local changed stamp
    changed=$(stat --format=%Z data)
    touch --date='1 minute' core
    run_fastbt 0 core prog
    assert_contains "$output" '<error: Cannot access memory'
    for stamp in $((changed + 1)){,000000}; do
        stamp_core timestamp "$stamp"
        run_fastbt 0 core prog
        assert_contains "$output" '"mapped text"'
    done
    stamp_core timestamp "${changed}000000"
    run_fastbt 0 core prog
    assert_contains "$output" '<error: Cannot access memory'
}

@test "a mapped data file comes from the root, and not from a machine that the process was not on" {
    crash_with_data_file
    stamp_core timestamp "$(date --date='1 minute' +%s)000000"
    mkdir -p "root$(pwd -P)"
    cp prog "root$(pwd -P)"
    run_fastbt 0 core "root$(pwd -P)/prog"
    assert_contains "$output" '<error: Cannot access memory'
    stamp_core hostname "not-$(uname -n)"
    run_fastbt 0 core prog
    assert_contains "$output" '<error: Cannot access memory'
    echo -n 'in the root' >"root$(pwd -P)/data"
    run_fastbt 0 core "root$(pwd -P)/prog"
    assert_contains "$output" '"in the root"'
    run_fastbt 0 core --sysroot root
    assert_contains "$output" '"in the root"'
}
