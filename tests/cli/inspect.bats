#!/usr/bin/env bats
# fastbt inspect: its counts, against those of readelf, nm and llvm-dwarfdump.

load helpers
load links

# debug_sections FILE: "NAME SIZE" for each.
debug_sections() {
    size -A "$1" | awk '/^\.(debug_|gdb_index)/ { print $1, $2 }'
}

# dead_functions FILE: their count and bytes. llvm-dwarfdump prints high_pc as an address.
dead_functions() {
    local count=0 bytes=0 end ends
    ends=$(llvm-dwarfdump "$1" | awk '/DW_TAG/ { tag = $2; dead = 0 }
        /DW_AT_low_pc/ { dead = tag == "DW_TAG_subprogram" && $2 ~ /^\(0x0+\)$/ }
        /DW_AT_high_pc/ && dead { gsub(/[()]/, "", $2); print $2 }')
    for end in $ends; do
        count=$((count + 1)) bytes=$((bytes + end))
    done
    echo "[$count,$bytes]"
}

# function_starts FILE [LINKER]: mold 2 keeps a folded function's lines, but not its symbol.
function_starts() {
    if [[ ${2-} == mold ]]; then
        readelf --debug-dump=rawline "$1" | awk '/set Address to 0x0*[1-9a-f]/ { print $NF }'
    else
        nm --print-size "$1" | awk 'NF == 4 && $3 ~ /[tTW]/ { print $1 }'
    fi
}

# folded_functions FILE [LINKER]: functions that share an address, and how many such addresses there are.
folded_functions() {
    function_starts "$@" | awk '{ names[$1]++ }
        END { for (at in names) if (names[at] > 1) { all += names[at]; places++ }
            printf "[%d,%d]\n", all, places }'
}

# What binutils and LLVM say of FILE, in the order of $FACTS.
expected_facts() {
    local table sections
    sections=$(size -A "$1")
    build_id "$1"
    debug_sections "$1"
    dead_functions "$1"
    readelf --debug-dump=rawline "$1" | awk '/set Address to (0x)?0$/ { n++ } END { print n + 0 }'
    folded_functions "$@"
    for table in debug_aranges debug_names eh_frame_hdr gdb_index; do
        if [[ $sections == *".$table "* ]]; then echo $table; fi
    done
    readelf --debug-dump=gdb_index "$1" | sed -n '/^Symbol table/,$p' | grep -c '^\['
}

FACTS='.build_id, (.sections[] | "\(.name) \(.size)"),
    (.discarded | [.functions, .bytes], .line_sequences), (.folded | [.functions, .places]),
    (.tables | ([to_entries[] | select(.value.present) | .key] | sort[]), .gdb_index.names)'

check_counts() {
    local proof='.misaligned + .damage == []'
    if [[ $3 == --gc-sections ]]; then proof+=' and .discarded.functions >= 2'; fi
    if [[ $3 == --icf=all ]]; then proof+=' and .folded.functions == 2'; fi
    inspect "$1"
    assert_json "($proof), .linker, $FACTS" "$(printf 'true\n%s\n' "$2" && expected_facts "$1" "$2")"
}

@test "counts for C++ from gcc, under every link" {
    compile_units g++
    each_link check_counts
}

@test "counts for C from clang, under every link" {
    compile_units clang
    each_link check_counts
}

@test "compilers and DWARF versions of a mixed program" {
    compile_units clang -gdwarf-4
    mv 1.o first.o
    compile_units gcc -gdwarf-5
    mv first.o 1.o
    link_units prog bfd
    inspect prog
    assert_json '[.dwarf_versions, [.compilers[].units]]' '[[4,5],[1,1]]'
    assert_contains "$(json '.compilers[0].name')" "clang version $(clang -dumpversion)"
    assert_contains "$(json '.compilers[1].name')" "$(gcc -dumpfullversion)"
}

@test "coverage is the share of functions' bytes that a table leads to" {
    local first second
    compile_units gcc
    link_units prog bfd
    inspect prog
    assert_json '.tables | [.debug_aranges, .eh_frame_hdr | .coverage_percent == 100]' '[true,true]'
    "$TOOLS/damage.py" aranges-partial prog partial
    read -r first second < <(for unit in 1 2; do
        nm --print-size --radix=d $unit.o | awk '$3 ~ /[tT]/ { sum += $2 } END { print sum }'
    done | paste -s)
    inspect partial
    assert_json '.tables.debug_aranges.coverage_percent * 10 | round' \
        $((1000 * first / (first + second)))
}

@test "a table that leads to the wrong place does not count" {
    local pair
    compile_units gcc
    link_units prog bfd
    for pair in aranges-wrong:debug_aranges gdb-index-wrong:gdb_index ehhdr-unsorted:eh_frame_hdr; do
        "$TOOLS/damage.py" "${pair%:*}" prog copy
        inspect copy
        assert_json ".tables.${pair#*:} | .present and .coverage_percent < 100" true
    done
}

@test "functions with CFI and with frame pointers" {
    local fdes
    compile_units gcc -O0 -fPIC
    link_units lib.so lld -shared -nostdlib
    fdes=$(readelf --debug-dump=frames lib.so | grep -c ' FDE ')
    inspect lib.so
    assert_json '[(.frame_pointers | .functions, .with, .late), .cfi_percent == 100]' "[$fdes,$fdes,0,true]"
}

@test "a separate, compressed debug file" {
    local debug sizes
    compile_units g++
    link_units prog gold -Wl,--gc-sections
    debug=$(debug_path debug prog) sizes=$(debug_sections prog)
    split_debug prog "$debug"
    objcopy --compress-debug-sections=zlib "$debug"
    inspect --debug-dir debug prog
    assert_contains "$(json .debug_file)" "$debug"
    assert_json '.sections[] | "\(.name) \(.size)"' "$sizes"
    assert_json '.sections[] | select(.name == ".debug_info") | [.compression, .stored_size < .size]' \
        '["zlib",true]'
    assert_json '[.linker, .discarded.functions]' '["gold",3]'
}

@test "misaligned sections are named, with their offsets" {
    local offset
    compile_units gcc
    link_units prog bfd
    "$TOOLS/damage.py" odd-offsets prog odd
    offset=$(readelf --wide --sections odd | sed -En 's/.* \.symtab +\w+ +\w+ 0*(\w+) .*/\1/p')
    run_fastbt 0 inspect odd
    assert_matches "$output" "^Misaligned +\.symtab at 0x$offset, needs 8"
    assert_contains "$output" " 1. .symtab is at 0x$offset"
}

@test "every kind of damage gets a report" {
    local kind kinds
    compile_units gcc
    link_units prog bfd
    kinds=$("$TOOLS/damage.py" --list | awk '$1 ~ /^(unit|line|shdr|gdb)-/ { print $1 }')
    for kind in ${kinds:?}; do
        echo "$kind"
        "$TOOLS/damage.py" "$kind" prog copy
        inspect copy
        assert_json '.findings[0].kind | test("malformed|misaligned|no-debug|gdb-index")' true
    done
}

@test "a stripped file, and files that are not programs" {
    build gcc chain.c -s
    run_fastbt 0 inspect prog
    assert_contains "$output" ' 1. It has no debug information'
    echo text >notes
    assert_refused notes 'not an elf' inspect notes
    assert_refused absent 'no such file' inspect absent
    run_fastbt 2 inspect
}

@test "every key is documented" {
    compile_units g++
    link_units prog lld -Wl,--gdb-index
    "$TOOLS/damage.py" odd-offsets prog odd
    "$TOOLS/damage.py" line-version odd copy
    inspect copy
    assert_json '[.misaligned, .damage | length > 0]' '[true,true]'
    assert_documented
}
