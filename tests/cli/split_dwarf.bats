#!/usr/bin/env bats
# DWARF in .dwo files and .dwp packages.
# Most excuses: 22

load plugins

# save_frames FILE: the report of ./core less what differs between runs: addresses, and unset locals
# of libc.
save_frames() {
    run_fastbt 0 --full --no-cache core prog
    assert_empty "$stderr"
    sed -En '/^Thread 1 /,/^$/ { /^(Thread|$)/d; /^ +(act|old_mask) = /d; s/0x[0-9a-f]+/ADDRESS/g; s/[0-9]{9,}/NUMBER/g; p }' <<<"$output" >"$1"
}

# assert_frames FILE: they are still those that were saved.
assert_frames() {
    save_frames frames
    assert_no_diff "$1" frames
}

# assert_split_like_whole COMPILER SOURCE PACKER FLAG...
assert_split_like_whole() {
    crash_sample "$1" "$2" -O2 -gsplit-dwarf "${@:4}"
    save_frames report
    assert_contains "$(<report)" 'deliver (callback='
    "$3" -o prog.dwp prog.dwo
    "$3" -o libsample.so.dwp library.dwo
    rm ./*.dwo
    assert_frames report

    crash_sample "$1" "$2" -O2 "${@:4}"
    assert_frames report
    assert_like_gdb
}

@test "gcc, DWARF 4" {
    assert_split_like_whole gcc sample.c dwp -gdwarf-4
}

@test "gcc, DWARF 5" {
    crash_sample g++ sample.cc -O2 -gsplit-dwarf -gdwarf-5 -fdebug-types-section
    save_frames report
    assert_contains "$(<report)" 'wide = {<storage::Table>'
    crash_sample g++ sample.cc -O2 -gdwarf-5 -fdebug-types-section
    assert_frames report

    # llvm-dwp never finishes with the larger programs' DWARF 5 from gcc.
    crash_chain -O2 -gsplit-dwarf -gdwarf-5
    llvm-dwp -o prog.dwp prog-chain.dwo
    rm ./*.dwo
    assert_chain "$CHAIN" core prog
    assert_contains "$output" 'put_cell (value=15)'
}

@test "clang, DWARF 4" {
    assert_split_like_whole clang sample.c llvm-dwp -gdwarf-4
}

@test "clang, DWARF 5" {
    assert_split_like_whole clang sample.c llvm-dwp -gdwarf-5
}

@test "type units, from g++ and clang++" {
    assert_split_like_whole g++ sample.cc dwp -gdwarf-4 -fdebug-types-section
    assert_split_like_whole clang++ sample.cc llvm-dwp -gdwarf-5 -fdebug-types-section
}

@test "a package of several units" {
    local flavour
    for flavour in gcc:4 clang:5; do
        echo "$flavour"
        compile_sample "${flavour%:*}" sample.c -O2 -gsplit-dwarf -gdwarf-"${flavour#*:}"
        gcc -pthread -o prog prog.o library.o
        crash ./prog
        save_frames unpacked
        llvm-dwp -o prog.dwp library.dwo prog.dwo
        rm ./*.dwo
        assert_frames unpacked
        assert_contains "$(<unpacked)" 'deliver (callback='
        rm prog.dwp
    done
}

@test "a .dwo that moved with the executable, is stale, or is missing" {
    mkdir built
    cd built
    crash_chain -O2 -gsplit-dwarf
    cd ..
    mv built/* .
    assert_chain "$CHAIN" core prog --no-cache

    mkdir kept
    mv ./*.dwo kept
    (cd built && build gcc chain.c -O0 -gsplit-dwarf)
    run_fastbt 0 core prog
    assert_equal "$(crashed_functions)" 'store_row serve main'
    assert_contains "$stderr" 'chain.dwo or a .dwp package'

    assert_chain "$CHAIN" core prog --debug-dir kept
}

# rewrite_package wide|far|wrapped: gives prog.dwp 64-bit string offsets, puts its unit 4 GB into its
# section, or does that to its string offsets. The section moves to the end of a sparse file.
rewrite_package() {
    /usr/bin/python3 -S - "$1" <<'END'
import struct, sys
how = sys.argv[1]
image = bytearray(open('prog.dwp', 'rb').read())
table, = struct.unpack_from('<Q', image, 40)
count, names = struct.unpack_from('<HH', image, 60)
names, = struct.unpack_from('<Q', image, table + 64 * names + 24)
wanted = b'.debug_info.dwo\0' if how == 'far' else b'.debug_str_offsets.dwo\0'
header = next(at for at in range(table, table + 64 * count, 64)
              if image.startswith(wanted, names + struct.unpack_from('<I', image, at)[0]))
start, size = struct.unpack_from('<QQ', image, header + 24)
contents, gap = image[start:start + size], 1 << 32
if how == 'wide':
    offsets = struct.unpack_from(f'<{size // 4 - 2}I', contents, 8)
    contents = struct.pack(f'<IQI{len(offsets)}Q', 0xffffffff, 4 + 8 * len(offsets), 5, *offsets)
    gap = 0
struct.pack_into('<QQ', image, header + 24, len(image), gap + len(contents))
with open('prog.dwp', 'wb') as file:
    file.write(image)
    file.seek(len(image) + gap)
    file.write(contents)
END
}

@test "a package with 64-bit string offsets, or past 4 GB" {
    local how
    build clang chain.c -O2 -gsplit-dwarf -gdwarf-5 -c
    mv prog chain.o
    clang -o prog chain.o
    crash ./prog
    save_frames unpacked
    assert_contains "$(<unpacked)" 'put_cell (value='
    llvm-dwp -o sound.dwp ./*.dwo
    rm ./*.dwo
    for how in wide far; do
        cp sound.dwp prog.dwp
        rewrite_package $how
        assert_frames unpacked
    done
    cp sound.dwp prog.dwp
    rewrite_package wrapped
    run_fastbt 0 core prog
    assert_equal "$(crashed_functions)" 'store_row serve main'
    assert_contains "$stderr" 'limit of 4 GB'
}
