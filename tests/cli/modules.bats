#!/usr/bin/env bats
# Which files a process had loaded, however it loaded them and whatever the core leaves out.

load plugins

@test "the core alone, also once it has moved with the files" {
    crash_host
    assert_chain "$ONCE" core
    mkdir moved
    mv core prog plugin.so moved
    assert_chain "$ONCE" moved/core
}

@test "files deleted while in use are listed with their build ids, and found once reinstalled" {
    build_host
    mkdir kept
    cp prog plugin.so kept
    crash ./prog open:./plugin.so delete:prog delete:plugin.so
    run_fastbt 3 core
    assert_contains "$stderr" "missing: $(pwd -P)/prog (build id $(build_id kept/prog))"
    assert_contains "$stderr" '--sysroot DIR'
    refute_contains "$stderr" libc.so
    assert_chain "$ONCE" core kept/prog

    cp kept/prog .
    run_fastbt 3 core
    assert_contains "$stderr" "missing: $(pwd -P)/plugin.so (build id $(build_id kept/plugin.so))"
    cp kept/plugin.so .
    assert_chain "$ONCE" core
}

@test "replaced files are passed over for the old ones" {
    crash_host
    mkdir old
    mv prog old/renamed
    mv plugin.so old/plugin.so.1.0
    build_host -O0
    run_fastbt 3 core
    refute_contains "$output" visit
    assert_chain "$ONCE" core old/renamed --lib-dir old
    assert_chain "$ONCE" core --lib-dir old
}

@test "without a build id, a replaced library is known by its segments" {
    crash_host -Wl,--build-id=none
    assert_chain "$ONCE" core
    build_plugin -O0 -Wl,--build-id=none
    assert_state plugin.so mismatched core
}

@test "started through ld.so" {
    local loader flag filter
    for flag in -pie -no-pie; do
        build gcc host.c -O1 $flag
        build_plugin
        loader=$(readelf --segments prog | sed -n 's/.*interpreter: \(.*\)]/\1/p')
        for filter in filter:0x33 "$NO_HEADERS"; do
            echo "$flag $filter"
            crash "$loader" ./prog open:./plugin.so "$filter"
            assert_chain "$ONCE" core
            assert_chain "$ONCE" core prog
            assert_chain "$ONCE" core "$loader"
            reshape_core drop-file-note
            assert_chain "$ONCE" core prog
        done
    done
}

@test "started through a #! line" {
    build_host
    echo '#!./prog open:./plugin.so' >script
    chmod +x script
    crash ./script
    assert_chain "$ONCE" core
    assert_chain "$ONCE" core script
    reshape_core drop-file-note
    assert_chain "$ONCE" core prog
}

@test "a plugin by a relative path, read from where that path is another file" {
    build_host
    crash ./prog open:./plugin.so
    mkdir elsewhere
    cd elsewhere
    build_plugin -O0
    assert_chain "$ONCE" ../core
}

@test "a plugin loaded twice: as two copies, and in two namespaces" {
    local second filter linker
    for linker in bfd lld; do
        build_host -fuse-ld=$linker
        cp plugin.so copy.so
        for second in open:./copy.so namespace:./plugin.so; do
            for filter in filter:0x33 "$NO_HEADERS"; do
                echo "$linker $second $filter"
                crash ./prog open:./plugin.so $second "$filter"
                assert_chain "$TWICE" core
                reshape_core drop-file-note
                assert_chain "$TWICE" core prog
            done
        done
    done
}

@test "a plugin from a memfd is found by its build id" {
    build_host
    mkdir kept
    mv plugin.so kept
    crash ./prog memfd:kept/plugin.so
    assert_chain "$ONCE" core --lib-dir kept
    install -D kept/plugin.so "$(debug_path debug kept/plugin.so)"
    assert_chain "$ONCE" core --debug-dir debug
    run_fastbt 3 core
    assert_contains "$stderr" "/memfd:unpacked (build id $(build_id kept/plugin.so))"
}

@test "files that are also mapped as data" {
    local flag filter
    for flag in -fuse-ld={bfd,gold,lld} -Wl,-z,max-page-size=0x200000,-z,noseparate-code; do
        build_host "$flag"
        for filter in filter:0x33 filter:0x37 "$NO_HEADERS"; do
            echo "$flag $filter"
            crash ./prog data:plugin.so open:./plugin.so data:plugin.so data:prog "$filter"
            assert_chain "$ONCE" core
            assert_state plugin.so "$([[ $filter == "$NO_HEADERS" ]] && echo un)verified" core
        done
    done
}

@test "code that was moved to anonymous memory" {
    local flag filter
    for flag in -fuse-ld={bfd,gold,lld}; do
        build_host "$flag"
        for filter in filter:0x33 "$NO_HEADERS"; do
            echo "$flag $filter"
            crash ./prog open:./plugin.so anonymous: anonymous:./plugin.so "$filter"
            assert_chain "$ONCE" core
            assert_chain "$ONCE" core prog
        done
    done
}

@test "a build id past the first page leaves the file unverified" {
    needs_kernel_cores
    echo 'SECTIONS { .note.gnu.build-id : { *(.note.gnu.build-id) } } INSERT AFTER .rodata' >late.ld
    crash_host -Wl,-T,late.ld
    assert_chain "$ONCE" core
    assert_state prog unverified core
    assert_state plugin.so unverified core
}

@test "without header pages files are unverified, unless the core contradicts them" {
    needs_kernel_cores
    build_host
    crash ./prog open:./plugin.so "$NO_HEADERS"
    assert_chain "$ONCE" core
    assert_state prog unverified core prog
    assert_state plugin.so unverified core

    gcc -shared -fPIC -o plugin.so "$PROGRAMS/library.c"
    assert_state plugin.so mismatched core
    build gcc chain.c
    assert_state prog mismatched core
    assert_state prog mismatched core prog
}

@test "no NT_FILE, no link map, or neither" {
    crash_host
    reshape_core drop-file-note
    assert_chain "$ONCE" core

    crash ./prog open:./plugin.so unlinked:
    assert_chain "$ONCE" core
    reshape_core drop-file-note
    assert_chain "$ONCE" core prog --lib-dir .
}

@test "program headers sorted by size" {
    crash_host
    reshape_core sort-by-size
    assert_chain "$ONCE" core
    reshape_core drop-file-note
    assert_chain "$ONCE" core
}

@test "a FIFO, a device or a folder at a module's path is a missing file" {
    local make
    crash_host
    for make in mkfifo 'ln -s /dev/zero' mkdir; do
        rm -r plugin.so
        $make plugin.so
        run -3 --separate-stderr timeout 60 "$FASTBT" core --lib-dir .
        assert_contains "$stderr" "missing: $(pwd -P)/plugin.so"
    done
}

@test "names from MiniDebugInfo and .dynsym together" {
    crash_host
    objcopy --only-keep-debug plugin.so mini
    objcopy --strip-all --keep-symbol=plugin_step mini
    xz mini
    strip plugin.so
    assert_chain "${ONCE/plugin_step/??}" core
    objcopy --add-section .gnu_debugdata=mini.xz plugin.so
    assert_chain "$ONCE" core

    truncate --size=-40 mini.xz
    objcopy --update-section .gnu_debugdata=mini.xz plugin.so
    run_fastbt 0 core
    assert_equal "$(crashed_functions)" "${ONCE/plugin_step/??}"
    assert_contains "$stderr" .gnu_debugdata
}

@test "an unverified file that is newer than the core is in doubt, unless the core has its code" {
    needs_kernel_cores
    local file
    crash_host -Wl,--build-id=none
    for file in prog plugin.so; do
        touch --date='1 minute' $file
        run_fastbt 3 core
        assert_contains "$stderr" "/$file is newer than the core"
        assert_equal "$(crashed_functions)" "$ONCE"
        touch --reference=core $file
    done
    crash ./prog open:./plugin.so filter:0x37
    touch --date='1 minute' prog plugin.so
    assert_chain "$ONCE" core

    crash_host
    touch --date='1 minute' prog plugin.so
    assert_chain "$ONCE" core
}

@test "an unverified file whose first page is not the core's is in doubt, however old" {
    build_host -Wl,--build-id=none,-rpath,/one
    crash ./prog open:./plugin.so
    build_plugin -Wl,--build-id=none,-rpath,/two
    touch --reference=core plugin.so
    run_fastbt 3 core
    assert_contains "$stderr" 'plugin.so differs from the pages of it that the core holds'
}

@test "a file that is there but cannot be used is named with the reason" {
    crash_host
    mkdir kept
    cp prog plugin.so kept
    seq 100 >plugin.so
    run_fastbt 3 core
    assert_matches "$stderr" '/plugin.so cannot be used: .*ELF'
    refute_contains "$stderr" missing
    assert_state plugin.so unreadable core
    assert_chain "$ONCE" core --lib-dir kept

    : >prog
    run_fastbt 3 core
    assert_contains "$stderr" '/prog cannot be used: the file is empty'
    run_fastbt 0 core "$(pwd -P)/prog" --lib-dir kept
    assert_contains "$stderr" '/prog cannot be used: the file is empty'
}

@test "a named executable that is not used is said so" {
    crash_host
    install -D prog "$(debug_path debug prog)"
    mv prog right
    build gcc chain.c
    mv prog other
    mv right prog
    run_fastbt 3 core other
    assert_contains "$stderr" 'other does not match the core, and was not used'
    assert_state prog mismatched core other
    run_fastbt 0 core other --debug-dir debug
    assert_contains "$stderr" 'other does not match the core, and was not used'

    # Like a packed program, this one has neither a dynamic linker nor a build id.
    crash_chain -static -Wl,--build-id=none
    run_fastbt 0 core other
    assert_matches "$stderr" 'other .*was not used'
}

@test "a prelinked dynamic linker, whose AT_BASE is 0" {
    local flag
    for flag in -pie -no-pie; do
        build gcc host.c -O1 $flag -Wl,--build-id=none
        build_plugin
        crash ./prog open:./plugin.so "$NO_HEADERS"
        python3 - <<'END'
import struct
core = bytearray(open("core", "rb").read())
at = core.index(struct.pack("<I", 6) + b"CORE\0\0\0\0") + 12  # NT_AUXV
while struct.unpack_from("<Q", core, at)[0] != 7:
    at += 16
core[at + 8:at + 16] = bytes(8)
open("core", "wb").write(core)
END
        mv prog moved
        assert_chain "$ONCE" core moved
    done
}

@test "a library that was mapped from inside an archive" {
    needs_kernel_cores
    echo 'int packed(int *cell) { return *cell; }' >packed.c
    gcc -g -shared -fPIC -nostdlib -o packed.so packed.c
    { head -c 65536 /dev/zero; cat packed.so; seq 1000; } >archive
    cat >load.c <<'END'
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>
int main(void)
{
    struct { ElfW(Ehdr) head; ElfW(Phdr) table[16]; } elf;
    int file = open("archive", O_RDONLY), page = getpagesize();
    pread(file, &elf, sizeof elf, 65536);
    char *base = mmap(0, 1 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (ElfW(Phdr) *p = elf.table; p->p_type == PT_LOAD; p++)
        mmap(base + (p->p_vaddr & -page), p->p_filesz + p->p_vaddr % page,
             PROT_READ | (p->p_flags & PF_X ? PROT_EXEC : 0), MAP_PRIVATE | MAP_FIXED, file,
             65536 + (p->p_offset & -page));
    return ((int (*)(int *))(base + PACKED))(0);
}
END
    gcc -g -o prog load.c -DPACKED="0x$(nm packed.so | sed -n 's/ T packed$//p')"
    rm packed.so
    crash ./prog
    assert_chain 'packed main' core
    mkdir moved
    mv archive moved
    assert_chain 'packed main' core --lib-dir moved
}

@test "a file mapped tens of thousands of times as data is no module" {
    needs_kernel_cores
    cat >many.c <<'END'
#include <fcntl.h>
#include <sys/mman.h>
int main(void)
{
    for (int i = 0, file = open("many.c", O_RDONLY); i < 20000; i++)
        mmap(0, 1, PROT_READ, MAP_PRIVATE, file, 0);
    return *(volatile int *)0;
}
END
    gcc -g -o prog many.c
    crash ./prog
    run_fastbt 0 --json core prog
    assert_json '[.modules[].path | select(endswith("many.c"))]' '[]'
}

@test "a moved folder that holds the program has its library, even without a build id" {
    mkdir -p app/lib elsewhere
    (cd app/lib && build_sample gcc sample.c -O2 -Wl,--build-id=none && mv prog ..)
    crash app/prog
    mv app elsewhere
    run_fastbt 0 core elsewhere/app/prog
    assert_contains "$(crashed_functions)" "$SAMPLE"
    mv elsewhere/app elsewhere/other
    run_fastbt 3 core elsewhere/other/prog
    assert_contains "$stderr" 'missing: '
}

@test "a file that is given as a folder gets a warning" {
    crash_chain
    run_fastbt 0 --debug-dir prog core prog
    assert_contains "$stderr" '--debug-dir prog: Not a directory'
}
