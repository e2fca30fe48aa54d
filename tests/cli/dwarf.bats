#!/usr/bin/env bats
# Forms of DWARF, and the tables that lead to its units.
# Most excuses: 20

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

@test "type units of DWARF 4 and 5 in one program" {
    echo 'struct New { int a, b; }; int old(int); int main() { New n{1, 2}; return old(n.a); }' >new.cc
    echo 'struct Old { int c; }; int old(int n) { Old o{n}; return *(volatile int *)0 = o.c; }' >old.cc
    g++ -gdwarf-4 -fdebug-types-section -c old.cc
    g++ -gdwarf-5 -fdebug-types-section -o prog new.cc old.o
    crash ./prog
    run_fastbt 0 --full core prog
    assert_contains "$output" 'o = {c = 1}'
    assert_contains "$output" 'n = {a = 1, b = 2}'
}

@test "each of clang's ways to write an address gives the same frames and values" {
    local split mode frames expected
    for split in -g -gsplit-dwarf; do
        for mode in Disabled Ranges Expressions Form; do
            echo "with $split $mode"
            crash_sample clang-19 sample.c -O2 $split -mllvm -minimize-addr-in-v5=$mode
            run_fastbt 0 --no-cache core prog
            frames=$(sed -En 's/0x[0-9a-f]+//g; /^#/p' <<<"$output")
            assert_equal "$frames" "${expected:=$frames}"
        done
    done
}

@test "a row of line 0 gives no line" {
    cat >merged.c <<'END'
#include <stdlib.h>
volatile int low, high;
int main(int count, char **words) {
    if (count < low) abort();
    if (count > high) abort();
    return 0;
}
END
    clang -g -O2 -o prog merged.c
    crash ./prog
    run_fastbt 0 core prog
    assert_matches "$output" '^#.* in main \(.*\)$'
    assert_like_gdb
}

@test "a function without rows does not get the line of the one before it" {
    local flag
    cat >outlined.c <<'END'
#define FILL(name, n) __attribute__((noinline)) int name(volatile int *t) \
    { t[1] = 11; t[2] = 12; t[3] = 13; t[4] = 14; t[5] = 15; t[6] = 16; return n; }
FILL(one, 1) FILL(two, 2) FILL(three, 3)
int *volatile table;
int main(void) { return two(table) + 1; }
END
    for flag in -g -gline-tables-only; do
        clang-19 $flag -Oz -mno-red-zone -mllvm -enable-machine-outliner=always -o prog outlined.c
        crash ./prog
        run_fastbt 0 core prog
        assert_matches "$output" '^#0 .* OUTLINED_FUNCTION_0 \(\)$'
        assert_matches "$output" '^#1 .* two .* at outlined.c:3$'
    done
}

@test "a function of so many inlined calls that its record has directories" {
    {
        echo 'void big(int); static volatile int depth;'
        seq 300 | sed 's/.*/static inline __attribute__((always_inline)) void in&(int n) { big(n); depth++; }/'
        echo 'void big(int n) { switch (depth += 23) {'
        seq 300 | sed 's/.*/case &: in&(&); depth--; break;/'
        echo '} *(volatile int *)0 = n; } int main(void) { big(0); }'
    } >big.c
    gcc -g -O1 -o prog big.c
    crash ./prog
    assert_like_gdb
    assert_matches "$output" ' in299 \(n=299\) at big.c:300$'
}

@test "blocks nested to the limit fit in a small stack" {
    {
        echo 'int main(void) {'
        seq 390 | sed 's/.*/{ volatile int v& = &;/'
        echo '*(volatile int *)0 = 1;'
        printf '}%.0s' {0..390}
    } >deep.c
    gcc -g -o prog deep.c
    crash ./prog
    output=$(ulimit -s 256 && "$FASTBT" --no-cache --full core prog)
    assert_contains "$output" 'v390 = 390'
}
