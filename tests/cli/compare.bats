#!/usr/bin/env bats
# fastbt compare: two links of a program, and two crashes.

load helpers
load links

COUNTS='(.functions | .alike, .different_size, .only_in_a, .only_in_b, .disagreements)'

# functions FILE...: in objects or a program, without cold parts and the C runtime.
functions() {
    nm "$@" | grep -E ' [tTW] .*(twin_|helper|scaled|second|unused_|main$)' | grep -v '\.cold'
}

function_count() {
    functions "$@" | grep -c ''
}

check_alike() {
    local kept
    kept=$(function_count "$1")
    # These two keep no DWARF for a function that they fold away.
    if [[ $3 == --icf=all && $2 != gold ]]; then
        kept=$(functions "$1" | cut -d ' ' -f 1 | sort -u | wc -l)
    fi
    run_fastbt 0 compare --json reference "$1"
    assert_json "[.resolve_alike, $COUNTS]" \
        "[true,$kept,0,$((all - kept)),0,[]]"
}

check_every_link() {
    local all
    compile_units "$@"
    link_units reference bfd
    all=$(function_count reference)
    each_link check_alike
}

# build_both SED_SCRIPT: links `old` from links.cc, and `new` from an edited copy at the same path.
build_both() {
    cp "$PROGRAMS/links.cc" .
    SOURCE=links.cc compile_units g++
    link_units old gold
    sed -i "$1" links.cc
    SOURCE=links.cc compile_units g++
    link_units new lld
}

# crash_as NAME COMMAND...
crash_as() {
    crash "${@:2}"
    mv core "$1"
}

@test "every link of gcc's C++ resolves alike, cold parts included" {
    check_every_link g++
    assert_contains "$(nm reference)" .cold
}

@test "every link of gcc's C in DWARF 4 resolves alike" {
    check_every_link gcc -gdwarf-4
}

@test "every link of clang's C++ resolves alike" {
    check_every_link clang++
}

@test "statics of one name and size are matched by unit" {
    echo 'static int twin(void) { return 1; } int one(void) { return twin(); }' >one.c
    echo 'static int twin(void) { return 2; } int two(void) { return twin(); }' >two.c
    gcc -g -shared -o forward one.c two.c
    gcc -g -shared -o backward two.c one.c
    run_fastbt 0 compare --json forward backward
    assert_json "[$COUNTS]" '[4,0,0,0,[]]'
}

@test "statics of a file that is compiled twice are matched in any order of linking" {
    compile_units gcc
    link_units forward gold
    gcc -fuse-ld=lld -o backward 2.o 1.o
    assert_equal "$(nm backward | grep -c ' t helper')" 2
    run_fastbt 0 compare --json forward backward
    assert_json "[$COUNTS]" "[$(function_count forward),0,0,0,[]]"
}

@test "rows that differ are marked" {
    compile_units gcc
    link_units a gold
    link_units b lld
    run_fastbt 0 compare a b
    assert_matches "$output" '^\* Linker +gold +lld$'
    assert_matches "$output" '^  DWARF versions +5 +5$'
    assert_contains "$output" 'They resolve alike.'
}

@test "a moved line is caught and named" {
    local line
    line=$(grep -n '^KEEP int second' "$PROGRAMS/links.cc" | cut -d : -f 1)
    build_both "${line}s/^/\\n/"
    run_fastbt 3 compare old new
    assert_matches "$output" ' 1 do not,'
    assert_contains "$output" "  second+0x0
    A: second at links.cc:$((line + 2))
    B: second at links.cc:$((line + 3))"
}

@test "a line that moved in an inlined function is caught in its callers" {
    build_both 's/^    sink = value;/\n&/; /^    return sink + UNIT;/{n;n;d}'
    run_fastbt 3 compare --json old new
    assert_json '[.functions.disagreements[].function]' '["helper","helper"]'
    assert_matches "$(json '.functions.disagreements[0].b')" '^bump at .*, inlined in helper at '
    assert_documented
}

@test "the first disagreements are shown, and all with --verbose" {
    seq 12 | sed 's/.*/int f&(void) { return &; }/' >many.c
    gcc -g -shared -o old many.c
    sed -i '1s/^/\n/' many.c
    gcc -g -shared -o new many.c
    run_fastbt 3 compare old new
    assert_equal "$(grep -c '^    A: ' <<<"$output")" 10
    assert_contains "$output" 'and 2 more'
    run_fastbt 3 compare --verbose old new
    assert_equal "$(grep -c '^    A: ' <<<"$output")" 12
}

@test "functions of another size, or in one file only, are counted apart" {
    build_both 's/value + 99/value * sink + 99/; s/twin_b/twin_c/'
    run_fastbt 0 compare --json old new
    assert_json '.functions | [.different_size, .only_in_a, .only_in_b]' '[1,1,1]'
}

@test "a copy with odd offsets resolves alike, and is named" {
    build gcc chain.c
    "$TOOLS/damage.py" odd-offsets prog odd
    run_fastbt 0 compare prog odd
    assert_matches "$output" '^\* Misaligned +nothing +\.symtab at 0x'
    assert_contains "$output" ' 1. odd: .symtab is at 0x'
}

@test "a stripped file needs its debug file" {
    build gcc chain.c
    cp prog stripped
    split_debug stripped "$(debug_path debug prog)"
    run_fastbt 1 compare --json prog stripped
    assert_contains "$stderr" 'stripped has no debug information'
    assert_json .resolve_alike null
    run_fastbt 0 compare --debug-dir debug prog stripped
}

@test "unrelated programs, and a file that is no program" {
    compile_units gcc
    link_units other bfd
    build gcc chain.c
    run_fastbt 3 compare prog other
    assert_contains "$output" ' 1. These look like unrelated programs'
    echo text >notes
    assert_refused notes 'not an elf' compare prog notes
    run_fastbt 2 compare prog other notes
}

@test "the same crash under two links, and a different one" {
    compile_units g++
    link_units a gold
    link_units b lld -Wl,--gc-sections
    crash_as a.core ./a
    crash_as b.core ./b
    crash_as twin.core ./b twin
    run_fastbt 0 compare a.core a b.core b
    assert_contains "$output" 'It is the same crash'
    run_fastbt 3 compare a.core a twin.core b
    assert_matches "$output" '^- #0  second at links.cc:'
    assert_matches "$output" '^\+ #0  twin_a at links.cc:'
    run_fastbt 3 compare --json a.core a twin.core b
    assert_json '[.same_crash, .signals]' '[false,[11,11]]'
    assert_documented
}

@test "threads are paired by their stacks" {
    build_sample gcc threads.c
    crash_as two.core ./prog 2
    crash_as three.core ./prog 3
    run_fastbt 0 compare --json two.core prog three.core prog
    assert_json '[.threads[] | select(.a == null) | .b.frames | any(test("^idler"))]' '[true]'
    assert_json '[.threads[] | select(.same and (.a.frames | any(test("^idler"))))] | length' 2
}

@test "two crashes of a stripped program are not called the same" {
    compile_units gcc
    link_units prog bfd -s
    crash_as a.core ./prog twin
    crash_as b.core ./prog other twin
    run_fastbt 1 compare a.core prog b.core prog
    assert_contains "$output" 'cannot be compared'
}
