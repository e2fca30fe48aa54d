#!/usr/bin/env bats
# Reports for a screen: --short, and the usual one on a terminal.

load helpers

ESCAPE=$'\e'

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    gcc -g -O0 -pthread -o crowded "$PROGRAMS/crowded.c"
    local mode
    for mode in fault message deadlock; do
        crash ./crowded "$mode"
        mv core "$mode"
    done
}

# report CORE ARGUMENT...: with its warnings.
report() {
    run -0 "$FASTBT" --cache-dir "$BATS_FILE_TMPDIR/cache" "$BATS_FILE_TMPDIR/$1" "${@:2}"
}

# on_terminal COLUMNS CORE ARGUMENT...
on_terminal() {
    output=$(TERM=${TERMINAL:-xterm} SHELL=/bin/bash script --quiet --return --command \
        "stty cols $1; $(printf '%q ' "$FASTBT" --cache-dir "$BATS_FILE_TMPDIR/cache" "$BATS_FILE_TMPDIR/$2" "${@:3}")" \
        /dev/null </dev/null | tr -d '\r')
}

# assert_fits LINES COLUMNS
assert_fits() {
    (($(wc -l <<<"$output") <= $1 && $(wc -L <<<"$output") <= $2)) || fail "not within $1 x $2" "$output"
    iconv -f UTF-8 -t UTF-8 <<<"$output" >/dev/null
}

@test "--short has the build, the own frames, the folds, the other threads and the summary" {
    report fault --short
    assert_fits 40 120
    assert_contains "$output" "Build id: $(readelf -n "$BATS_FILE_TMPDIR/crowded" | awk '/Build ID/ { print $3 }')"
    assert_matches "$output" '#0  fail \(mode=0x[0-9a-f]+ "fault"\) at [^ ]*crowded.c:'
    assert_matches "$output" 'frames [0-9]+ to [0-9]+: library code, entered at [_a-zA-Z]*qsort'
    assert_matches "$output" 'the 1 frame above, 2[0-9]{2} more times'
    assert_matches "$output" 'frames [0-9]+ to [0-9]+: left out'
    assert_matches "$output" '#[0-9]+ main \('
    assert_contains "$output" '5 threads wait in pause at crowded.c:'
    assert_matches "$output" $'\nWhy: nowhere is null.*\nSignature: '
    refute_contains "$output" Host:
}

@test "--short keeps its bounds with a huge message of wide characters and escapes" {
    report message --short --full
    assert_fits 40 120
    assert_matches "$output" $'Cause: .*漢字\\\\033.*\nPlace: .*\nSignature: '
    refute_contains "$output" "$ESCAPE"
    on_terminal 70 message --short --color=never
    assert_fits 40 70
}

@test "--short hides what --no-args hides" {
    report fault --short --no-args
    assert_contains "$output" '#0  fail () at'
    refute_contains "$output" '"fault"'
    refute_contains "$output" Why:
}

@test "--short of a stored report counts its warnings" {
    report fault --json
    jq -c '.warnings = [range(50) | "\(.) \("long " * 100)"]' <<<"$output" >report.json
    run -0 "$FASTBT" symbolize --short report.json
    assert_fits 40 120
    assert_contains "$output" "Host: $(uname -n)"
    assert_contains "$output" '5 threads in idle at'
    assert_matches "$output" 'fastbt: [0-9]{2} more warnings'
}

@test "a terminal gets folds and cuts, and --long the text of a pipe" {
    on_terminal 80 fault --color=never
    output=$(grep -v '^Core was' <<<"$output")
    assert_fits 100 80
    assert_contains "$output" '5 threads (2-6):'
    assert_contains "$output" '--long shows'
    on_terminal 80 fault --color=never --long
    local long=$output
    report fault
    assert_equal "$long" "$output"
}

@test "colour sets own frames, libraries', the place and its line apart" {
    on_terminal 120 fault
    local style="$ESCAPE\\[[0-9;]+m" pattern styles=()
    for pattern in "($style)fail$ESCAPE" "($style)main$ESCAPE" "($style)#[0-9]+ +[_a-zA-Z]*qsort" "($style)> +[0-9]+ \\|"; do
        assert_matches "$output" "$pattern"
        [[ $output =~ $pattern ]]
        styles+=("${BASH_REMATCH[1]}")
    done
    assert_equal "$(printf '%s\n' "${styles[@]}" | sort -u | wc -l)" 3
    assert_equal "${styles[0]}" "${styles[3]}"
    TERMINAL=dumb on_terminal 120 fault
    refute_contains "$output" "$ESCAPE"
}

@test "the threads of a deadlock come last, each with its values" {
    local form cycle
    for form in --brief --short; do
        on_terminal 100 deadlock --color=never "$form"
        cycle=$(grep -oE 'thread [0-9]+ in cross' <<<"$output" | cut -d' ' -f2 | sort | sed 's/^/Thread /' | xargs)
        assert_matches "$cycle" '^Thread [0-9] Thread [0-9]$'
        assert_equal "$(grep -oE '^Thread [0-9]+|^5 threads|^Other threads' <<<"$output" | tail -2 | sort | xargs)" "$cycle"
        assert_matches "$output" 'cross \(own=0x[0-9a-f]+ <locks>\)'
    done
}

@test "threads that are shown together do not share one's unreadable address" {
    local stack
    stack=$(readelf -lW "$BATS_FILE_TMPDIR/fault" | awk '$1 == "LOAD" && $5 == "0x800000" { print $2; exit }')
    head -c $((stack)) "$BATS_FILE_TMPDIR/fault" >shortened
    run_fastbt 3 --brief shortened
    assert_matches "$(sed -n '/^[0-9]* threads/,/^$/p' <<<"$output")" 'Cannot access memory$'
    assert_matches "$(sed -n '/^Thread 1 /,/^$/p' <<<"$output")" 'Cannot access memory at address 0x'
}
