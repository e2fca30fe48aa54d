#!/usr/bin/env bats
# One failure for each recogniser: its signature, what it hides, and its stored forms.

load helpers

PINS=$BATS_TEST_DIRNAME/signatures.txt
DEBUG=(--debug-dir "$BATS_FILE_TMPDIR/debug")
# The text and the number that programs/recognisers.cc puts into its failures.
SECRETS='hunter2|0x5ec2(0000)?\b|: 24258\b'
SUMMARY='[.cause.kind, .cause.text, .cause.place, .signature, .signature_provisional]'

pinned_names() {
    awk '!/^#/ { print $1 }' "$PINS"
}

# Leaves NAME.core for each failure of a stripped program. Their reports are in `stripped`, and with
# its debug file in `whole`.
setup_file() {
    [[ $(uname -m) == x86_64 ]] || skip 'the failures are written for x86-64'
    export DEBUGINFOD_URLS='' XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache
    cd "$BATS_FILE_TMPDIR"
    build g++ recognisers.cc -O0 -w
    split_debug prog "$(debug_path debug prog)"
    local name names
    names=$(pinned_names | grep -vx -e nothing -e language-runtime)
    for name in ${names:?}; do
        crash ./prog "$name" hunter2
        mv core "${name/\//.}.core"
    done
    reports_by "$FASTBT" "${DEBUG[@]}" >whole
    reports_by "$FASTBT" >stripped
    GOCACHE=$PWD/go-cache go build -o panics "$PROGRAMS/recognisers.go"
    crash GOTRACEBACK=crash ./panics hunter2
    mv core go-core
}

# One cache serves all the tests, so that the C library is read once.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export LC_ALL=C.UTF-8 XDG_CONFIG_HOME=$PWD/config
}

teardown() {
    [[ -z ${live-} ]] || kill "$live"
}

# reports_by FASTBT [OPTION...]: a line of JSON for each failure.
reports_by() {
    local core cache=$XDG_CACHE_HOME
    [[ $1 == "$FASTBT" ]] || cache+=$1
    for core in "$BATS_FILE_TMPDIR"/*.core; do
        XDG_CACHE_HOME=$cache "$@" --json "$core" 2>/dev/null || (($? == 3))
    done
}

start_live() {
    "$BATS_FILE_TMPDIR/prog" nothing - 3>&- &
    live=$!
    until [[ -e ready ]]; do sleep 0.01; done
}

# symbolized FILE [OPTION...]
symbolized() {
    "$FASTBT" symbolize "${@:2}" "$1" 2>/dev/null || (($? == 3))
}

@test "every recogniser has a pinned signature, and gives it" {
    local rows
    rows=$(grep -oP '^    \{"\K[^"]+(?=", recognise_)' "$TOOLS/../../cmd/engine/cause/recognisers.c")
    assert_contains "$rows" rust-panic
    assert_empty "$(grep -vxF -f <(pinned_names) <<<"$rows")"

    start_live
    cp "$BATS_FILE_TMPDIR/whole" all
    "$FASTBT" --json "${DEBUG[@]}" -p "$live" >>all
    "$FASTBT" --json "$BATS_FILE_TMPDIR/go-core" >>all
    assert_equal "$(jq -r '"\(.cause.recogniser) \(.signature)"' all | sort)" \
        "$(awk '!/^#/ { sub("/.*", "", $1); print $1, $2 }' "$PINS" | sort)"
    assert_equal "$(jq -r '"\(.signature_version) \(.producer)"' all | sort -u)" \
        "3 $("$FASTBT" --version | head -n 1)"
}

@test "each frame above the place has its reason" {
    output=$(<"$BATS_FILE_TMPDIR/whole")
    assert_empty "$(json '.cause | select((.passed_over | length) != .place.level)')"
    assert_json '.cause | select(.recogniser == "assertion-helper") | .passed_over[-2:]' \
        '["runtime","rule"]'
    assert_json '.cause | select(.recogniser == "rust-panic") | .passed_over[-2:]' \
        '["aftermath","runtime"]'
}

@test "no recogniser's secret reaches a hidden report, whose signature is the same" {
    # The test can fail: these show one.
    assert_equal "$(jq -r .cause.text "$BATS_FILE_TMPDIR/whole" | grep -cE "$SECRETS")" 10
    assert_contains "$("$FASTBT" --json "$BATS_FILE_TMPDIR/go-core")" 'Go panic: hunter2'
    start_live
    local core
    for core in "$BATS_FILE_TMPDIR"/{*.core,go-core}; do
        "$FASTBT" capture --spool spool --samples 99 "${DEBUG[@]}" "$live" <"$core" 2>/dev/null ||
            (($? == 3))
    done
    assert_equal "$(jq -r .signature spool/*.json | sort)" \
        "$(awk '!/^(#|nothing)/ { print $2 }' "$PINS" | sort)"
    assert_empty "$(grep -Eo ".{0,60}($SECRETS)" spool/*.json)"
    assert_contains "$(jq -r .cause.text spool/*.json)" 'assertion failed: zero > 0 ('
}

@test "a report whose sentence is nonsense is symbolized and grouped the same" {
    jq -c . "$BATS_FILE_TMPDIR/stripped" >stripped # with its keys in the same order
    jq -c '.cause.text = "deadlock: `x (SIGBUS, sent by pid 1, uid 1)"' stripped >nonsense
    assert_equal "$(symbolized nonsense --json "${DEBUG[@]}")" \
        "$(symbolized stripped --json "${DEBUG[@]}")"
    assert_equal "$(symbolized nonsense --json)" "$(symbolized stripped --json)"
    assert_equal "$(symbolized nonsense)" "$(symbolized stripped)"
    assert_equal "$("$FASTBT" triage --json nonsense "$BATS_FILE_TMPDIR/whole")" \
        "$("$FASTBT" triage --json stripped "$BATS_FILE_TMPDIR/whole")"
    assert_signed_like_cores stripped
}

# assert_signed_like_cores FILE: what symbolizing does not leave provisional is what the core gives.
# A reported fault is left out: only the program's code, with its names, shows one.
assert_signed_like_cores() {
    local final='select(.signature_provisional == false) | "\(.core.path) \(.signature)"' signed
    signed=$(symbolized "$1" --json "${DEBUG[@]}" | jq -r "$final" | grep -v /reported-fault)
    assert_empty "$(grep -vxF -f <(jq -r "$final" "$BATS_FILE_TMPDIR/whole") <<<"$signed")"
    assert_contains "$signed" /bad-access.core
    assert_contains "$signed" /failed-check.core
}

@test "both releases' reports open whole, and keep their signatures" {
    local release
    for release in c66cc3a eb6a416; do
        build_release $release
        reports_by "$RELEASES/$release/fastbt" "${DEBUG[@]}" >stored
        assert_equal "$(symbolized stored --json "${DEBUG[@]}" | jq -c "$SUMMARY")" \
            "$(jq -c "$SUMMARY" stored)"
        assert_equal "$(symbolized stored | sed -n 's/^Cause: //p')" "$(jq -r .cause.text stored)"
        run_fastbt 0 triage --json stored
        assert_equal "$(json '.groups[] | "\(.count) \(.signature)"' | sort)" \
            "$(jq -r .signature stored | sort | uniq -c | awk '{ print $1, $2 }' | sort)"
    done
}

@test "the last release's sentences become the records that today's reports have" {
    build_release eb6a416
    # That release saw only the signal in a hang without a lock.
    local known='select(.core.path | endswith("/hang.core") | not)'
    reports_by "$RELEASES/eb6a416/fastbt" | jq -c "$known" >old
    jq -c "$known" "$BATS_FILE_TMPDIR/stripped" >new
    # That release did not measure frames.
    local record='[.signature, .signature_provisional, (.cause | .kind, (.text | sub(", by one huge.* KB"; "")), .place, .detail,
        .handling, (.first_signal | .number, .address, .sender))]'
    # Only the program's file shows that a condition was made at run time, so that one stays as it was.
    local formatted='.core.path | endswith("formatted.core")'
    assert_equal "$(symbolized old --json "${DEBUG[@]}" | jq -r "select($formatted) | .signature")" e98fa9c687027ac2
    jq -c "select($formatted | not)" old >constant
    assert_equal "$(symbolized constant --json "${DEBUG[@]}" | jq -c "$record")" \
        "$(symbolized new --json "${DEBUG[@]}" | jq -c "select($formatted | not) | $record")"
    assert_signed_like_cores constant
}

@test "the changelog's step regroups the last release's reports with new crashes" {
    build_release eb6a416
    local name
    for name in seccomp tcmalloc hardened-libc++ assertion-helper; do
        "$RELEASES/eb6a416/fastbt" --json "${DEBUG[@]}" "$BATS_FILE_TMPDIR/$name.core" >old
        "$FASTBT" --json "${DEBUG[@]}" "$BATS_FILE_TMPDIR/$name.core" >new
        run_fastbt 0 triage --json old new
        assert_json '.groups | map(.count)' '[1,1]'
        jq -c '.signature_provisional = true' old >marked
        run_fastbt 0 triage --json marked new
        assert_json '.groups | map([.count, .signature])' "[[2,$(jq .signature new)]]"
    done
}
