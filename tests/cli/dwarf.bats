#!/usr/bin/env bats
# Forms of DWARF, and the tables that lead to its units.

load helpers

@test "DWARF 2" {
    crash_sample gcc sample.c -O2 -gdwarf-2
    assert_like_gdb
}

@test "DWARF 3" {
    crash_sample gcc sample.c -O2 -gdwarf-3
    assert_like_gdb
}

@test "DWARF 4 from gcc" {
    crash_sample g++ sample.cc -O2 -gdwarf-4
    assert_like_gdb
}

@test "DWARF 4 from clang" {
    crash_sample clang++ sample.cc -O2 -gdwarf-4
    assert_like_gdb
}

@test "64-bit DWARF 5 from gcc" {
    crash_sample gcc sample.c -O2 -gdwarf-5 -gdwarf64
    assert_like_gdb
}

@test "64-bit DWARF 4 from clang" {
    crash_sample clang sample.c -O2 -gdwarf-4 -gdwarf64
    assert_like_gdb
}

@test "compressed sections give the same report as plain ones" {
    local format plain
    crash_sample gcc sample.c -O2
    run_fastbt 0 core prog
    plain=$output
    mv prog plain
    for format in zlib zstd; do
        objcopy --compress-debug-sections=$format plain prog
        assert_contains "$(readelf --section-details prog)" "${format^^}"
        run_fastbt 0 --verbose core prog
        assert_equal "$output" "$plain"
        assert_matches "$stderr" '^fastbt: inflated [0-9]+ bytes of \.debug_info in .*prog$'
    done
}

@test "a .gdb_index from each linker that writes one" {
    local linker
    for linker in gold lld mold; do
        echo "linked by $linker"
        crash_chain -O2 -ggnu-pubnames -fuse-ld=$linker -Wl,--gdb-index
        assert_section prog .gdb_index
        assert_stack "$CHAIN"
    done
}

@test "a .gdb_index from gdb" {
    crash_chain -O2
    gdb-add-index prog
    objcopy --remove-section=.debug_aranges prog
    assert_section prog .gdb_index
    assert_stack "$CHAIN"
}

@test "a .gdb_index that describes another program is not believed" {
    build gcc sample.c "$PROGRAMS/library.c" -O2
    gdb -nx -batch -ex 'save gdb-index .' prog
    build gcc discarded.c "$PROGRAMS/chain.c" -O2
    objcopy --add-section .gdb_index=prog.gdb-index prog
    crash ./prog
    assert_stack "$CHAIN"
}

@test "a unit that .debug_aranges leaves out is found" {
    gcc -g -O2 -c "$PROGRAMS/discarded.c"
    build clang chain.c discarded.o -O2
    assert_section prog .debug_aranges
    crash ./prog
    assert_stack "$CHAIN"
}

@test "where gdb's row is in another function, the line that covers the address is given" {
    local line
    line=$(grep -n 'the call$' "$PROGRAMS/foreign_row.cc" | cut -d: -f1)
    build g++ foreign_row.cc -O2
    crash ./prog
    assert_like_gdb
    assert_matches "$output" " main .*/foreign_row\.cc:$line$"
}
