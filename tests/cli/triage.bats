#!/usr/bin/env bats
# Signatures, and `triage` of cores and of reports.

load helpers

# Thirteen cores of three bugs, by both routes: 6, 4 and 3.
setup_file() {
    local bugs=(null{,,,,,} check_balance{,,,} free_twice{,,}) routes=(request timer) i
    cd "$BATS_FILE_TMPDIR"
    mkdir -p 'pile é/deeper'
    build gcc causes.c -O1
    export PILE="$PWD/pile é" PROG=$PWD/prog
    for i in "${!bugs[@]}"; do
        crash ./prog "${bugs[i]}" "${routes[i % 2]}"
        touch -d "@$((1700000000 + i * 60))" core
        mv core "$PILE/core $i"
    done
    zstd -q --rm "$PILE/core 1"
    lz4 -q -m --rm "$PILE/core 7"
    xz -0 "$PILE/core 11"
    mv "$PILE/core 2" "$PILE/deeper"
}

GROUPS_FILTER='.groups | map("\(.count) \(.kind)") | join(", ")'
THREE_GROUPS='6 null-pointer, 4 assertion, 3 heap-corruption'

# signature_of PROGRAM ARGUMENT...
signature_of() {
    crash "$@"
    "$FASTBT" core | sed -n 's/^Signature: //p'
}

@test "a signature outlasts rebuilds, moved lines, linkers, routes and handlers" {
    local bug
    { printf '\n\n\n'; cat "$PROGRAMS/causes.c"; } >moved.c
    gcc -g -O0 -fuse-ld=gold -o moved moved.c
    clang -O2 -fuse-ld=lld -o 'no lines' "$PROGRAMS/causes.c"
    for bug in null check_balance; do
        signature_of "$PROG" "$bug" >expected
        [[ -s expected ]]
        assert_equal "$(signature_of ./moved "$bug" timer)" "$(<expected)"
        assert_equal "$(signature_of './no lines' "$bug" handler-abort)" "$(<expected)"
    done
}

@test "different bugs have different signatures, even in one function or through one helper" {
    local bug
    for bug in null wild divide check_balance check_other_condition free_twice die_{here,there}; do
        signature_of "$PROG" "$bug"
    done >signatures
    assert_equal "$(sort -u signatures | wc -l)" 8
}

@test "a signature is what the documented method gives, so stored reports stay comparable" {
    # xz's check is the same CRC-64. The parts follow their lengths: kind, detail, function.
    printf '\x0cnull-pointer\x00\x04null' | xz --check=crc64 >parts.xz
    assert_equal "$(signature_of "$PROG" null)" \
        "$(xz --robot --list -vv parts.xz | awk '$1 == "block" { print $11 }')"
}

@test "cores of any container make one row for each bug" {
    TZ=UTC run_fastbt 0 triage "$PILE"
    assert_equal "${#lines[@]}" 4
    assert_matches "${lines[1]}" "^ +6  null at .*causes.c:[0-9]+ +prog +2023-11-14 22:13 \
 2023-11-14 22:18  $PILE/core 5 +null pointer dereference"
    run_fastbt 0 triage --json "$PILE"
    assert_json "$GROUPS_FILTER" "$THREE_GROUPS"
    assert_json '.groups[2] | [.first_seen, .last_seen, .sample, .programs]' \
        "[1700000600,1700000720,\"$PILE/core 12\",[\"$PROG\"]]"
    assert_json '.groups[0].signature' "$(signature_of "$PROG" null)"
    keys=$(json '[paths | last | strings] | unique[]')
    for key in ${keys:?}; do
        grep -qF "\`$key\`" "$BATS_TEST_DIRNAME/../../docs/reference/json.md" ||
            fail "undocumented: $key"
    done
}

@test "each module is read once" {
    run_fastbt 0 triage --no-cache --verbose "$PILE"
    assert_equal "$(grep -c 'inflated .* of .debug_info' <<<"$stderr")" 1
    ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -f -o calls -e openat "$FASTBT" triage "$PILE"
    assert_equal "$(grep -cF "\"$PROG\"" calls)" 1
}

@test "unreadable files are listed, and stop nothing" {
    mkdir bad
    mkfifo bad/fifo
    : >bad/empty
    echo text >bad/notes
    ln -s . bad/loop
    head -c 300 "$PILE/core 0" >bad/cut
    run_fastbt 3 triage --json bad absent "$PILE"
    assert_json "$GROUPS_FILTER" "$THREE_GROUPS"
    assert_json '.unreadable | map(.path) | join(" ")' 'absent bad/cut bad/empty bad/fifo bad/notes'
    assert_contains "$stderr" 'absent: No such file'
    run_fastbt 1 triage bad
    assert_contains "$stderr" 'no core or report was found'
}

@test "a fleet's pipeline: GNU parallel makes reports, and triage gives the cores' groups" {
    find "$PILE" -type f | HOME=$PWD parallel --will-cite "$FASTBT" --json {} | tee reports |
        "$FASTBT" triage --json >from-reports
    run_fastbt 0 triage --json "$PILE"
    assert_json 'del(.groups[].sample_host)' "$(jq -c 'del(.groups[].sample_host)' from-reports)"
    assert_equal "$(jq -r '.groups[0].sample_host' from-reports)" "$(uname -n)"

    { printf '\xef\xbb\xbf'; sed 's/$/\r\n/' reports; } >windows
    jq . reports >pretty
    local file
    for file in reports windows pretty; do
        run_fastbt 0 triage --json "$file"
        assert_equal "$output" "$(<from-reports)"
    done

    run_fastbt 3 triage --json - < <(echo 'Welcome to db7' && cat reports && echo '{"schema":1}')
    assert_json "$GROUPS_FILTER" "$THREE_GROUPS"
    assert_json '.unreadable | map(.path)' '["standard input, line 1","standard input, line 15"]'
}

@test "text from a report stays text" {
    "$FASTBT" --json "$PILE/core 0" | jq -c '.cause.parts[0].words = "\u001b[2J\nx"' >report
    jq -c '.cause |= {kind, place, text: .parts[0].words}' report >older
    local file
    for file in report older; do
        run_fastbt 0 triage $file
        assert_contains "${lines[1]}" '\033[2J\012x'
    done
}

@test "a report whose numbers became text is refused, not read as line 0" {
    "$FASTBT" --json "$PILE/core 0" | jq -c '.cause.place.line |= tostring' >report
    run_fastbt 1 triage report
    assert_contains "$stderr" 'its line or time is not an integer'
}

@test "a cut report costs only itself, wherever it is cut and however reports are laid out" {
    "$FASTBT" --json --thread 1 "$PILE/core 0" >one
    jq . one >pretty
    local cut whole glue size count=0
    for cut in one pretty; do
        for whole in one pretty; do
            for glue in '' $'\n'; do
                for ((size = 12; size < $(wc -c <one) - 2; size += 197)); do
                    head -c "$size" "$cut"
                    printf %s "$glue"
                    cat "$whole" "$whole"
                    count=$((count + 1))
                done
            done
        done
    done >all
    run_fastbt 3 triage --json all
    assert_json '[.groups[].count, (.unreadable | length)]' "[$((2 * count)),$count]"

    { tail -c +30 pretty; head -c 99 one; head -c 99 one; tr -d '\n' <one; cat one; } >all
    run_fastbt 3 triage --json all
    assert_json '[.groups[].count, (.unreadable | length)]' '[2,3]'
}

@test "the Program column names each program once, and counts those that do not fit" {
    jq -nc '(range(50) | ["1", "/job\(.)/test"]), (range(9) | ["2", "/bin/p\(.)"]) |
        {signature: .[0], cause: {kind: "abort", text: "x"}, process: {executable: .[1]}}' >reports
    run_fastbt 0 triage reports reports
    assert_matches "${lines[1]}" '^ +100  - +test  '
    assert_matches "${lines[2]}" '^ +18  - +p0,p1,p2,p3,\+5  '
    run_fastbt 0 triage --json reports reports
    assert_json '.groups | map(.programs | length)' '[50,9]'
}

@test "on a terminal each bug fits the width, cause first, and --long shows everything" {
    local columns plain cause
    "$FASTBT" --json "$PILE/core 0" | jq -c '.cause.place.function = "outer::" * 30 + "inner<" + "é" * 90 + ">"' >report
    for columns in 40 80 160; do
        plain=$(NO_COLOR=1 at_width "$columns" "$FASTBT" triage report)
        (($(wc --max-line-length <<<"$plain") <= columns))
        assert_matches "${plain%%$'\n'*}" '^    1  null pointer dereference'
        assert_matches "$plain" 'inner.* at .*causes.c:[0-9]+$'
        assert_contains "$plain" --long
        refute_contains "$plain" $'\e'
    done
    output=$(at_width 160 "$FASTBT" triage report)
    assert_contains "$output" $'\e[1m'
    assert_equal "$(sed $'s/\e\\[[0-9;]*m//g; s/$//' <<<"$output")" "$plain"
    output=$(NO_COLOR=1 at_width 40 "$FASTBT" triage --long "$PILE/core 0" "$PILE/core 3")
    cause=$("$FASTBT" "$PILE/core 3" | sed -n 's/^Cause: //p')
    assert_equal "${output%%$'\n'*}" "    2  $cause"
    assert_contains "$output" " to $(date -d @1700000180 '+%F %R')  $PILE/core 3"
    assert_equal "${output##*$'\n'}" '2 crashes in 1 group.'
    assert_matches "$("$FASTBT" triage --long report)" '^Count +Place .* Cause$'
}

@test "on a terminal a place is the summary's, with its script's line and its mark" {
    local script place
    # In the second, the line only called a library's code.
    printf '%s\n' 'import ctypes' 'def peek(): ctypes.string_at(8)' 'peek()' >peek.py
    printf '%s\n' 'import os' 'def wait(): os.kill(os.getpid(), 6)' 'wait()' >wait.py
    for script in peek.py wait.py; do
        crash /usr/bin/python3 "$script"
        place=$("$FASTBT" core | sed -n 's/^Place: \(.*\) (thread 1, Python)/\1/p')
        assert_contains "$place" "$script:2"
        "$FASTBT" --json core >report
        output=$(NO_COLOR=1 at_width 80 "$FASTBT" triage --long report)
        assert_equal "$(sed -n '2{s/^ *//; s/ (provisional)$//; p}' <<<"$output")" "$place"
    done
}
