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
    echo '{"__CURSOR": "d", "FASTBT_RESULT": "failed"}' >>entries
    run_fastbt 3 triage entries
    assert_contains "$stderr" 'line 4'
}

@test "a frame without a line has its build id and offset" {
    build gcc chain.c -O2 && split_debug prog prog.debug && crash ./prog
    run_fastbt 0 --json core prog
    assert_json '.threads[0].frames[1].build_id' "$(readelf -n prog | sed -n 's/.*Build ID: //p')"
    assert_matches "$(addr2line -fe prog.debug "$(json '.threads[0].frames[1].offset')")" '^serve$'
}
