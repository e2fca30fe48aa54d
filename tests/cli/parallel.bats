#!/usr/bin/env bats
# Each job that is shared among processors gives what one processor gives. `make test-tsan` runs
# this file.

load helpers

# It has many units, in compressed sections, and is small enough for the thread sanitizer.
LOADER=$(gcc -print-file-name=ld-linux-x86-64.so.2)

setup_file() {
    (($(nproc) > 1)) || skip 'there is only one processor'
}

# assert_like_one_processor ARGUMENT...
assert_like_one_processor() {
    local first alone times='s/"(index_milliseconds|lookup_microseconds)":[0-9.e-]+//g'
    first=$(awk -F '[\t,-]' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
    alone=$(taskset --cpu-list "$first" "$FASTBT" "$@")
    run_fastbt 0 "$@"
    assert_equal "$(sed -E "$times" <<<"$output")" "$(sed -E "$times" <<<"$alone")"
}

@test "many threads, whose records come from several units and modules" {
    build_sample gcc threads.c -O2 -gz
    crash prlimit --stack=131072 ./prog 120
    assert_like_one_processor --no-cache --full core prog
    assert_equal "$(grep -c '^#.* idler (' <<<"$output")" 120
}

@test "a complete index" {
    local addresses
    addresses=$(nm --dynamic --defined-only "$LOADER" | awk '$2 == "T" { print $1 }')
    run_fastbt 0 index "$LOADER"
    run_fastbt 0 addr2line -fi -e "$LOADER" <<<"$addresses"
    assert_contains "$output" dl-tls.c
    assert_equal "$output" "$("$FASTBT" addr2line --no-cache -fi -e "$LOADER" <<<"$addresses")"
}

@test "inspect and compare" {
    assert_like_one_processor inspect --json "$LOADER"
    assert_json '[.compilers[].units] | add > 20' true
    assert_like_one_processor compare --json "$LOADER" "$LOADER"
    assert_json .resolve_alike true
}

@test "triage of plain and compressed cores, and of reports" {
    local number
    crash_chain
    mkdir pile
    zstd --quiet core
    "$FASTBT" --json core >report
    for number in {1..8}; do
        cp core "pile/$number"
        cp core.zst "pile/$number.zst"
        cp report "pile/$number.json"
    done
    assert_like_one_processor triage --no-cache --json pile
    assert_json '.groups | map(.count)' '[24]'
}

@test "triage of several programs, before and after the cache has them" {
    local program number
    crash_chain
    mkdir pile
    for program in one two three; do
        cp prog "$program"
        crash "./$program"
        for number in {1..6}; do cp core "pile/$program-$number"; done
    done
    rm three
    run_fastbt 0 triage --no-cache --json pile
    assert_json '[.groups[].count] | add' 18
    assert_equal "$(grep -c 'to supply the right files' <<<"$stderr")" 1
    assert_like_one_processor triage --no-cache --json pile
    assert_like_one_processor triage --json pile
}

@test "addr2line of more addresses than a block holds, in their order" {
    local addresses
    mapfile -t addresses < <(seq 140000 -27 4096 | xargs printf '0x%016x\n')
    assert_like_one_processor addr2line --no-cache -afi -e "$LOADER" "${addresses[@]}"
    assert_contains "$output" dl-tls.c
    assert_equal "$(grep '^0x' <<<"$output")" "$(printf '%s\n' "${addresses[@]}")"
}
