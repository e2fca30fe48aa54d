#!/usr/bin/env bats
# `coredump` and `watch`, against the real systemd-coredump, journald and coredumpctl.

load sandbox

FOLDER=/var/lib/systemd/coredump CRASH_ID=MESSAGE_ID=fc2e22bc6ee647b6b90729ab34a250b1
FRAME='log_in \(password=0x\w+ "hunter2", attempt=1\) at .*secret.c:[0-9]+'

setup_file() {
    prepare_sandbox
}

@test "coredump reports the newest crash, or the one that matches" {
    start_sandbox
    run_inside 1 coredump
    assert_contains "$stderr" 'no stored crash'
    store
    local first=$PID match
    store "$PUBLIC/other.name"
    inside rm "$(stored_file)"
    run_inside 1 coredump
    assert_matches "$stderr" "process $PID .* is gone; .*MaxUse"
    for match in "$first" prog "$PUBLIC/prog" COREDUMP_COMM=prog; do
        run_inside 0 coredump "$match"
        assert_equal "$output" "$("$FASTBT" "$PUBLIC/core")"
    done
    run_inside 0 coredump --short prog
    assert_matches "$output" $'\nTime: [0-9-]+ [0-9:]+ UTC  Host: .'
    run_inside 0 coredump --debug prog <<<bt
    assert_equal "$output" "$("$FASTBT" debug "$PUBLIC/core" <<<bt)"
    run_inside 0 coredump --interpreter=mi prog <<<-stack-list-frames
    assert_matches "$output" '^\^done,stack=.*func="log_in"'
    local request='{"seq":1,"type":"request","command":"stackTrace","arguments":{"threadId":1}}'
    run_inside 0 coredump --interpreter=dap prog <<<"Content-Length: ${#request}"$'\r\n\r\n'"$request"
    assert_contains "$output" '"name":"log_in"'
    run_inside 0 coredump --json prog
    assert_json 'del(.core)' "$("$FASTBT" --json "$PUBLIC/core" | jq -c 'del(.core)')"
    assert_matches "$(json .core.path)" "^$FOLDER/core\.prog\."
    run_inside 0 coredump --list
    assert_matches "$output" " $first +0 +SIGSEGV +present +$PUBLIC/prog$"
    run_inside 0 coredump --list --json prog other.name
    assert_json 'map([.pid, .state])' "[[$first,\"present\"],[$PID,\"missing\"]]"
    run_inside 1 coredump "$first" other.name
    run_inside 2 coredump lower=case
}

@test "the stack in systemd's own message is completed, and a module's build id counts" {
    start_sandbox
    store
    local frame='=> #[0-9]+ log_in at .*secret.c:[0-9]+' id
    inside coredumpctl info "$PID" >listing
    run_fastbt 3 symbolize listing
    assert_matches "$output" "$frame"
    assert_matches "$output" '^Cause: .*SIGSEGV'
    inside journalctl --identifier systemd-coredump >journal
    run_fastbt 3 symbolize journal --lib-dir "$PUBLIC"
    assert_matches "$output" "$frame"
    # Other releases list every module, and syslog joins the lines.
    id=$(readelf --notes "$PUBLIC/prog" | sed -n 's/.*Build ID: //p')
    sed "s/Stack trace of/Module prog with build-id $id\n&/; s/^ *//" journal |
        sed -z 's/\n/#012/g' >syslog
    run_fastbt 3 symbolize syslog --lib-dir "$PUBLIC"
    assert_matches "$output" "$frame"
    refute_contains "$stderr" "$PUBLIC"
    sed "s/Stack trace of/Found module prog with build-id: 00$id\n&/" journal >other
    run_fastbt 3 symbolize other --lib-dir "$PUBLIC"
    refute_contains "$output" secret.c
    assert_contains "$stderr" 'its build id differs'
}

@test "without a journal, the folder's names and xattrs answer" {
    start_sandbox
    store
    local first=$PID
    store "$PUBLIC/other.name"
    inside cp "$(stored_file)" "$FOLDER/core.no\\x2exattr.7.0.42.1000000.zst"
    # systemd 239 writes seconds here, which as microseconds would make this crash the oldest.
    inside python3 -c 'import os, sys; os.setxattr(sys.argv[1], "user.coredump.timestamp", b"4000000000")' \
        "$(stored_file)"
    inside cp "$(stored_file)" "$FOLDER/core.later.7.0.43.1000000000000000.zst"
    inside mount -t tmpfs tmpfs /run/log/journal
    run -1 inside coredumpctl list
    run_inside 0 coredump --list --json later other.name
    assert_json 'map(.pid)' "[43,$PID]"
    run_inside 0 coredump --list --json no.xattr prog
    assert_json 'map([.pid, .uid, .executable])' "[[42,7,null],[$first,0,\"$PUBLIC/prog\"]]"
    run_inside 0 coredump "$PUBLIC/other.name"
    assert_matches "$output" "$FRAME"
    run_inside 1 coredump "$first" other.name
}

@test "a core in the journal, a truncated one, none, and somebody else's" {
    start_sandbox Storage=journal
    watch_once
    store
    run_inside 0 coredump
    assert_matches "$output" "$FRAME"
    configure Storage=none
    store
    run_inside 1 coredump
    assert_matches "$stderr" 'no core was stored; .*Storage'
    configure
    store "$PUBLIC/prog" "$PUBLIC/core" 65536
    run_inside 3 coredump
    assert_matches "$stderr" 'truncated when it was stored; raise ProcessSizeMax'
    run -1 inside setpriv --reuid 65534 --regid 65534 --clear-groups "$PUBLIC/fastbt" coredump
    assert_contains "$output" 'not yours to read; run fastbt as root'
    watch_once
    assert_json 'map(.FASTBT_RESULT)' '["clean","none","not-clean"]'
    assert_matches "$(json '.[1] | .FASTBT_SIGNATURE + " " + .FASTBT_SIGNATURE_PROVISIONAL')" '^[0-9a-f]{16} 1$'
    assert_contains "$(json '.[2].MESSAGE')" 'truncated when it was stored'
}

@test "coredumpctl debug, with and without -A, and once the executable is gone" {
    start_sandbox
    cp "$PUBLIC/prog" .
    crash ./prog
    store "$PWD/prog" core
    run -0 inside coredumpctl -q debug --debugger="$FASTBT"
    assert_matches "$output" "$FRAME"
    run -0 inside env SYSTEMD_DEBUGGER="$FASTBT" coredumpctl -q debug -A '-batch -ex "bt 1"'
    assert_matches "$output" "$FRAME"
    refute_contains "$output" ' main ('
    rm prog
    run -3 inside env SYSTEMD_DEBUGGER="$FASTBT" coredumpctl -q debug
    assert_matches "$output" '^#0 '
}

@test "watch follows the journal without privileges, and ties its entry to the crash" {
    start_sandbox
    store
    inside install -d -o 65534 /run/state
    inside chgrp -R systemd-journal /run/log/journal
    "${ENTER[@]}" setpriv --reuid 65534 --regid 65534 --groups root,systemd-journal \
        "$PUBLIC/fastbt" watch --no-cache --cursor-file /run/state/cursor 3>&- &
    # shellcheck disable=SC2034 # teardown ends it
    WATCHER=$!
    eventually inside test -e /run/state/cursor
    store
    eventually has_entries 1
    assert_json 'map([.COREDUMP_PID, .COREDUMP_EXE, .FASTBT_RESULT, ._UID] | join(" "))[]' \
        "$PID $PUBLIC/prog clean 65534"
    assert_matches "$(json '.[].MESSAGE')" 'log_in \(\) at '
    refute_contains "$output" hunter2
    refute_contains "$(json '.[].MESSAGE')" ' | '
    assert_json '.[] | [.FASTBT_CAUSE_KIND, .FASTBT_SIGNATURE]' \
        "$("$FASTBT" --json "$PUBLIC/core" | jq -c '[.cause.kind, .signature]')"
    assert_json '.[].FASTBT_CAUSE' 'null pointer dereference (SIGSEGV, SEGV_MAPERR)'
    assert_json '.[].FASTBT_SIGNATURE_PROVISIONAL' 0
    assert_matches "$(json '.[].FASTBT_PLACE')" '^log_in at .*secret.c:[0-9]+$'
    assert_json '.[].FASTBT_CRASH_CURSOR' \
        "$(inside journalctl --output json "$CRASH_ID" "COREDUMP_PID=$PID" | jq -r .__CURSOR)"
}

@test "triage with no path groups the stored crashes" {
    start_sandbox
    store
    store
    configure Storage=journal
    store
    run_inside 0 triage --json </dev/null
    assert_json '.groups | map([.count, .programs])' "[[3,[\"$PUBLIC/prog\"]]]"
}

@test "watch resumes at its cursor, and --strings shows strings" {
    start_sandbox
    watch_once
    store
    watch_once
    local first=$PID
    store
    watch_once --strings
    watch_once
    assert_json 'map(.COREDUMP_PID) | join(" ")' "$first $PID"
    assert_matches "$(json '.[1].MESSAGE')" "$FRAME"
    store
    watch_once --values
    assert_matches "$(json '.[2].MESSAGE')" 'log_in \(password=0x\w+ <string>, attempt=1\) at '
}

@test "watch warns of a bad cursor file, and goes on from the journal's end" {
    start_sandbox
    watch_once
    store
    local content id=0123456789abcdef0123456789abcdef
    local future="s=$id;i=1;b=$id;m=1;t=fffffffffffff;x=1"
    for content in 'nonsense\n' '' '\0\0\0' "$future"; do
        printf %b "$content" >state/fastbt/cursor
        run_inside 0 watch --once
        assert_contains "$stderr" 'holds no journal cursor'
    done
    sed -i 's/$/\r/' state/fastbt/cursor
    store
    watch_once
    assert_json 'map(.COREDUMP_PID)' "[\"$PID\"]"
}

@test "no field has the program's data, unless it is asked for" {
    start_sandbox
    mkdir "$PUBLIC/leaky"
    watch_once
    (cd "$PUBLIC/leaky" && build gcc leaky.c -O0)
    local route
    for route in load call format assert; do
        (cd "$PUBLIC/leaky" && crash ./prog "$route" 5ec2e75ec2e7)
        store '' "$PUBLIC/leaky/core"
        [[ $route != load ]] || run_inside 0 coredump --json --no-args
        [[ $route != load ]] || assert_json .process.command ./prog
    done
    cp state/fastbt/cursor before
    watch_once
    refute_contains "$output" 5ec2e75ec2e7
    refute_contains "$output" $((0x5ec2e75ec2e7))
    assert_contains "$(json '.[1].MESSAGE')" '#0  <address> in ?? ()'
    assert_contains "$(json '.[2].FASTBT_CAUSE')" 'assertion failed: <string> ('
    assert_contains "$(json '.[3].FASTBT_CAUSE')" 'assertion failed: secret == 0 ('
    watch_once --values --cursor-file before
    assert_json '.[4:] | map(.FASTBT_CAUSE | contains("5ec2e75ec2e7"))' '[true,true,false,false]'
    assert_contains "$(json '.[7].MESSAGE')" './prog assert 5ec2e75ec2e7'
    assert_json '(.[:4] | map(.FASTBT_SIGNATURE)) == (.[4:] | map(.FASTBT_SIGNATURE))' true
}

@test "the entry of a stripped program has offsets, and is symbolized later" {
    start_sandbox
    mkdir "$PUBLIC/bare"
    watch_once
    (cd "$PUBLIC/bare" && build gcc chain.c -O2 && cp prog "$OLDPWD/whole" && strip prog && crash ./prog)
    store '' "$PUBLIC/bare/core"
    watch_once
    assert_matches "$(json '.[0].MESSAGE')" '^#0 .* \?\? \(\) \[[0-9a-f]{40}\+0x[0-9a-f]+\]$'
    json '.[0]' >entry.json
    mv whole "$PUBLIC/bare/prog"
    run_fastbt 0 symbolize entry.json
    assert_equal "$(crashed_functions)" "$CHAIN"
    assert_contains "$output" "$("$FASTBT" "$PUBLIC/bare/core" | grep ^Signature)"
}

@test "a long message keeps the cause and the crashing thread, and says what it left out" {
    start_sandbox
    mkdir "$PUBLIC/long"
    watch_once
    {
        echo '#include <pthread.h>'
        echo 'int pause(void); void step0(void) { *(volatile int *)0 = 0; }'
        seq 1500 | awk '{ print "void step" $1 "(void) { step" $1 - 1 "(); }" }'
        echo 'int main(void) { pthread_t t; pthread_create(&t, 0, (void *)pause, 0); step1500(); }'
    } >"$PUBLIC/long/long.c"
    (cd "$PUBLIC/long" && gcc -g -pthread long.c -o prog && crash ./prog)
    store '' "$PUBLIC/long/core"
    watch_once
    assert_json '.[0].MESSAGE | utf8bytelength | . > 40000 and . < 48000' true
    assert_json '.[0].MESSAGE | split("\n")[1:7] | map(.[:5]) | join(",")' \
        'Cause,Place,Signa,Core ,Progr,'
    assert_matches "$(json '.[0].MESSAGE | split("\n")[7:9] | join("")')" '^Thread 1 .*:#0 .*step0 '
    assert_matches "$(json '.[0].MESSAGE')" '^\[\.\.\. [0-9]+ lines left out'
}

@test "coredump takes a unit's name and --since, and shows the unit" {
    start_sandbox
    store
    local fields=("$CRASH_ID" "COREDUMP_FILENAME=$(stored_file)" COREDUMP_COMM=prog) word
    inside log-entry "${fields[@]}" COREDUMP_PID=2 COREDUMP_UNIT=login.service
    inside log-entry "${fields[@]}" COREDUMP_PID=3 COREDUMP_UNIT=user@0.service COREDUMP_USER_UNIT=mail.service
    for word in login login.service; do
        run_inside 0 coredump "$word"
        assert_equal "$output" "Unit: login.service"$'\n'"$("$FASTBT" "$PUBLIC/core")"
    done
    run_inside 0 coredump --list --json mail.service
    assert_json 'map([.pid, .unit])' '[[3,"mail.service"]]'
    inside log-entry "${fields[@]}" COREDUMP_PID=4 COREDUMP_SIGNAL=6 COREDUMP_UNIT=$'a\e[2J.service' \
        "COREDUMP_EXE=/opt$(printf '/é%d' {1..40})/server"
    inside journalctl --sync
    for word in 40 80 160; do
        output=$(NO_COLOR=1 at_width "$word" "${ENTER[@]}" "$FASTBT" coredump --list)
        (($(wc --max-line-length <<<"$output") <= word))
        assert_matches "$output" '^SIGABRT +\.\.\./.*/server '
        assert_contains "$output" '--long shows everything'
        refute_contains "$output" $'\e'
    done
    output=$(at_width 40 "${ENTER[@]}" "$FASTBT" coredump --list --long)
    assert_matches "$output" $'\e.*SIGABRT.*/opt/é1/.*/server.* 4 .*a.033.2J.service$'
    for word in yesterday -1h '5 min ago' '2001-02-03 04:05' "@$(($(date +%s) - 600))"; do
        run_inside 0 coredump --list --since "$word" login
        assert_matches "$output" ' prog +login.service$'
    done
    run_inside 1 coredump --since "$(date --date '+1 hour' '+%F %T')"
    run_inside 2 coredump --since soon
}

@test "watch shows what a std::string holds only with --strings" {
    start_sandbox
    (mkdir "$PUBLIC/held" && cd "$PUBLIC/held" && build g++ library_objects.cc && crash ./prog)
    watch_once
    store '' "$PUBLIC/held/core"
    watch_once --full
    store '' "$PUBLIC/held/core"
    watch_once --full --strings
    local text
    for text in 'north exchange' 'secret key'; do
        refute_contains "$(json '.[0]')" "$text"
        assert_contains "$(json '.[1].MESSAGE')" "$text"
    done
    assert_contains "$(json '.[0].MESSAGE')" 'crash (venue=<string>, '
}

@test "watch shows an exception's text only with --strings" {
    start_sandbox
    (mkdir "$PUBLIC/thrown" && cd "$PUBLIC/thrown" && build g++ throws.cc && crash ./prog plain)
    watch_once
    store '' "$PUBLIC/thrown/core"
    watch_once
    store '' "$PUBLIC/thrown/core"
    watch_once --strings
    assert_contains "$(json '.[0].FASTBT_CAUSE')" 'std::runtime_error: <string>'
    refute_contains "$(json '.[0]')" 'no quota'
    assert_contains "$(json '.[1].FASTBT_CAUSE')" 'tenant 4711 has no quota'
}

@test "watch throttles and indexes a bug that keeps recurring, and no other" {
    start_sandbox
    watch_once
    store
    store
    store
    store
    store "$PUBLIC/other.name"
    (mkdir "$PUBLIC/new" && cd "$PUBLIC/new" && build gcc leaky.c && crash ./prog)
    store '' "$PUBLIC/new/core"
    watch_once --burst 3
    assert_json 'map(.FASTBT_RESULT) | join(" ")' 'clean clean clean throttled clean clean'
    assert_json '.[3] | [.FASTBT_SIGNATURE, .FASTBT_PLACE]' "$(json '.[0] | [.FASTBT_SIGNATURE, .FASTBT_PLACE]')"
    assert_matches "$("$FASTBT" index --list)" "complete .*$PUBLIC/prog"
}

@test "watch opens only regular files in the folder, and its entries stay text" {
    start_sandbox
    watch_once
    store
    inside ln -s "$PUBLIC/core" "$FOLDER/link"
    inside mkfifo "$FOLDER/fifo"
    local path
    for path in "$PUBLIC/core" "$FOLDER/../../../..$PUBLIC/core" "$FOLDER"/{link,fifo,..}; do
        inside log-entry "$CRASH_ID" "COREDUMP_FILENAME=$path" $'COREDUMP_COMM=\e[2J\xff'
    done
    run_inside 1 coredump
    assert_contains "$stderr" 'may be forged'
    inside log-entry "$CRASH_ID" "COREDUMP_FILENAME=$(stored_file)" COREDUMP_EXE=/innocent
    watch_once
    assert_json 'map(.FASTBT_RESULT) | join(" ")' \
        'clean refused refused refused refused refused clean'
    assert_json '.[1].COREDUMP_COMM' '\033[2J\377'
    assert_json 'map(.MESSAGE | type) | unique' '["string"]'
    assert_json 'last.COREDUMP_EXE' "$PUBLIC/prog"
}

@test "watch goes on after a core that takes too long" {
    start_sandbox
    watch_once
    # In the middle of the core lie skippable zstd frames of 4 GB, which are holes on the disk.
    head -c 100 "$PUBLIC/core" | zstd >slow
    for _ in {1..50}; do
        printf '\x50\x2a\x4d\x18\x00\x00\x00\xf0' >>slow
        truncate --size=+$((0xf0000000)) slow
    done
    inside mv slow "$FOLDER/slow"
    inside log-entry "$CRASH_ID" "COREDUMP_FILENAME=$FOLDER/slow"
    store
    watch_once --time-limit 1
    assert_contains "$(json 'first.MESSAGE')" 'limit of 1 s; raise --time-limit'
    assert_json 'map(.COREDUMP_PID)' "[null,\"$PID\"]"
}

# The sanitizer rules out a memory limit.
# bats test_tags=no-asan
@test "watch reports a core that takes too much memory" {
    start_sandbox
    watch_once
    store
    watch_once --memory-limit 1
    assert_json 'map(.FASTBT_RESULT)' '["failed"]'
    assert_contains "$(json 'first.MESSAGE')" 'limit of 1 MB; raise --memory-limit'
}

@test "watch refuses wrong usage" {
    run_fastbt 2 watch --once --burst 0
    assert_contains "$stderr" 'positive number'
    run_fastbt 2 watch --once operand
}

@test "the unit is clean under systemd-analyze, and hardened" {
    sed "s|/usr/bin/fastbt|$FASTBT|" "$BATS_TEST_DIRNAME/../../cmd/systemd/fastbt-watch.service" \
        >fastbt-watch.service
    run -0 systemd-analyze verify ./fastbt-watch.service
    assert_empty "$output"
    run -0 systemd-analyze security --offline=true --threshold=15 ./fastbt-watch.service
}

@test "watch --spool keeps a few reports and slim cores, and refuses an unfit folder" {
    start_sandbox
    watch_once
    store
    store
    store
    watch_once --spool "$PWD/spool" --samples 2
    assert_json length 3
    local signature cores=(spool/*.core)
    signature=$(json '.[0].FASTBT_SIGNATURE')
    assert_equal "$(jq -r .signature spool/*.json | xargs)" "$signature $signature"
    assert_equal "$(stat --format %a spool spool/* | xargs)" '700 600 600 600 600'
    refute_contains "$(cat spool/*.json)" hunter2
    run_fastbt 0 "${cores[0]}"
    assert_matches "$output" "$FRAME"
    run_inside 1 watch --once --spool "$PWD/${cores[0]}"
    assert_contains "$stderr" 'cannot be the spool'
}
