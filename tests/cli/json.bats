#!/usr/bin/env bats
# The report of --json, as docs/reference/json.md describes it.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    crash_sample gcc sample.c -O2
    CORE=$(realpath core) PROG=$(realpath prog)
    export CORE PROG
}

@test "one line, with the schema, the process and the signal" {
    run_fastbt 0 --json "$CORE" "$PROG"
    assert_equal "${#lines[@]}" 1
    assert_json '[.schema, .warnings]' '[1,[]]'
    assert_json '.process | [.name, .executable]' "[\"prog\",\"$PROG\"]"
    assert_json '.process.pid == .threads[0].lwp' true
    assert_matches "$(json .process.architecture)" '^x86.64$'
    assert_json '.signal | [.number, .name, .description]' '[6,"SIGABRT","Aborted"]'
}

@test "a fault has its code and address" {
    crash_chain -O2
    run_fastbt 0 --json core prog
    assert_json '.signal | [.name, .code, .address]' '["SIGSEGV",1,"0x0"]'
}

@test "modules have their build id, state and debug file" {
    local libc
    libc=$(realpath "$(gcc -print-file-name=libc.so.6)")
    run_fastbt 0 --json "$CORE" "$PROG"
    assert_json '.modules[] | select(.path | endswith("/prog")) | "\(.build_id) \(.state)"' \
        "$(build_id "$PROG") verified"
    assert_json '.modules[] | select(.path | endswith("/libc.so.6")) | .debug_file' \
        "$(debug_path /usr/lib/debug "$libc")"
    assert_json '.modules[] | select(.path | contains("/ld-linux")) | .state' unused
}

@test "each frame lies within its module" {
    local start pc end
    run_fastbt 0 --json "$CORE" "$PROG"
    # shellcheck disable=SC2016
    json 'INDEX(.modules[]; .path) as $modules | .threads[].frames[]
        | "\($modules[.module].start) \(.pc) \($modules[.module].end)"' >ranges
    [[ -s ranges ]]
    while read -r start pc end; do
        ((start <= pc && pc < end)) || fail "$pc is outside $start-$end"
    done <ranges
}

@test "threads say why their stacks ended" {
    run_fastbt 0 --json "$CORE" "$PROG"
    assert_json '[.threads[] | [.number, .complete, .end]]' \
        '[[1,true,"main"],[2,true,"outermost"],[3,true,"outermost"]]'
}

@test "frames say whether they are inline, and how they were found" {
    run_fastbt 0 --json "$CORE" "$PROG"
    assert_json '[.threads[0].frames[] | select(.inline).function]' '["put_cell","put_row","serve"]'
    assert_json '[.threads[].frames[0].found_by] | unique' '["registers"]'
    assert_json '.threads[0].frames[] | select(.function == "store").found_by' signal-context
    assert_json '.threads[1].frames[] | select(.function == "worker").found_by' frame-pointer
}

@test "the threads and frames are those of the text report" {
    local text
    text=$("$FASTBT" "$CORE" "$PROG" | sed -En -e '/^Thread /p' \
        -e 's/^#([0-9]+) +(0x\w+ in )?([^ ]+) \(.*\) at (.*)/\1 \3 \4/p')
    run_fastbt 0 --json "$CORE" "$PROG"
    assert_contains "$text" put_cell
    assert_json '.threads | reverse[] | "Thread \(.number) (Thread \(.pthread) (LWP \(.lwp))):",
        (.frames[] | select(.line) | "\(.level) \(.function) \(.file):\(.line)")' "$text"
}

@test "every key is documented" {
    local key keys manual
    manual=$(<"$BATS_TEST_DIRNAME/../../docs/reference/json.md")
    run_fastbt 0 --json "$CORE" "$PROG"
    assert_json .schema 1
    keys=$(json '[paths[] | strings] | unique[]')
    for key in ${keys:?}; do
        assert_contains "$manual" "\`$key\`"
    done
}
