#!/usr/bin/env bats
# What inspect and compare say that libdw resolves: eu-addr2line agrees, and each remedy works.

load helpers
load links

# The same question for eu-addr2line, without the symbols that it would fall back on. It lists the
# functions in ./functions, and those that it resolves in ./resolved.
ask_elfutils() {
    local start size name
    objcopy --strip-all --keep-section='.debug_*' --keep-section=.gnu_debugaltlink "$1" bare
    nm -S "$1" | grep -E ' (main|second|helper|twin_.|unused_[a-z]+)$' >functions
    while read -r start size _ name; do
        if eu-addr2line -fie bare "$(printf %#x $((0x$start + 0x$size / 2)))" | grep -q "^$name\b"; then
            echo "$name"
        fi
    done <functions >resolved
}

assert_functions_like_elfutils() {
    ask_elfutils "$1"
    assert_json .libdw.functions.resolved "$(wc -l <resolved)"
}

assert_whole() {
    refute_finding "$1" libdw
    assert_json '.libdw | [.functions.percent == 100, .lines.percent == 100, .sampled]' '[true,true,false]'
    assert_matches "$(eu-addr2line -e "$1" second)" 'links.cc:[0-9]+'
}

# assert_gap FILE KIND REMEDY: it is the only one.
assert_gap() {
    inspect "$1"
    assert_json '[.findings[].kind | select(test("libdw"))]' "[\"$2\"]"
    assert_contains "$(json ".findings[] | select(.kind == \"$2\") | .remedy")" "$3"
}

# assert_old_gap FILE KIND REMEDY [FILTER EXPECTED]: for a gap of elfutils 0.188 that a later release
# may have closed. eu-addr2line tells which this is.
assert_old_gap() {
    ask_elfutils "$1"
    if (($(wc -l <resolved) == $(wc -l <functions))); then
        assert_whole "$1"
    else
        assert_gap "${@:1:3}"
        if (($# > 3)); then assert_json "${@:4}"; fi
    fi
}

@test "clang's units need -gdwarf-aranges, alone or among gcc's" {
    compile_units gcc
    mv 1.o gcc.o
    compile_units clang
    link_units prog lld
    assert_old_gap prog libdw-aranges -gdwarf-aranges '[.libdw[] | objects | .resolved]' '[0,0]'
    assert_functions_like_elfutils prog
    gcc -o mixed gcc.o 2.o
    assert_old_gap mixed libdw-aranges -gdwarf-aranges .libdw.functions.resolved 4
    assert_functions_like_elfutils mixed
    compile_units clang -gdwarf-aranges
    link_units prog lld
    assert_whole prog
    assert_functions_like_elfutils prog
    assert_documented
    gcc -o mixed gcc.o 2.o
    assert_whole mixed
}

@test "gold's --gdb-index hides every unit, which compare shows without changing its verdict" {
    compile_units gcc
    link_units indexed gold -Wl,--gdb-index
    assert_old_gap indexed libdw-aranges gdb-add-index
    if [[ ! -s resolved ]]; then assert_functions_like_elfutils indexed; fi
    link_units prog gold
    gdb-add-index prog
    assert_whole prog
    run_fastbt 0 compare indexed prog
    if [[ -s resolved ]]; then
        assert_matches "$output" '^ +functions +100\.0% \(8 of 8\) +100\.0% \(8 of 8\)'
        refute_contains "$output" 'libdw, which'
    else
        assert_matches "$output" '^\* +functions +0\.0% \(0 of 8\) +100\.0% \(8 of 8\)'
        assert_contains "$output" 'indexed: libdw, which'
    fi
}

@test "zstd sections, and zlib's, small or large" {
    compile_units gcc
    link_units prog bfd -Wl,--compress-debug-sections=zstd
    assert_old_gap prog libdw-zstd --decompress-debug-sections .libdw.lines.resolved 0
    objcopy --decompress-debug-sections prog
    assert_whole prog
    objcopy --compress-debug-sections=zlib prog
    assert_whole prog
    seq 16000 | sed 's/.*/struct s& { int a, b, c, d, e; };/' >large.c
    gcc -g -fno-eliminate-unused-debug-types -c large.c
    link_units prog bfd large.o -Wl,--compress-debug-sections=zlib
    assert_whole prog
}

@test "split DWARF, dwz --dwarf-5 and LTO cost functions, but no lines" {
    compile_units gcc -gsplit-dwarf
    link_units prog bfd
    assert_old_gap prog libdw-split-dwarf -gsplit-dwarf
    assert_json '.libdw.lines.percent == 100' true
    assert_functions_like_elfutils prog
    compile_units gcc -flto
    link_units prog bfd -g -O2 -flto
    if [[ $(eu-addr2line --version) == *' 0.188'* ]]; then
        assert_gap prog libdw-lto -flto
    else
        assert_whole prog
    fi
    assert_json '.libdw.lines.percent == 100' true
    compile_units gcc
    link_units prog bfd
    assert_whole prog
    cp prog a
    cp prog b
    dwz --dwarf-5 -m common a b
    assert_old_gap a libdw-debug-sup --dwarf-5
    assert_json '.libdw.lines.percent == 100' true
    cp prog a
    cp prog b
    dwz -m common a b
    assert_whole a
}

@test "discarded code misleads libdw, even with lld's all-ones mark" {
    compile_units gcc
    link_units prog lld -Wl,--gc-sections
    assert_gap prog libdw-discarded -no-pie
    assert_functions_like_elfutils prog
    link_units prog lld -Wl,--gc-sections -Wl,-z,dead-reloc-in-nonalloc='.debug_*=0xffffffffffffffff'
    assert_gap prog libdw-discarded -no-pie
    link_units prog lld -Wl,--gc-sections -no-pie
    assert_whole prog
    link_units prog lld
    assert_whole prog
}

@test "a shortfall of another kind has an address that fastbt resolves" {
    clang++ -g -gdwarf-aranges -o prog -x c++ - <<<'namespace n { int inner() { return 0; } }
        int main() { return n::inner(); }'
    assert_gap prog libdw-other 'fastbt addr2line'
    assert_contains "$("$FASTBT" addr2line -fCe prog "$(json '.findings[].text' | grep -o '0x[0-9a-f]*')")" n::inner
}

@test "a large program is sampled, and says so" {
    { seq 2100 | sed 's/.*/void f&(void) {}/'; echo 'int main(void) {}'; } >many.c
    gcc -g -o prog many.c
    assert_matches "$("$FASTBT" inspect prog)" '^Resolved by libdw .*in a sample of 2000 functions$'
    inspect prog
    assert_json '.libdw | [.sampled, .functions.asked, .functions.resolved]' '[true,2000,2000]'
}

@test "without libdw, one line says so" {
    compile_units clang
    link_units prog lld
    mkdir empty
    touch empty/libdw.so.1
    LD_LIBRARY_PATH=$PWD/empty run_fastbt 0 inspect prog
    assert_matches "$(grep libdw <<<"$output" | paste -s)" '^Resolved by libdw +unknown: libdw is not installed$'
    LD_LIBRARY_PATH=$PWD/empty inspect prog
    assert_json '.libdw | [.problem, .functions, .lines]' '["is not installed",null,null]'
}
