#!/usr/bin/env bats
# Logs, through `symbolize`: what is added, and that nothing else changes.

load helpers

# log_crash [GCC_OPTION...]: the program is `svc`, and its log `log`.
log_crash() {
    compile_once svc gcc -g -O1 "$@" "$PROGRAMS/traced.c"
    "$PWD/svc" 2>log
}

# The three frames of the crash, by the comments on their lines.
crash_frames() {
    grep -n '/\* in ' "$PROGRAMS/traced.c" | sed -E 's/^([0-9]+):.*in ([a-z]+) .*/\2:\1/'
}

added_frames() {
    sed -nE 's/^    => #[0-9]+ (put|upload|main) at .*traced\.c:([0-9]+).*/\1:\2/p'
}

# completed [ARGUMENT...]
completed() {
    "$FASTBT" symbolize "$@" 2>errors || (($? == 3))
}

@test "glibc's frames are completed, however the program was linked and wrote them" {
    local option
    for option in -pie -rdynamic -no-pie; do
        log_crash "$option"
        "$PWD/svc" symbols 2>>log
        run_fastbt 3 symbolize log
        assert_equal "$(added_frames <<<"$output")" "$(crash_frames && crash_frames)"
        assert_contains "$stderr" unproved
    done
    assert_equal "$(sed 's/$/ /' log | completed | grep -c '=> #0 dying ')" 2
    ./svc bare 2>log
    run_fastbt 1 symbolize log
    assert_contains "$stderr" --exe
    assert_equal "$(completed --exe svc log | added_frames)" "$(crash_frames)"
    assert_equal "$(tail -n +2 log | xargs echo stack: | completed --exe svc | added_frames)" "$(crash_frames)"
}

@test "a sanitizer's frames are completed, and those that it has named are left" {
    compile_once svc gcc -g -O1 -fsanitize=address "$PROGRAMS/traced.c"
    ASAN_OPTIONS=symbolize=0 ./svc 2>log || true
    assert_equal "$(completed log | added_frames)" "$(crash_frames)"
    ASAN_OPTIONS=symbolize=1 ./svc 2>log || true
    assert_empty "$(completed log | added_frames)"
}

@test "a trace in the form of LLVM's handler has a place" {
    log_crash
    sed -nE 's/^(.*)\((\+0x\w+)\) ?\[0x(\w+)\]$/0x0000\3 (\1\2)/p' log | awk '{ print " #" NR - 1, $0 }' >llvm
    assert_matches "$(completed llvm)" '^Place: put at '
}

@test "frames beyond main are completed, and a report still ends there" {
    log_crash
    assert_matches "$(completed log)" '=> #[0-9]+ _start$'
    refute_contains "$(completed --short log)" _start
    assert_equal "$(completed log | grep ^Signature)" "$(completed --short log | grep ^Signature)"
}

@test "the journal's JSON is read, unless the watcher has written in it" {
    log_crash
    jq -Rc '{__CURSOR: "c", _HOSTNAME: "node", _PID: "8", MESSAGE: .},
        {__CURSOR: "c", _HOSTNAME: "node", _PID: "9", MESSAGE: [104, 105]}' log >entries
    assert_equal "$(completed --json entries)" "$(completed --json log)"
    assert_matches "$(completed entries)" '^Place: put at '
    echo '{"__CURSOR": "d", "FASTBT_RESULT": "failed"}' >>entries
    run_fastbt 1 symbolize entries
}

@test "a trace is read behind any prefix, with any line ending, and among another's lines" {
    log_crash
    local edit
    for edit in 's/^/Jan 02 12:00:01 node7 svc[88]: /' 's/^/web-1  | /' 's/$/\r/' 's/^/ERROR:/' \
        's/.*/{"log":"&\\n","stream":"stderr"}/' 's/^/\x1b[31m/; s/$/\x1b[0m/' 's/^/GET \/index 500 /'; do
        assert_equal "$edit $(sed "$edit" log | completed | added_frames)" "$edit $(crash_frames)"
    done
    assert_equal "$(tr '\n' '\r' <log | completed | tr '\r' '\n' | added_frames)" "$(crash_frames)"
    assert_equal "$(sed -z 's/\n/#012/g' log | completed | added_frames)" "$(crash_frames)"

    "$PWD/svc" 2>other
    paste -d '\n' <(sed 's/^/svc[1]: /' log) <(sed 's/^/svc[2]: /' other) <(sed 's/.*/cron[3]: tick/' log) >mixed
    completed mixed >out
    assert_equal "$(added_frames <out | sort)" "$( (crash_frames && crash_frames) | sort)"
    assert_equal "$(grep -c '=> #4 main ' out)" 2
    assert_equal "$(grep -h '([^)]*)\[' log log | completed | grep -c '=> #4 main ')" 2

    sed 's/^/[web] /; 3a[db] checkpoint' log | completed >out
    assert_equal "$(grep -c '=> #4 main ' out)" 1
    assert_equal "$(sed 's/ /\xc2\xa0/g' log | completed | grep ^Cause)" "$(completed log | grep ^Cause)"

    mkdir 'my programs'
    mv svc 'my programs'
    assert_equal "$("$PWD/my programs/svc" 2>&1 | completed | added_frames)" "$(crash_frames)"
}

@test "all other bytes pass unchanged, and what only looks like a frame is none" {
    {
        printf '{"schema": 1, "msg": "a log in JSON"}\nnul \0 \xff\r\nlone\rstate[0x10] run() [0x7f0000001000]\n'
        printf '#0  0x0000000000401136 in main () at a.c:3\n#10 0x0000000000401136 in ?? ()\n'
        head -c 300000 /dev/zero | tr '\0' '['
        printf './svc(+0x11c9) [0x55d0c1a011c9]\n'
        seq 50000
        printf 'no ending'
    } >text
    local code=0
    "$FASTBT" symbolize text >out || code=$?
    assert_equal "$code" 1
    cmp text out
    log_crash
    cat text <(echo) log text | completed >out
    assert_equal "$(added_frames <out)" "$(crash_frames)"
    cmp -n "$(stat -c %s text)" text out
    tail -c "$(stat -c %s text)" out | cmp text -
}

@test "lines appear while the log is still open" {
    log_crash
    mkfifo in out
    completed <in >out 3>&- &
    local line seen='' writer reader
    exec {writer}>in {reader}<out
    echo first >&"$writer"
    read -r -t 20 -u "$reader" line
    assert_equal "$line" first
    cat log >&"$writer"
    until [[ $line == *'main at'* ]]; do
        IFS= read -r -t 20 -u "$reader" line
        seen+=$line$'\n'
    done
    exec {writer}>&-
    seen+=$(cat <&"$reader")
    assert_equal "$(added_frames <<<"$seen")" "$(crash_frames)"
}
