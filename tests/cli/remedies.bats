#!/usr/bin/env bats
# Each finding of inspect: it appears, gdb does as it says, and its remedy cures both.

load helpers
load links

# ask_gdb COMMAND FILE [ARGUMENT...]
ask_gdb() {
    gdb -nx -batch -ex "$1" "${@:2}" 2>&1 || true
}

# The "cooked index" is the one that gdb builds by scanning all of .debug_info.
assert_gdb_scans() {
    assert_contains "$(ask_gdb 'maint print objfiles' "$1")" 'Cooked index in use'
}

assert_usable_index() {
    refute_finding "$1" 'gdb-index|debug-names'
    assert_contains "$(ask_gdb 'maint print objfiles' "$1")" '.gdb_index: version'
    assert_contains "$(ask_gdb 'ptype struct only_in_second' "$1")" 'int member'
    assert_matches "$(ask_gdb "info line *0x$(address_of second "$1")" "$1")" '^Line [0-9]+ of'
}

# assert_remedy KIND PART: of the report in $output.
assert_remedy() {
    assert_contains "$(json ".findings[] | select(.kind == \"$1\") | .remedy")" "$2"
}

# address_of SYMBOL FILE
address_of() {
    nm "$2" | awk -v name="$1" '$3 == name { print $1 }'
}

# Makes large.o, with over a megabyte of .debug_info.
compile_large() {
    seq 16000 | sed 's/.*/struct s& { int a, b, c, d, e; };/' >large.c
    gcc -g -fno-eliminate-unused-debug-types -c large.c "$@"
}

@test "gold's --gdb-index has names, but their kinds only with -ggnu-pubnames" {
    local answer='int member'
    if (($(gdb --version | grep -Eo -m 1 '[0-9]+' | sed -n 1p) >= 18)); then answer='No struct type'; fi
    compile_units gcc
    link_units prog gold -Wl,--gdb-index
    assert_finding prog gdb-index-lacks-kinds
    assert_remedy gdb-index-lacks-kinds "'objcopy -R .gdb_index FILE', then 'gdb-add-index FILE'"
    assert_contains "$(ask_gdb 'maint print objfiles' prog)" '.gdb_index: version'
    assert_contains "$(ask_gdb 'ptype struct only_in_second' prog)" "$answer"
    objcopy -R .gdb_index prog
    gdb-add-index prog
    assert_usable_index prog
    compile_units gcc -ggnu-pubnames
    link_units prog gold -Wl,--gdb-index
    assert_usable_index prog
}

@test "--gdb-index has names under lld and mold only with -ggnu-pubnames" {
    local compiler linker
    for compiler in gcc clang; do
        compile_units $compiler
        for linker in lld mold; do
            link_units prog $linker -Wl,--gdb-index
            assert_finding prog empty-gdb-index
            assert_remedy empty-gdb-index -ggnu-pubnames
            assert_gdb_scans prog
        done
        compile_units $compiler -ggnu-pubnames
        for linker in lld mold; do
            link_units prog $linker -Wl,--gdb-index
            assert_usable_index prog
        done
    done
}

@test "one unit without -ggnu-pubnames hides its types" {
    compile_units gcc
    mv 2.o plain.o
    compile_units gcc -ggnu-pubnames
    gcc -fuse-ld=lld -Wl,--gdb-index -o prog 1.o plain.o
    assert_finding prog gdb-index-lacks-names
    assert_remedy gdb-index-lacks-names 'every unit with -ggnu-pubnames'
    assert_contains "$(ask_gdb 'ptype struct only_in_second' prog)" 'No struct type'
    link_units prog lld -Wl,--gdb-index
    assert_usable_index prog
}

@test "gold's index of clang's DWARF 5 costs gdb the lines" {
    compile_units clang -gdwarf-5 -ggnu-pubnames
    link_units prog gold -Wl,--gdb-index
    assert_finding prog gdb-index-lacks-code
    assert_remedy gdb-index-lacks-code "'objcopy -R .gdb_index FILE', then 'gdb-add-index FILE'"
    assert_contains "$(ask_gdb "info line *0x$(address_of second prog)" prog)" 'No line number'
    objcopy -R .gdb_index prog
    gdb-add-index prog
    assert_usable_index prog
}

@test "gdb ignores a .debug_names of several tables" {
    compile_units clang -gdwarf-5 -gpubnames
    link_units prog lld
    assert_finding prog unmerged-debug-names
    assert_remedy unmerged-debug-names "'objcopy -R .debug_names FILE', then 'gdb-add-index FILE'"
    assert_gdb_scans prog
    objcopy -R .debug_names prog
    gdb-add-index prog
    assert_usable_index prog
}

@test "large DWARF without an index, or compressed" {
    compile_units gcc
    link_units small bfd -gz
    refute_finding small 'gdb-index|compressed'
    compile_large
    link_units prog bfd large.o -gz
    assert_finding prog compressed
    assert_remedy compressed --decompress-debug-sections
    objcopy --decompress-debug-sections prog
    refute_finding prog compressed
    assert_finding prog no-gdb-index
    assert_remedy no-gdb-index gdb-add-index
    assert_gdb_scans prog
    gdb-add-index prog
    assert_usable_index prog
}

@test "discarded code over live code misleads addr2line, and neither gdb nor fastbt" {
    local linker start remedy
    compile_units gcc
    for linker in "${LINKERS[@]}"; do
        link_units prog "$linker" -Wl,--gc-sections
        start=0x$(address_of _start prog) remedy=-no-pie
        if [[ $linker == lld ]]; then remedy=-Wl,-z,dead-reloc-in-nonalloc='.debug_*=0xffffffffffffffff'; fi
        assert_finding prog discarded-overlap
        assert_contains "$(json '.findings[].remedy' | tr -d "'")" "$remedy"
        assert_contains "$(addr2line -fe prog "$start")" unused_large
        assert_contains "$(ask_gdb "info line *$start" -readnow prog)" 'No line number'
        assert_contains "$("$FASTBT" addr2line -fe prog "$start")" _start
        link_units prog "$linker" -Wl,--gc-sections "$remedy"
        refute_finding prog discarded-overlap
        assert_contains "$(addr2line -fe prog "$(address_of _start prog)")" _start
        link_units prog "$linker"
        refute_finding prog discarded-overlap
    done
}

@test "gdb complains of each discarded sequence, under gold as under lld, but only if asked" {
    local linker complaints
    compile_units g++
    for linker in gold lld; do
        link_units prog $linker -Wl,--gc-sections
        assert_finding prog discarded
        complaints=$(ask_gdb echo -iex 'set complaints 100' -readnow prog)
        assert_json .discarded.line_sequences "$(grep -c 'debug_line address .* is 0' <<<"$complaints")"
        assert_empty "$(ask_gdb echo -readnow prog)"
    done
}

# crashed_twins: the function that gdb names for a crash in each of the twins.
crashed_twins() {
    local words
    for words in a 'a b'; do
        # shellcheck disable=SC2086
        crash ./prog $words
        ask_gdb echo prog core | grep -o 'twin_[ab]'
    done | paste -s -d ' '
}

@test "gdb names the wrong one of two folded functions" {
    local linker
    compile_units gcc
    for linker in gold lld mold; do
        link_units prog $linker -Wl,--icf=all
        assert_finding prog folded
        assert_remedy folded --icf=none
        assert_matches "$(crashed_twins)" '^(twin_a twin_a|twin_b twin_b)$'
        link_units prog $linker -Wl,--icf=all -Wl,--icf=none
        refute_finding prog folded
        assert_equal "$(crashed_twins)" 'twin_a twin_b'
    done
}

@test "objcopy aligns a misaligned file, and a fresh copy replaces a malformed one" {
    local kind
    build gcc chain.c
    for kind in odd-offsets shdr-misaligned; do
        "$TOOLS/damage.py" $kind prog odd
        assert_finding odd misaligned
        objcopy odd new
        refute_finding new 'misaligned|malformed'
        assert_contains "$(ask_gdb 'info line main' new)" chain.c
    done
    "$TOOLS/damage.py" exe-cut prog copy
    assert_finding copy malformed
    cp prog copy
    refute_finding copy malformed
}

@test "no debug information" {
    build gcc chain.c
    split_debug prog "$(debug_path debug prog)"
    assert_finding prog no-debug-information
    refute_contains "$(ask_gdb 'info line main' prog)" chain.c
    inspect --debug-dir debug prog
    assert_json 'any(.findings[]; .kind == "no-debug-information")' false
    assert_contains "$(ask_gdb 'info line main' -iex 'set debug-file-directory debug' prog)" chain.c
}

@test "without CFI, gdb loses its way" {
    cat >deep.c <<'END'
__attribute__((noipa)) int inner(volatile int *cell) { volatile int pad[99] = {0}; return *cell + pad[9]; }
int main(void) { return inner(0) + 1; }
END
    gcc -O2 -fno-asynchronous-unwind-tables -o prog deep.c
    assert_finding prog little-cfi
    assert_remedy little-cfi -fasynchronous-unwind-tables
    crash ./prog
    assert_matches "$(ask_gdb bt prog core)" '^#1 .* in \?\? '
    gcc -O2 -fasynchronous-unwind-tables -o prog deep.c
    refute_finding prog little-cfi
    crash ./prog
    assert_matches "$(ask_gdb bt prog core)" '^#1 .* in main '
}

# first_of FILE: whether `late` first branches or sets its frame pointer.
first_of() {
    objdump --disassemble=late "$1" | grep -Eo -m 1 '\bj[a-z]+ |%rsp,%rbp' | sed 's/^j.*/branch/'
}

@test "missing and late frame pointers" {
    local pair flags=(-O2 -shared -fPIC -o lib.so late.c)
    echo 'int work(void); int late(int *p) { if (!p) return 0; return work() + 1; }' >late.c
    for pair in gcc:-fno-shrink-wrap 'clang:-mllvm -enable-shrink-wrap=false'; do
        "${pair%:*}" "${flags[@]}"
        assert_finding lib.so few-frame-pointers
        assert_remedy few-frame-pointers '-fno-omit-frame-pointer -mno-omit-leaf-frame-pointer'
        refute_contains "$(objdump --disassemble=late lib.so)" %rsp,%rbp
        "${pair%:*}" "${flags[@]}" -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer
        assert_finding lib.so late-frame-pointers
        assert_remedy late-frame-pointers "${pair#*:}"
        assert_equal "$(first_of lib.so)" branch
        # shellcheck disable=SC2086
        "${pair%:*}" "${flags[@]}" -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer ${pair#*:}
        refute_finding lib.so frame-pointers
        assert_equal "$(first_of lib.so)" %rsp,%rbp
    done
}
