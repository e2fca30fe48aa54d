#!/usr/bin/env bats
# Today's fastbt against the released one, built from the history: scripts written for the release
# keep working, and what it stored still opens.

load sandbox

FIRST_RELEASE=c66cc3a
OLD=$RELEASES/$FIRST_RELEASE/fastbt
CORE=$BATS_FILE_TMPDIR/core PROG=$BATS_FILE_TMPDIR/prog

setup_file() {
    build_release "$FIRST_RELEASE"
    cd "$BATS_FILE_TMPDIR"
    echo 'neither a core nor a report' >notes
    crash_sample gcc sample.c -O2
    head -c 20000 core >cut.core
    # Another program, for the comparisons that must differ.
    gcc -g -O2 -o other "$PROGRAMS/chain.c"
    prepare_sandbox
}

released_subcommands() {
    "$OLD" --help | sed -n '/^Subcommands/,/^Example/p' | sed '$d; s/.*--help://' | tr -s ', ' '\n'
}

# options_in_help [SUBCOMMAND]: each option of the release, with a value if it takes one.
options_in_help() {
    "$OLD" "$@" --help | sed '/^Example/d' |
        grep -oP "(?<![\w'-])--?[a-zA-Z][a-z-]*(=[a-z]+| (DIR|FILE|OUT|CORE|CMD|MB|N|S)\b)?" |
        sed -E 's/ (MB|N|S)$/ 1/; s/ CMD$/ bt/; s/ (DIR|FILE|OUT|CORE)$/ name/' | sort -u
}

# assert_same_status STATUS ARGUMENT...
assert_same_status() {
    FASTBT=$OLD run_fastbt "$@"
    run_fastbt "$@"
}

# Each key's path in the JSON in $output, with the type of its value unless that is null.
json_shape() {
    # shellcheck disable=SC2016
    json 'paths as $path | getpath($path) | type as $type |
        ($path | map(strings) | join(".")) | ., "\(.): \($type | select(. != "null"))"' | sort -u
}

# assert_keys_kept ARGUMENT...
assert_keys_kept() {
    run --separate-stderr "$OLD" "$@"
    local released
    released=$(json_shape)
    assert_contains "$released" 'schema: number'
    run_fastbt "$status" "$@"
    assert_empty "$(comm -23 - <(json_shape) <<<"$released")"
}

@test "every subcommand and option in the release's help is accepted" {
    local subcommand subcommands option count=0
    subcommands=$(released_subcommands)
    # --help comes last, so the option is read and nothing is done.
    for subcommand in '' ${subcommands:?}; do
        run_fastbt 2 ${subcommand:+"$subcommand"} --no-such-option --help
        while read -ra option; do
            run_fastbt 0 ${subcommand:+"$subcommand"} "${option[@]}" --help
            count=$((count + 1))
        done < <(options_in_help ${subcommand:+"$subcommand"})
        if [[ $subcommand ]]; then assert_contains "$output" "fastbt $subcommand"; fi
    done
    assert_equal "$count" 67 # all that the release's help names
}

@test "exit statuses are the release's" {
    cd "$BATS_FILE_TMPDIR"
    assert_same_status 0 core prog
    assert_same_status 1 absent
    assert_same_status 2 --thread none core
    assert_same_status 3 cut.core prog
    assert_same_status 0 -batch -ex bt prog core
    assert_same_status 1 -batch -ex nonsense prog core
    assert_same_status 7 -batch -ex 'quit 7' prog core
    assert_same_status 0 index prog
    assert_same_status 1 index absent
    assert_same_status 0 addr2line -e prog 0x1000
    assert_same_status 1 addr2line -e absent 0x1000
    assert_same_status 2 slim core
    assert_same_status 0 inspect prog
    assert_same_status 1 inspect absent
    assert_same_status 0 compare prog prog
    assert_same_status 3 compare prog other
    assert_same_status 0 triage core
    assert_same_status 3 triage core notes
    assert_same_status 1 triage notes
    assert_same_status 2 coredump lower=case
    assert_same_status 2 watch operand
}

@test "every JSON key of the release is still written, with the same type" {
    cd "$BATS_FILE_TMPDIR"
    assert_keys_kept --json --full core prog
    assert_keys_kept --json cut.core prog
    assert_keys_kept triage --json core notes
    assert_keys_kept inspect --json other
    assert_keys_kept compare --json prog other
    assert_keys_kept compare --json core prog core prog
}

@test "the release's reports group with new crashes of the same bugs" {
    local bug
    build gcc causes.c -O2
    mkdir pile
    for bug in null check_balance free_twice; do
        crash ./prog $bug request
        "$OLD" --json core prog >pile/$bug.json
        crash ./prog $bug timer
        mv core pile/$bug.core
    done
    run_fastbt 0 triage --json pile
    assert_json '.groups | map([.kind, .count]) | sort' \
        '[["assertion",2],["heap-corruption",2],["null-pointer",2]]'
}

@test "symbolize completes the release's report of a stripped program" {
    local id
    build gcc endings.c -O2
    id=$(readelf -n prog | sed -n 's/.*Build ID: //p')
    split_debug prog "debug/.build-id/${id:0:2}/${id:2}.debug"
    local how summary='[.signature, .cause.place, (.threads[0].frames | map([.function, .line]))]'
    for how in handled second assert; do
        crash ./prog "$how"
        "$OLD" --json core >old.json
        run_fastbt 0 symbolize --json --debug-dir debug old.json
        assert_json "$summary" "$("$FASTBT" --json --debug-dir debug core | jq -c "$summary")"
    done
}

@test "the release's slim core gives the whole core's backtrace" {
    "$OLD" slim --full "$CORE" "$PROG" -o slim.core
    run_fastbt 0 "$CORE" "$PROG"
    local whole=$output
    run_fastbt 0 slim.core "$PROG"
    assert_contains "$(crashed_functions)" "$SAMPLE"
    assert_equal "$output" "$whole"
    assert_empty "$stderr"
}

@test "the release's cache is used or rebuilt without a word" {
    run_fastbt 0 --no-cache "$CORE" "$PROG"
    local uncached=$output
    # A complete index of the program, and a partial one of the C library.
    "$OLD" index "$PROG"
    "$OLD" "$CORE" "$PROG" >/dev/null
    assert_equal "$(find "$XDG_CACHE_HOME" -name '*.index' | wc -l)" 2
    run_fastbt 0 "$CORE" "$PROG"
    assert_equal "$output" "$uncached"
    assert_empty "$stderr"
    run_fastbt 0 --verbose "$CORE" "$PROG"
    assert_matches "$stderr" 'index of .*/libc.so.6: loaded'
}

@test "watch resumes at the release's cursor, and writes its fields; coredump lists its keys" {
    start_sandbox
    inside "$OLD" watch --once
    store
    inside "$OLD" watch --once
    local first=$PID
    store
    watch_once
    assert_json 'map(.COREDUMP_PID) | join(" ")' "$first $PID"
    assert_json '(.[0] | keys | map(select(startswith("_") | not))) - (.[1] | keys)' '[]'
    assert_json 'map([.MESSAGE_ID, .PRIORITY, .FASTBT_RESULT, .FASTBT_SIGNATURE]) | unique | length' 1

    local released
    released=$(inside "$OLD" coredump --list --json)
    run_inside 0 coredump --list --json
    assert_json "contains($released) and length == 2" true
}

@test "both releases' journal entries open whole, and group with today's, which have the record" {
    build_release eb6a416
    start_sandbox
    cp "$RELEASES/eb6a416/fastbt" "$PUBLIC/second"
    inside "$OLD" watch --once
    store
    inside "$OLD" watch --once
    store
    inside "$PUBLIC/second" watch --once
    store
    watch_once
    json '.[]' >entries
    assert_json 'map(.FASTBT_SIGNATURE_VERSION)' '[null,null,"3"]'
    local stored
    stored=$(json '.[] | [.FASTBT_SIGNATURE, .FASTBT_CAUSE_KIND, .FASTBT_CAUSE]')
    jq -c 'if .FASTBT_SIGNATURE_VERSION then .FASTBT_CAUSE = "nonsense" else . end' entries >changed
    run_fastbt 0 symbolize --json changed
    assert_json '[.signature, .cause.kind, .cause.text]' "$stored"
    run_fastbt 0 triage --json changed
    assert_json '.groups | map(.count)' '[3]'
}

@test "the release's reports keep their signatures, and the changelog's step regroups them" {
    local bug
    build g++ places.cc -O2
    for bug in on_login compact load save recover rotate settle_first settle_second decide; do
        crash ./prog "$bug"
        "$OLD" --cache-dir old --json core >>stored
        crash ./prog "$bug" again
        mv core "core.$bug"
    done
    run_fastbt 0 triage --json stored
    assert_equal "$(json '.groups[].signature' | sort)" "$(jq -r .signature stored | sort -u)"
    jq -c '.signature_provisional = true' stored >marked
    run_fastbt 0 triage --json marked core.*
    assert_json '.groups | map(.count)' '[2,2,2,2,2,2,2,2,2]'
    run_fastbt 0 --json core.decide
    assert_json .signature "$(tail -n 1 stored | jq -r .signature)"
}

@test "the second release's spool is counted and read, and its collectors find today's samples" {
    build_release eb6a416
    build gcc lingers.c
    crash ./prog
    mkfifo ready
    ./prog wait >ready 3>&- &
    WATCHER=$! # which teardown ends
    read -r -t 20 <ready
    FASTBT=$RELEASES/eb6a416/fastbt run_fastbt 0 capture --spool spool --samples 2 "$WATCHER" <core
    run_fastbt 0 capture --spool spool --samples 2 "$WATCHER" <core
    run_fastbt 0 capture --spool spool --samples 2 "$WATCHER" <core
    assert_contains "$stderr" 'has enough samples'
    local report
    for report in spool/*.json; do
        assert_matches "$report" "^spool/$(jq -r .signature "$report")-[0-9]{16}-$WATCHER.json$"
        run_fastbt 0 "${report%.json}.core" prog
        assert_contains "$output" 'charge (account=424242)'
    done
    run_fastbt 0 triage --json spool
    assert_json '.groups | map(.count)' '[2]'
}
