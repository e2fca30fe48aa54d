#!/usr/bin/env bats
# Which files a process had loaded, however it loaded them and whatever the core leaves out.

load plugins

@test "the core alone, also once it has moved with the files" {
    crash_host
    assert_chain "$ONCE" core
    mkdir moved && mv core prog plugin.so moved
    assert_chain "$ONCE" moved/core
}

@test "files deleted while in use are listed with their build ids, and found once reinstalled" {
    build_host
    mkdir kept && cp prog plugin.so kept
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
    mkdir old && mv prog old/renamed && mv plugin.so old/plugin.so.1.0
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
        build gcc host.c -O1 $flag && build_plugin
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
    echo '#!./prog open:./plugin.so' >script && chmod +x script
    crash ./script
    assert_chain "$ONCE" core
    assert_chain "$ONCE" core script
    reshape_core drop-file-note
    assert_chain "$ONCE" core prog
}

@test "a plugin by a relative path, read from where that path is another file" {
    build_host
    crash ./prog open:./plugin.so
    mkdir elsewhere && cd elsewhere && build_plugin -O0
    assert_chain "$ONCE" ../core
}

@test "a plugin loaded twice: as two copies, and in two namespaces" {
    local second filter linker
    for linker in bfd lld; do
        build_host -fuse-ld=$linker && cp plugin.so copy.so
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
    mkdir kept && mv plugin.so kept
    crash ./prog memfd:kept/plugin.so
    assert_chain "$ONCE" core --lib-dir kept
    install -D kept/plugin.so "$(debug_path debug kept/plugin.so)"
    assert_chain "$ONCE" core --debug-dir debug
    run --separate-stderr "$FASTBT" core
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
        rm -r plugin.so && $make plugin.so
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
    run --separate-stderr "$FASTBT" core
    assert_equal "$(crashed_functions)" "${ONCE/plugin_step/??}"
    assert_contains "$stderr" .gnu_debugdata
}
