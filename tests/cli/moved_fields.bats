#!/usr/bin/env bats
# A field of glibc, libstdc++ or libc++abi that is not where fastbt knows it: the claim is left out.

load helpers

LEFT_OUT='is left out, as its layout could not be confirmed'

# assert_cause TEXT IS_PROVISIONAL: of ./core, up to its signals. Signing again changes nothing.
assert_cause() {
    run_fastbt 0 --json --thread 1 core
    assert_matches "$(json .cause.text)" "^$1 \(SIG"
    assert_json .signature_provisional "$2"
    "$FASTBT" symbolize --json <<<"$output" >again.json || [[ $2 == true ]]
    assert_equal "$(jq .signature_provisional again.json)" "$2"
}

assert_exceptions() {
    local field
    crash ./prog text unmoved
    assert_cause 'uncaught exception std::runtime_error: no quota' false
    for field in type header; do
        crash ./prog $field
        assert_cause "uncaught exception; the exception's type $LEFT_OUT" true
    done
    crash ./prog text
    assert_cause "uncaught exception std::runtime_error; the exception's text $LEFT_OUT" true
}

@test "libstdc++'s exceptions, and glibc's message" {
    build g++ moved.cc
    assert_exceptions
    crash ./prog message unmoved
    assert_cause "assertion failed: .*Assertion .!is\(\"message\"\)' failed\." false
    crash ./prog message
    assert_cause "assertion failed: .is.{11}; glibc's message $LEFT_OUT" true
}

@test "libc++abi's exceptions" {
    build clang++-19 moved.cc -stdlib=libc++
    assert_exceptions
}

@test "a mutex's owner; and in a newer glibc, an owner that no thread confirms" {
    local address offset base
    build gcc waits.c -O1 -static
    crash ./prog slow moved
    assert_cause "waiting for a lock: thread 2 in take waits for jobs .with 1 more.; a wait in glibc $LEFT_OUT" true

    address=$(nm prog | awk '$3 == "__nptl_version" { print $1 }')
    read -r base offset < <(objdump -h prog | awk '$2 == ".rodata" { print $4, $6 }')
    patch_bytes prog $((0x$address - 0x$base + 0x$offset)) 2.99
    crash ./prog orphan
    assert_cause "waiting for a lock: thread 1 in take waits for jobs; a wait in glibc $LEFT_OUT" true
    crash ./prog join
    assert_cause 'deadlock: thread 2 in take waits for jobs; .* thread 2 to end' false
}
