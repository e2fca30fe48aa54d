#!/usr/bin/env bats
# What gdb's scripts see of frames, blocks, symbols, threads and objfiles, and for how long.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    cp "$PROGRAMS"/script_frames.{c,cc} .
    gcc -g -c script_frames.c -o in_c.o
    g++ -g script_frames.cc in_c.o -o prog -pthread
    for number in 1 2; do
        crash ./prog "$number"
        mv core "$number.core"
    done
}

@test "a script's answers about frames, blocks and symbols are gdb's, with an index too" {
    local arguments=(-nx -batch -x "$PROGRAMS/script_frames.py" "$BATS_FILE_TMPDIR"/{prog,1.core})
    gdb "${arguments[@]}" 2>&1 | grep '^@' >expected
    assert_contains "$(tail -1 expected)" "(None, 'main', 0)"
    "$FASTBT" "${arguments[@]}" | grep '^@' >first
    diff expected first
    run_fastbt 0 index "$BATS_FILE_TMPDIR/prog"
    "$FASTBT" "${arguments[@]}" | grep '^@' >indexed
    diff expected indexed
}

@test "a variable is not read with the registers of another function's frame" {
    run_fastbt 1 -nx -batch -ex 'python inner = gdb.newest_frame().older()' \
        -ex 'python inner.block()["width"].value(inner.older())' "$BATS_FILE_TMPDIR"/{prog,1.core}
    assert_contains "$stderr" "The frame is not running the symbol's block."
}

@test "a symbol is invalid while its program is not loaded" {
    run_fastbt 0 -nx -batch -ex 'python kept = gdb.lookup_global_symbol("generation")' \
        -ex core-file -ex 'file /bin/true' -ex 'python print("@", kept.is_valid())' \
        -ex "file $BATS_FILE_TMPDIR/prog" -ex "core-file $BATS_FILE_TMPDIR/2.core" \
        -ex 'python print("@", kept.value())' "$BATS_FILE_TMPDIR"/{prog,1.core}
    assert_equal "$(grep '^@' <<<"$output" | xargs)" '@ False @ 2'
}

@test "kept values, types, frames and symbols stay right across core-file" {
    cd "$BATS_FILE_TMPDIR"
    run_fastbt 0 -nx -batch -x "$PROGRAMS/script_lifetimes.py" prog 1.core
    assert_contains "$output" 'checked 11 kinds of 11'
}
