#!/usr/bin/env bats
# Every kind of tests/tools/damage.py costs only what it destroyed, and is reported once if met.
# Most excuses: 4

load helpers

# The frames of five_units.c that a report has, each as: `=` whole, `n` with only its name, `l`
# with only its file and line, or `-` lost. Anything else about the program's frames is `wrong`. Then the
# sections that are reported as damaged, and how many other warnings there are.
# shellcheck disable=SC2016
SUMMARY='def own: [.threads[0].frames[] | select(.module // "" | test("libc") | not)];
    def place: [(.file // "" | sub(".*/"; "")), .line];
    ($sound[0] | own) as $truth | own as $frames
    | def state($true): [$frames[] | select(.pc == $true.pc and .inline == $true.inline)][0]
        | if . == null or (.function == null and .line == null) then "-"
          elif .function == $true.function and place == ($true | place) then "="
          elif .function == $true.function and .line == null then "n"
          elif .function == null and place == ($true | place) then "l"
          else "wrong" end;
    [(input_filename | split("/")[0]), ([state($truth[])] | add),
        ($frames[] | select(.function and (.pc | IN($truth[].pc) | not)) | "invented"),
        (.damage[].section | gsub(" "; "_") | sub("loclists"; "loc")),
        ((.warnings | length) - (.damage | length) | select(. > 0))] | join(" ")'

# expected KIND: the exit status and the summary, as a pattern, when unit 1 is the one hurt.
expected() {
    case $1 in
    aranges-wrong) echo '0 ====== .debug_aranges' ;;
    gdb-index-stale | gdb-index-wrong) echo '0 ====== .gdb_index' ;;
    ehhdr-*) echo '0 ====== .eh_frame_hdr' ;;
    eh-zeroed) echo '0 ====== .eh_frame' ;;
    # Only some linkers put a function of the stack first.
    eh-early-end | eh-fde-length) echo '0 ======?( .eh_frame)' ;;
    comment-past-eof) echo '0 ====== .comment' ;;
    info-past-eof) echo '0 ====== .debug_info' ;;
    symtab-*) echo '0 ====== .symtab' ;;
    loclists-zlib) echo '0 ====== .debug_loc .debug_loc' ;;
    shstrndx-bad) echo '0 ====== ELF_header' ;;
    shdr-cut) echo '0 ====== section_table ELF_header?( .symtab)' ;;
    shdr-removed) echo '0 ------ ELF_header' ;;
    exe-cut) echo '0 ------ section_table' ;;
    # An inline function has no ELF symbol to fall back on.
    str-cut) echo '0 [=l]===== .debug_str' ;;
    line-str-cut) echo '0 [=n][=n][=n][=n][=n][=n] .debug_line_str' ;;
    build-id-changed) echo '3 ------ 2' ;;
    core-cut-notes) echo '3 ==---- notes 1' ;;
    # The stack comes last, and where the cut falls in it differs from run to run.
    core-cut-99) echo '[03] ==*(=)*(-) 1' ;;
    core-cut-*) echo '3 ==---- 1' ;;
    core-note-size | core-nt-file-count) echo '0 ====== notes' ;;
    *) echo '0 ======' ;;
    esac
}

# The same, when unit 3 is hurt, which has the third frame.
expected_on_stack() {
    case $1 in
    # A function that is read only in part may have lost an inline frame.
    unit-dies) echo '@(0 ==[=n]|3 ===)=== .debug_info?( .debug_str)' ;;
    unit-length-short) echo '@(0 ==[=n]|3 ===)=== .debug_info' ;;
    unit-*) echo '0 ==n=== .debug_info' ;;
    line-*) echo '0 ==n=== .debug_line' ;;
    esac
}

# crash_units COMPILER FLAG...: leaves the undamaged report in sound.json.
crash_units() {
    local unit
    for unit in 0 1 2 3 4; do
        "$@" -g -O2 -DUNIT=$unit -c -o $unit.o "$PROGRAMS/five_units.c"
    done
    "$@" -o prog ./?.o
    crash ./prog
    assert_like_gdb
    "$FASTBT" --json core prog >sound.json
    output=$(<sound.json)
    assert_json '[.threads[0].frames[] | select(.module | test("libc") | not).function] | join(" ")' \
        'poke leaf compare sorter outer main'
    mv prog sound
}

# check_kinds EXPECTATION PATTERN
check_kinds() {
    local folder kind summary count=0
    local -A statuses
    folder=$(mktemp -d -p .)
    cd "$folder"
    "$TOOLS/damage.py" --each "$2" ../sound ../core
    for kind in *; do
        statuses[$kind]=0
        capped --json "$kind/core" "$kind/prog" >"$kind/json" 2>"$kind/said" || statuses[$kind]=$?
    done
    jq --raw-output --slurpfile sound ../sound.json "$SUMMARY" -- */json >../summaries
    shopt -s extglob
    while read -r kind summary; do
        # shellcheck disable=SC2053
        [[ "${statuses[$kind]} $summary" == $("$1" "$kind") ]] || fail "$kind" "$(<"$kind/said")" \
            "expected: $("$1" "$kind")" "  actual: ${statuses[$kind]} $summary"
        count=$((count + 1))
    done <../summaries
    assert_equal $count ${#statuses[@]}
    assert_equal "$(cat -- */said)" "$(jq --raw-output '"fastbt: warning: " + .warnings[]' -- */json)"
    assert_empty "$(sort -- */said | grep ' at offset ' | uniq --repeated)"
    cd ..
}

check_build() {
    local kinds=.
    if [[ $2 == -gdwarf-4 ]]; then kinds='(?!line-str-cut)'; fi
    crash_units "$@"
    check_kinds expected "$kinds"
    DAMAGE_UNIT=3 check_kinds expected_on_stack 'unit-|line-(?!str)'
}

@test "gcc, DWARF 4, gold" {
    check_build gcc -gdwarf-4 -fuse-ld=gold
}

@test "gcc, DWARF 5" {
    check_build gcc -gdwarf-5
}

@test "clang, DWARF 4" {
    check_build clang -gdwarf-4 -gdwarf-aranges
}

@test "clang, DWARF 5, lld" {
    check_build clang -gdwarf-5 -gdwarf-aranges -fuse-ld=lld -Qunused-arguments
}

# Without .debug_aranges every unit's header is read, and the next one has to be searched for.
expected_without_hints() {
    case $1 in
    unit-dies) echo '0 ======' ;;
    *) echo '0 ====== .debug_info' ;;
    esac
}

@test "the units after a bad one are found without hints" {
    crash_units clang -gdwarf-5
    refute_section sound .debug_aranges
    check_kinds expected_without_hints unit-
}

@test "damage is told with its file, section, offset and remedy, and many of a kind are counted" {
    local offset
    crash_units gcc
    offset=$(llvm-dwarfdump sound | awk -F : '/Compile Unit/ && ++count == 4 { print $1 }')
    DAMAGE_UNIT=3 "$TOOLS/damage.py" line-version sound first
    DAMAGE_UNIT=2 "$TOOLS/damage.py" line-version first second
    DAMAGE_UNIT=3 "$TOOLS/damage.py" unit-version sound prog
    run_fastbt 0 core prog
    assert_matches "$output" '^#2 .* in compare \(\)$'
    assert_equal "$stderr" "fastbt: warning: prog: .debug_info at offset $(printf %#x "$offset"): bad unit header; went on at the next sound unit"
    run_fastbt 0 --json core second
    assert_json '.damage[] | [.file, .section, .count]' '["second",".debug_line",2]'
    assert_contains "$stderr" '(and 1 more like it)'
}
