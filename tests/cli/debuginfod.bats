#!/usr/bin/env bats
# Files from a real debuginfod. It cannot be told to listen on loopback alone, so it and its
# clients run in a network namespace that has nothing else.

load plugins

URL=http://127.0.0.1:8002

# Makes $FASTBT run beside a server of the folder `served`.
start_server() {
    unshare --map-root-user --net true || skip 'network namespaces are not available'
    unshare --map-root-user --net sh -c 'ip link set lo up &&
        exec debuginfod -F -v -c 1 -d :memory: -p 8002 served' >server.log 2>&1 3>&- &
    SERVER=$!
    local enter="nsenter --target $SERVER --user --net --preserve-credentials" file
    printf '#!/bin/sh\nexec %s "%s" "$@"\n' "$enter" "$FASTBT" >beside
    chmod +x beside
    FASTBT=$PWD/beside
    export DEBUGINFOD_URLS=$URL DEBUGINFOD_CACHE_PATH=$PWD/downloads no_proxy=127.0.0.1
    wait_until grep -q 'started http server' server.log
    for file in served/*; do wait_until is_served "$enter" "$file"; done
}

wait_until() {
    for _ in {1..600}; do
        if "$@"; then return; fi
        sleep 0.05
    done
    fail "gave up on: $*" "$(<server.log)"
}

# is_served ENTER FILE
is_served() {
    local kind=executable
    if [[ $2 == *.debug ]]; then kind=debuginfo; fi
    rm -rf probe
    DEBUGINFOD_CACHE_PATH=$PWD/probe $1 debuginfod-find $kind "$(build_id "$2")" &>/dev/null
}

teardown() {
    [[ -n ${SERVER-} ]] || return 0
    kill -KILL "$SERVER"
    wait "$SERVER" 2>/dev/null || true
}

# The client leaves a folder for each build id that it asked for.
asked_for() {
    find downloads -mindepth 1 -type d -printf '%f\n' 2>/dev/null | sort
}

crash_and_split() {
    crash_host
    split_debug prog served/prog.debug
    split_debug plugin.so served/plugin.debug
}

@test "debug files, for the modules on a stack only, and not when told not to" {
    build_plugin -O0
    mv plugin.so idle.so
    build_host
    crash "LD_PRELOAD=$PWD/idle.so" ./prog open:./plugin.so
    split_debug prog served/prog.debug
    split_debug plugin.so served/plugin.debug
    split_debug idle.so served/idle.debug
    start_server

    run_fastbt 0 --no-debuginfod core
    refute_contains "$output" plugin_step
    run_fastbt 0 -batch -iex 'set debuginfod enabled off' -ex bt prog core
    refute_contains "$output" plugin_step
    assert_empty "$(asked_for)"

    assert_chain "$ONCE" core
    assert_contains "$output" guest.c:
    assert_equal "$(asked_for)" "$( (build_id prog && build_id plugin.so) | sort)"
}

@test "an executable that is missing and a library that was replaced" {
    crash_and_split
    mv prog plugin.so served
    build_plugin -O0
    start_server
    assert_chain "$ONCE" core
    assert_contains "$output" guest.c:
    assert_contains "$output" host.c:
}

@test "the file that dwz shared out, for debug files from the server and for local ones" {
    crash_host
    cp prog twin
    mkdir served
    dwz -m served/common.debug -M /nonexistent/common.debug prog twin
    cp prog whole
    split_debug prog served/prog.debug
    start_server
    assert_chain "$ONCE" --no-cache core
    rm -r downloads
    assert_chain "$ONCE" --no-cache core whole
}

@test "a file that the server lacks stays on the list of missing files" {
    crash_and_split
    mv plugin.so gone
    rm served/plugin.debug
    start_server
    run_fastbt 3 core
    assert_matches "$(crashed_functions)" '^visit \?\?'
    assert_contains "$stderr" "plugin.so (build id $(build_id gone))"
    refute_contains "$stderr" 'debuginfod failed'
}

@test "a server that is down or silent is tried once, and the stack is still printed" {
    crash_host
    mkdir served
    cp prog served
    strip --strip-debug prog plugin.so
    start_server
    DEBUGINFOD_URLS=http://127.0.0.1:8003 run_fastbt 0 --verbose core
    assert_equal "$(crashed_functions)" "$ONCE"
    assert_contains "$stderr" 'debuginfod failed'
    assert_equal "$(grep -c 'asked debuginfod' <<<"$stderr")" 1

    rm -rf downloads
    kill -STOP "$SERVER"
    DEBUGINFOD_TIMEOUT=1 DEBUGINFOD_RETRY_LIMIT=0 run_fastbt 0 --verbose core
    assert_equal "$(crashed_functions)" "$ONCE"
    assert_contains "$stderr" 'debuginfod failed'
    assert_equal "$(grep -c 'asked debuginfod' <<<"$stderr")" 1
}

# Sets $FAILING to its URL.
start_failing_server() {
    "$TOOLS/failing_server.py" >server.log 3>&- &
    SERVER=$!
    wait_until test -s server.log
    FAILING=http://127.0.0.1:$(<server.log)
    export DEBUGINFOD_CACHE_PATH=$PWD/downloads DEBUGINFOD_RETRY_LIMIT=0 no_proxy=127.0.0.1
}

@test "an HTTP error or a broken download is told on every run, and an absent file is not" {
    local way
    crash_host
    strip --strip-debug prog plugin.so
    start_failing_server
    for way in 500:500 500:500 503:503 403:403 'cut:8996 bytes' 'mute:Empty reply'; do
        DEBUGINFOD_URLS=$FAILING/${way%:*} run_fastbt 0 --verbose core
        assert_matches "$stderr" "debuginfod failed, and was not asked again: .*${way#*:}"
        assert_equal "$(grep -c 'asked debuginfod' <<<"$stderr")" 1
    done
    DEBUGINFOD_URLS="$FAILING/500 $FAILING/404" run_fastbt 0 --verbose core
    assert_contains "$stderr" 'debuginfod failed on one server'
    assert_equal "$(grep -c 'asked debuginfod' <<<"$stderr")" 2
    DEBUGINFOD_URLS=$FAILING/404 assert_chain "$ONCE" core
    # Now the library answers from its notes of absence.
    DEBUGINFOD_URLS=$FAILING/500 assert_chain "$ONCE" core
    rm -r downloads
    DEBUGINFOD_URLS=file://$PWD/empty assert_chain "$ONCE" core
}

@test "the library's log is shown on request, and one in other words is no proof of absence" {
    crash_host
    strip --strip-debug prog plugin.so
    start_failing_server
    DEBUGINFOD_VERBOSE=1 DEBUGINFOD_URLS=$FAILING/500 run_fastbt 0 core
    assert_contains "$stderr" "fastbt: url 0 $FAILING/500/buildid/"

    mkdir other
    sed 's/server response/remote reaction/' "$(gcc -print-file-name=libdebuginfod.so.1)" >other/libdebuginfod.so.1
    LD_LIBRARY_PATH=$PWD/other DEBUGINFOD_URLS=$FAILING/500 run_fastbt 0 --verbose core
    assert_contains "$stderr" 'debuginfod gave no file, and may have failed'
    assert_equal "$(grep -c 'asked debuginfod' <<<"$stderr")" 2
    assert_empty "$(find downloads -name debuginfo)"
}

@test "earlier downloads are used after the server has failed, wherever they are kept" {
    local folder
    crash_and_split
    start_failing_server
    for folder in downloads "$XDG_CACHE_HOME/debuginfod_client" .debuginfod_client_cache; do
        install -D served/prog.debug "$folder/$(build_id prog)/debuginfo"
        HOME=$PWD DEBUGINFOD_URLS=$FAILING/500 run_fastbt 0 core
        assert_contains "$stderr" 'debuginfod failed'
        assert_contains "$output" host.c:
        rm -r "$folder"
        unset DEBUGINFOD_CACHE_PATH
    done
}

@test "an oversized file does not stop the other downloads" {
    crash_and_split
    truncate --size=2M served/prog.debug served/plugin.debug
    start_server
    DEBUGINFOD_MAXSIZE=1000000 run_fastbt 0 --verbose core
    refute_contains "$stderr" 'debuginfod failed'
    assert_equal "$(grep -c 'asked debuginfod: nothing' <<<"$stderr")" 2
}

@test "symbolize downloads the debug file of a program that is not here" {
    crash_chain -O2
    split_debug prog served/prog.debug
    "$FASTBT" --json core >report.json
    rm prog
    start_server
    run_fastbt 0 symbolize report.json
    assert_equal "$(crashed_functions)" "$CHAIN"
}

@test "the files of a trace in a log" {
    mkdir served
    compile_once served/svc gcc -g -O1 "$PROGRAMS/faulting.c"
    printf '    #0 0x1000  (/gone/svc+0x%s) (BuildId: %s)\n' \
        "$(nm served/svc | awk '/ upload$/ { print $1 }')" "$(build_id served/svc)" |
        sed -E 's/0x1000(  .*0x)0*([0-9a-f]+)\)/0x55550000\2\1\2)/' >log
    start_server
    run_fastbt 3 symbolize --no-debuginfod log
    refute_contains "$output" upload
    run_fastbt 0 symbolize log
    assert_matches "$output" 'upload at .*faulting.c'
}
