#!/usr/bin/env bats
# Entering a compressed .debug_info in the middle.

load helpers

# ballast COUNT: prints the source of so many units of one length, each with a 300 KB constant.
ballast() {
    python3 - "$1" <<'END'
import random, sys
count, size = int(sys.argv[1]), 300000
with open(f"noise{count}", "wb") as noise:
    noise.write(random.Random(count).randbytes(count * size).translate(bytes(range(128)) * 2))
print(""".section .note.GNU-stack
.section .debug_abbrev
abbrev: .byte 1, 0x11, 0, 0x11, 1, 0x12, 0xb, 0x1c, 4, 0, 0, 0 # low_pc, high_pc, const_value""")
for n in range(count):
    print(f""".text
code{n}: ret
.section .debug_info
unit{n}: .long {size + 22}; .short 5; .byte 1, 8; .long abbrev
.byte 1; .quad code{n}; .byte 1; .long {size}; .incbin "noise{count}", {n * size}, {size}
.section .debug_aranges
.long 44; .short 2; .long unit{n}; .byte 8, 0, 0, 0, 0, 0; .quad code{n}, 1, 0, 0""")
END
}

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    ballast 43 >before.s
    ballast 2 >after.s
    compile_sample gcc sample.c -O2
    gcc -pthread -o plain library.o before.s prog.o after.s
    objcopy --compress-debug-sections=zlib plain prog
    crash ./prog
    "$FASTBT" --no-cache --full core plain >expected
}

# assert_same_report PROGRAM: sets `inflated`, in megabytes.
assert_same_report() {
    run_fastbt 0 --verbose --full "$BATS_FILE_TMPDIR/core" "$1"
    assert_equal "$output" "$(<"$BATS_FILE_TMPDIR/expected")"
    inflated=$(sed -n 's/.*inflated \([0-9]*\) bytes of .debug_info in .*prog$/\1/p' <<<"$stderr")
    inflated=$((inflated >> 20))
}

@test "a far unit is read without those before it, and leaves points for the next run" {
    assert_same_report "$BATS_FILE_TMPDIR/prog"
    assert_contains "$stderr" 'entered .debug_info'
    ((inflated < 6))
    rm "$XDG_CACHE_HOME"/fastbt/*.{index,types}
    assert_same_report "$BATS_FILE_TMPDIR/prog"
    refute_contains "$stderr" 'entered .debug_info'
    ((inflated < 2))
}

@test "without an address table, all is inflated, but only once" {
    objcopy --remove-section .debug_aranges "$BATS_FILE_TMPDIR/prog" prog
    assert_same_report prog
    refute_contains "$stderr" 'entered .debug_info'
    ((inflated >= 11))
    rm "$XDG_CACHE_HOME"/fastbt/*.types
    assert_same_report prog
    ((inflated < 2))
}

# change_aranges STATEMENT: makes `prog`. The Python runs for each set of `table`, which is `at` there.
change_aranges() {
    objcopy --dump-section .debug_aranges=table "$BATS_FILE_TMPDIR/plain" /dev/null
    python3 - <<END
import struct
table, at = bytearray(open("table", "rb").read()), 0
while at < len(table):
    length, _, offset, _, address, size = struct.unpack_from("<IHIHxxxxQQ", table, at)
    $1
    at += length + 4
open("table", "wb").write(table)
END
    objcopy --update-section .debug_aranges=table "$BATS_FILE_TMPDIR/plain" changed
    objcopy --compress-debug-sections=zlib changed prog
}

@test "a table that gives the right distances to the wrong units proves nothing" {
    change_aranges 'if size == 1: struct.pack_into("<Q", table, at + 16, address + 64)'
    assert_same_report prog
    ((inflated >= 11))
}

@test "nor does a table from when the first unit was longer" {
    change_aranges 'struct.pack_into("<I", table, at + 6, offset and offset + 24)'
    assert_same_report prog
    refute_contains "$stderr" 'entered .debug_info'
}

@test "nor one from when a later unit was" {
    change_aranges 'struct.pack_into("<I", table, at + 6, offset + 24 * (offset > 1000000))'
    assert_same_report prog
    refute_contains "$stderr" 'entered .debug_info'
}

@test "--full reads no more for a pointer to _start, and no DWARF again for a declared class" {
    echo 'struct Shape { virtual int sides(); int count = 3; };' >shape.h
    printf '#include "shape.h"\nint Shape::sides() { return count; }\n' >shape.cc
    cat >main.cc <<'END'
#include "shape.h"
extern "C" void _start();
int main() try {
    Shape shape;
    void (*entry)() = _start;
    return *(volatile int *)nullptr + shape.sides();
} catch (...) {
}
END
    g++ -g -Wa,-I"$BATS_FILE_TMPDIR" -o plain "$BATS_FILE_TMPDIR/before.s" main.cc shape.cc \
        "$BATS_FILE_TMPDIR/after.s"
    objcopy --compress-debug-sections=zlib plain prog
    crash ./prog
    run_fastbt 0 --verbose --full core prog
    assert_contains "$output" 'count = 3}'
    assert_matches "$output" 'entry = 0x[0-9a-f]+ <_start>'
    inflated=$(sed -n 's/.*inflated \([0-9]*\) bytes of .debug_info in .*prog$/\1/p' <<<"$stderr")
    ((inflated < 8 << 20))
    local first=$output
    run_fastbt 0 --verbose --full core prog
    assert_equal "$output" "$first"
    refute_contains "$stderr" 'bytes of .debug_info'
}
