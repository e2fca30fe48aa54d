#!/usr/bin/env bats
# The tools that the other tests trust, and the demo.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" && build g++ foreign_row.cc -O2 -static && crash ./prog
    DEBUGINFOD_URLS='' gdb -nx -batch -iex 'set auto-load python-scripts off' \
        -ex 'thread apply all bt' prog core >gdb.txt 2>&1
}

# compare_edited SED_SCRIPT [OPTION...]: compares gdb's own text, edited, with gdb's.
compare_edited() {
    cd "$BATS_FILE_TMPDIR" &&
        sed -E "$1" gdb.txt | "$TOOLS/compare_with_gdb.py" "${@:2}" core prog
}

@test "the comparer rejects a missing frame, and another address, name or line" {
    run -0 compare_edited ''
    run -1 compare_edited '/ main /d'
    run -1 compare_edited 's/ 0x0(\w+ in )/ 0x1\1/'
    run -1 compare_edited 's/Device::flush/flush/'
    run -1 compare_edited '/Device::flush/ s/[0-9]+$/1/'
}

@test "the comparer looks at arguments only when asked" {
    run -0 compare_edited 's/\(this=.*\)/()/'
    run -1 compare_edited 's/\(this=.*\)/()/' --arguments
}

@test "the comparer checks a second report too" {
    run -1 compare_edited '' --and-full gdb.txt
    assert_contains "$output" '-No locals.'
}

@test "in place of a row in another function, the comparer takes only the covering line" {
    local line
    line=$(grep -n 'the call$' "$PROGRAMS/foreign_row.cc" | cut -d: -f1)
    assert_matches "$(<"$BATS_FILE_TMPDIR/gdb.txt")" ' main \(\) at /usr/include/'
    run -0 compare_edited "/ main / s/ at .*/ at foreign_row.cc:$line/"
    run -1 compare_edited "/ main / s/ at .*/ at foreign_row.cc:$((line + 1))/"
}

@test "the demo prints a backtrace, also where only gcore can make the core" {
    run -0 "$TOOLS/demo" "$FASTBT" 'usual route'
    assert_contains "$(crashed_functions)" "$SAMPLE"
    FORCE_GCORE=1 run -0 "$TOOLS/demo" "$FASTBT" by-gcore
    assert_contains "$(crashed_functions)" "$SAMPLE"
}
