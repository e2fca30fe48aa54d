#!/usr/bin/env bats
# The `Why:` lines: their words, their fields, and where they may and may not go.

load helpers

# crash_why HOW [BLOCKS]
crash_why() {
    compile_once prog g++ -g -O2 "$PROGRAMS/why.cc"
    crash ./prog "$@"
}

# why ARGUMENT...: the lines of a report, with numbers for neither addresses nor source lines.
why() {
    "$FASTBT" "$@" --cache-dir "$BATS_FILE_TMPDIR/cache" >report.txt || (($? == 3))
    sed -En 's, at [^ ]+\.cc:[0-9]+,,g; s/at 0x[0-9a-f]+/at ADDRESS/g; s/^Why: //p' report.txt
}

OVERRUN='r->handle is the text "0.0.0.1,", which runs on from the 24-byte block before it'

@test "a null pointer is named, with the callers that passed on the pointer that led to it" {
    crash_why null
    assert_contains "$(why core prog)" 'c->session is null; serve passed connection as c'
    run_fastbt 0 --json core prog
    assert_json '.cause.why | map([.kind, .role, .expression, .function, .value])' \
        '[["null","pointer","c->session","who","0x0"]]'
    assert_json '.cause.why[0].passed[0] | [.function, .expression, .parameter, .line]' \
        "[\"serve\",\"connection\",\"c\",$(grep -n 'who(connection)' "$PROGRAMS/why.cc" | cut -d: -f1)]"
    crash_why poison
    assert_matches "$(why core prog)" '^c->session is 0xdeadbeefdeadbeef, '
}

@test "a freed object is called freed, and one that is only damaged is not" {
    crash_why freed
    assert_matches "$(why core prog)" '^s points to a freed block of 88 bytes'
    crash_why scribbled
    assert_matches "$(why core prog)" '^s points to an object whose vtable pointer is 0x1{16}'
    refute_contains "$(why core prog)" freed
}

@test "a block far into the heap is proved freed without the libraries' files" {
    crash_why freed 10000
    assert_matches "$(why core prog)" '^s points to a freed block of 88 bytes; main passed session'
    run_fastbt 0 --json core prog
    assert_json '[.modules[] | select(.path | test("libstdc|/ld-")) | .state] | unique' '["unused"]'
}

@test "text in place of a pointer is traced to the block that it ran over from, and stays text" {
    crash_why overrun
    assert_contains "$(why core prog)" "$OVERRUN: \"X-Forwarded-For: 203.0.113.23, 1...\""
    crash_why quotes
    assert_contains "$(why core prog)" 'is the text "\"ab\"\ncd\"", which runs on from'
    assert_contains "$(why core prog)" 'before it: "[2J\"a\\b\"\r\nCause: none at all...\"..."'
    assert_equal "$(grep -c -e '^Cause:' -e $'\033' report.txt)" 1
    crash_why return
    assert_equal "$(why core prog)" "the jump's target is the text \"password\""
}

@test "after the allocator aborts, the damaged block is shown with its neighbour" {
    crash_why header
    assert_equal "$(why core prog)" 'the header of the block at ADDRESS is damaged: it holds the text '\
'"xxxxxxxx"; see the 2008-byte block before it, at ADDRESS: "Cookie: xxxxxxxxxxxxxxxxxxxxxxxx..."'
}

@test "another allocator is named, and none of its blocks is described" {
    compile_once prog g++ -g -O2 "$PROGRAMS/why.cc"
    crash LD_PRELOAD=libjemalloc.so.2 ./prog scribbled
    assert_equal "$(why core prog | sed 1d)" 'the heap belongs to jemalloc, whose blocks are not read'
}

# clang's runtime also reads UBSAN_OPTIONS, whose log is for fastbt's own reports.
@test "AddressSanitizer's stacks are shown, from gcc's runtime and from clang's" {
    local compiler options=abort_on_error=1:disable_coredump=0:unmap_shadow_on_exit=1:symbolize=0
    for compiler in gcc clang; do
        printf '%s\n' '#include <stdlib.h>' 'int *make(void) { return malloc(40); }' \
            'void drop(int *p) { free(p); }' 'int main(int count, char **words) { int *p = make();' \
            'if (count > 1) return p[10];' 'drop(p);' 'return p[1]; }' >prog.c
        "$compiler" -g -fsanitize=address -o prog prog.c
        local allocated='the block of 40 bytes was allocated by thread T0 in make at prog.c:2, from main at prog.c:4'
        crash ASAN_OPTIONS=$options UBSAN_OPTIONS= ./prog
        assert_equal "$(why core prog | sed 's,at /[^ ]*/,at ,g')" \
            "the block of 40 bytes was freed by thread T0 in drop at prog.c:3, from main at prog.c:6"$'\n'"$allocated"
        crash ASAN_OPTIONS=$options UBSAN_OPTIONS= ./prog past
        assert_equal "$(why core prog | sed 's,at /[^ ]*/,at ,g')" "$allocated"
    done
}

@test "the lines are hidden with the values, their text with the strings, and the signature is the same" {
    crash_why overrun
    run_fastbt 0 --json core prog
    local signature
    signature=$(json .signature)
    run_fastbt 0 --json --no-args core prog
    assert_json '[.cause.why, .signature]' "[[],\"$signature\"]"
    refute_contains "$("$FASTBT" triage --json core)" Forwarded
    "$FASTBT" capture --spool hidden $$ <core
    assert_equal "$(jq --compact-output .cause.why hidden/*.json)" '[]'
    "$FASTBT" capture --values --spool numbers $$ <core
    assert_equal "$(jq --compact-output '.cause.why[0] | [.expression, .value, .value_text]' numbers/*.json)" \
        '["r->handle",null,null]'
    refute_contains "$(cat numbers/*.json)" Forwarded
}

@test "a stored report keeps its lines" {
    crash_why header
    "$FASTBT" --json core prog >stored.json || (($? == 3))
    assert_equal "$(why symbolize stored.json)" "$(why core prog)"
    strip -o stripped prog
    "$FASTBT" --json core stripped >stored.json || (($? == 3))
    objcopy --only-keep-debug prog "$(install -D /dev/null "$(debug_path debug prog)" && debug_path debug prog)"
    "$FASTBT" symbolize --json --debug-dir debug stored.json >revised.json || (($? == 3))
    assert_equal "$(jq .cause.place.line stored.json revised.json | sed 's/[0-9]\+/line/' | xargs)" 'null line'
    assert_equal "$(jq '.cause.why[0].kind' revised.json)" '"bad-header"'
    assert_equal "$(jq .cause.why revised.json)" "$(jq .cause.why stored.json)"
}

@test "compressed and slim cores give the same lines, and a slim one has no other blocks" {
    local how lines
    for how in freed overrun header data index; do
        crash_why "$how" 500
        lines=$(why core prog)
        zstd -qf core
        assert_equal "$(why core.zst prog)" "$lines"
        "$FASTBT" slim core prog -o small || (($? == 3))
        assert_equal "$(why small prog)" "$lines"
        "$FASTBT" slim small prog -o smaller || (($? == 3))
        assert_equal "$(why smaller prog)" "$lines"
        # A few copies lie outside the heap, such as the constant itself.
        (($(grep -ao bystander small | wc -l) < 5 && $(grep -ao bystander core | wc -l) >= 500))
    done
}

@test "memory that a slim core left out is not called unmapped" {
    crash_why data
    assert_matches "$(why core prog)" '^r->handle is 0x\w+, which points 30000 bytes into a block of 65544 bytes'
    "$FASTBT" slim --no-args core prog -o small || (($? == 3))
    assert_matches "$(why small prog)" '^r->handle is 0x\w+(;|$)'
    crash_why index
    assert_matches "$(why core prog)" '^the index slot is 2199023255552'
    "$FASTBT" slim --no-args core prog -o small || (($? == 3))
    assert_empty "$(why small prog)"
}

@test "a sample of generated faults is named, and none wrongly" {
    "$TOOLS/score_why.py" "$FASTBT" cases --count 72 --only 'gcc -O2|clang-19 -O0'
    # The scorer must object to another variable's name.
    printf '#!/bin/sh\n"%s" "$@" | gojq '\''.cause.why[].expression = "at"'\''\n' "$FASTBT" >liar
    chmod +x liar
    run -1 "$TOOLS/score_why.py" liar cases --count 72 --only 'clang-19 -O0'
    assert_contains "$output" 'named 0, unnamed 0, wrong 6'
}
