#!/usr/bin/env bats
# Reports made where programs are stripped, and read where the debug files are.

load helpers

@test "triage reads the journal's entries, whatever form their fields have" {
    jq -nc '{__CURSOR: "c", _HOSTNAME: "node", __REALTIME_TIMESTAMP: "5000000"} |
        . + {MESSAGE: "Started."},
        (. + {FASTBT_RESULT: "clean", FASTBT_SIGNATURE: "0123456789abcdef", COREDUMP_EXE: "/a b",
              FASTBT_CAUSE_KIND: "abort", FASTBT_PLACE: "share_out at app.c:7"} |
            . + {MESSAGE: null, FASTBT_CAUSE: "why"},
            . + {MESSAGE: [27, 10], FASTBT_CAUSE: ("why" | explode)})' >entries
    run_fastbt 0 triage --json - <entries
    assert_json '.groups[] | [.count, .cause, .place, .programs[], .sample_host, .last_seen]' \
        '[2,"why","share_out at app.c:7","/a b","node",5]'
    local plain=$output form
    jq --slurp . entries >array
    sed 's/^/\x1e/' entries >json-seq
    sed 's/^/data: /; G' entries >json-sse
    jq -c '.OTHER = "a\u0000b"' entries >nul
    for form in array json-seq json-sse nul; do
        run_fastbt 0 triage --json - <"$form"
        assert_equal "$(json '.groups[] | del(.sample)')" "$(jq -c '.groups[] | del(.sample)' <<<"$plain")"
    done
    gzip --keep entries
    run_fastbt 1 triage entries.gz
    assert_contains "$stderr" "'gzip -dc <FILE | fastbt triage -'"
    echo '{"__CURSOR": "d", "FASTBT_RESULT": "failed"}' >>entries
    run_fastbt 3 triage entries
    assert_contains "$stderr" 'line 4'
}

@test "a frame without a line has its build id and offset" {
    build gcc chain.c -O2
    split_debug prog prog.debug
    crash ./prog
    run_fastbt 0 --json core prog
    assert_json '.threads[0].frames[1].build_id' "$(readelf -n prog | sed -n 's/.*Build ID: //p')"
    assert_matches "$(addr2line -fe prog.debug "$(json '.threads[0].frames[1].offset')")" '^serve$'
}

FRAMES='[.threads[].frames[] | [.pc, .function, .file, .line, .kind]]'
SUMMARY='[.cause.kind, .cause.place, .signature, .signature_provisional]'

# strip_away FILE: its debug file goes to ./debug, under its build id.
strip_away() {
    local id
    id=$(readelf -n "$1" | sed -n 's/.*Build ID: //p')
    split_debug "$1" "debug/.build-id/${id:0:2}/${id:2}.debug"
}

# assert_like_core [PROGRAM_ARGUMENT]: a report symbolized without the program says what the core does.
assert_like_core() {
    crash ./prog "$@"
    "$FASTBT" --json --no-cache core >report.json
    "$FASTBT" --json --debug-dir debug core >full.json
    assert_equal "$(jq .signature_provisional report.json)" true
    mv prog away
    run_fastbt 0 symbolize --json --debug-dir debug report.json
    mv away prog
    assert_equal "$(json "$FRAMES" | cksum)" "$(jq -c "$FRAMES" full.json | cksum)"
    assert_json "$SUMMARY" "$(jq -c "$SUMMARY" full.json)"
}

@test "symbolize gives the core's frames, place and signature from a debug file alone" {
    local how
    ulimit -s 256
    build gcc endings.c -O2
    strip_away prog
    for how in null handled first second assert deep; do
        echo "$how"
        assert_like_core "$how"
    done
}

@test "symbolize prints inline frames, triage groups by them, and nothing known is lost" {
    build gcc chain.c -O2
    strip_away prog
    assert_like_core
    run_fastbt 0 symbolize --debug-dir debug <report.json
    assert_equal "$(crashed_functions)" "$CHAIN"
    run_fastbt 0 triage --json --debug-dir debug report.json
    assert_json '.groups[].signature' "$(jq -r .signature full.json)"
    run_fastbt 3 symbolize report.json
    assert_contains "$stderr" 'have no name'
    rm prog
    run_fastbt 0 symbolize --json full.json
    assert_json . "$(jq -c . full.json)"
    run_fastbt 1 symbolize core
}

@test "symbolize takes no name from another build" {
    build gcc chain.c -O2
    strip prog
    crash ./prog
    "$FASTBT" --json core >report.json
    build gcc chain.c -O1
    run_fastbt 3 symbolize --json report.json
    assert_json '[.threads[0].frames[0].function, .signature]' "[null,$(jq .signature report.json)]"
}

@test "a slim core needs only debug files, and so does one made from it" {
    local how
    build gcc endings.c -O2 -fomit-frame-pointer
    strip_away prog
    for how in null handled assert first second; do
        crash ./prog "$how"
        "$FASTBT" --json --debug-dir debug core >full.json
        "$FASTBT" slim --no-cache core -o slim
        mv prog away
        "$FASTBT" slim --debug-dir debug slim -o slimmer
        run_fastbt 0 --json --debug-dir debug slimmer
        assert_json "$FRAMES" "$(jq -c "$FRAMES" full.json)"
        assert_json "$SUMMARY" "$(jq -c "$SUMMARY" full.json)"
        mv away prog
    done
    rm prog
    run_fastbt 3 --debug-dir debug core
    assert_matches "$output" '^Signature: \w+ \(provisional\)'
}

@test "symbolize passes over a helper that logs, and aborts in its cold part" {
    build g++ places.cc -O2
    strip_away prog
    assert_like_core recover
    assert_contains "$(json .cause.place.function)" recover
}
