#!/usr/bin/env bats
# C++20 coroutines, against the chain and the lines that their program is built to have.

load helpers

# line_of NAME: that of the function's suspension point.
line_of() {
    grep -n "// $1\$" "$PROGRAMS/coroutines.cc" | cut -d: -f1
}

# crash_with COMPILER FLAG
crash_with() {
    build "$1" coroutines.cc -std=c++20 "$2"
    crash ./prog
}

awaiters() {
    json '[.threads[0].frames[].awaiters[]? | "\(.function):\(.line)"] | join(" ")'
}

# places TEXT: FUNCTION:LINE for each of its frames.
places() {
    sed -n 's/^#[0-9]* *\([^ ]*\) .*:\([0-9]*\)$/\1:\2/p' <<<"$1"
}

check_unoptimized() {
    run_fastbt 0 --json core prog
    assert_equal "$(awaiters)" "app::middle:$(line_of middle) top:$(line_of top)"
    run_fastbt 0 core prog
    assert_matches "$output" "awaited by top at [^ ]*coroutines.cc:$(line_of top) \(handle 0x"

    run_fastbt 0 -batch -ex 'context sleeper' -ex 'p twice' -ex up -ex 'p kept' -ex 'p id' -ex bt \
        -ex context -ex 'bt 1' prog core
    assert_equal "$(sed -n 's/^[$][0-9] = //p' <<<"$output" | xargs)" '6 103 3'
    assert_equal "$(places "$output" | tail -n 5 | head -n 3 | xargs)" \
        "leaf:$(line_of leaf) app::middle:$(line_of middle) top:$(line_of top)"

    # A link to itself, and one to a destroyed coroutine, end the chain.
    run_fastbt 0 -batch -ex 'context circle' -ex bt -ex 'context orphaned' -ex bt prog core
    refute_contains "$output" '#1 '

    run_fastbt 1 -batch -ex 'context finished' -ex 'context destroyed' -ex 'context parked' prog core
    assert_matches "${stderr//$'\n'/ }" 'has finished.*was destroyed.*is running, in thread 1'
}

@test "gcc's coroutines" {
    crash_with g++ -O0
    check_unoptimized

    # Those that handed over to it still have native frames, which get no chain of their own.
    crash ./prog at-once
    run_fastbt 0 --json core prog
    assert_equal "$(awaiters)" "app::middle:$(line_of middle) top:$(line_of top)"

    # Threads are shown together only if their awaiters agree, and then without one's handles.
    crash ./prog in threads
    run_fastbt 0 --brief core prog
    assert_matches "$output" 'awaited by other at [^ ]* \(handle 0x'
    assert_contains "$output" 'awaited by top'
    refute_contains "$output" '3 threads ('
    refute_contains "$(sed -n '/^2 threads/,/^$/p' <<<"$output")" '(handle'
}

@test "clang's coroutines" {
    crash_with clang++-19 -O0
    check_unoptimized

    run_fastbt 0 slim core prog -o slim
    run_fastbt 0 --json slim prog
    assert_equal "$(awaiters)" "app::middle:$(line_of middle) top:$(line_of top)"
    echo "$output" >report.json
    run_fastbt 0 symbolize report.json
    assert_contains "$output" 'awaited by top'
}

@test "optimized coroutines have their awaiters, with the right line or none" {
    for compiler in g++ clang++-19; do
        crash_with "$compiler" -O2
        run_fastbt 0 --json core prog
        assert_matches "$(awaiters)" \
            "^app::middle:($(line_of middle)|null) top:($(line_of top)|null)$"
    done
}
