#!/usr/bin/env bats
# gdb.Value, gdb.Type and their like, as scripts use them.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    crash_sample g++ script_values.cc -O0 -w
}

use_shared_crash() {
    ln -s "$BATS_FILE_TMPDIR"/{core,prog} .
}

# answers_like_gdb SCRIPT: the lines that it starts with an @.
answers_like_gdb() {
    local arguments=(-nx -batch -iex 'set auto-load python-scripts off' -x "$PROGRAMS/$1" prog core)
    LC_ALL=C.UTF-8 gdb "${arguments[@]}" >expected
    LC_ALL=C.UTF-8 run_fastbt 0 "${arguments[@]}"
    assert_no_diff <(grep '^@' expected) <(grep '^@' <<<"$output")
}

@test "values and types answer a script as gdb's do" {
    use_shared_crash
    answers_like_gdb script_values.py
}

@test "a Rust enum's type has the variant that its value holds" {
    rustc -g -A dead_code -o prog "$PROGRAMS/script_enums.rs"
    crash ./prog
    answers_like_gdb script_enums.py
}

@test "every printed name of a type parses again, in C's frames too" {
    use_shared_crash
    for language in c++ c; do
        run_fastbt 0 -nx -batch -ex "set \$language = \"$language\"" -x "$PROGRAMS/script_type_names.py" prog core
        refute_contains "$output" 'refused:'
        refute_contains "$output" 'another '
        assert_matches "$output" '^[5-9][0-9] names$'
    done
}

@test "values are right where gdb 13's are not" {
    use_shared_crash
    run_fastbt 0 -nx -batch -ex 'python E = gdb.parse_and_eval' \
        -ex 'python print(int(E("huge")) == 1 << 100, int(-E("huge")) == -1 << 100, float(E("largest")) == 2.0 ** 64)' \
        -ex 'python print(abs(E("number_reference")), E("vector").type.alignof, E("method").type.alignof)' \
        -ex 'python print(E("right").reinterpret_cast(E("&both").type) == int(E("right")))' prog core
    assert_equal "$(tail -n 3 <<<"$output")" $'True True True\n7 16 8\nTrue'
}

@test "printf takes a real through a reference, and an unsigned or a wide integer whole" {
    use_shared_crash
    run_fastbt 0 -nx -batch -ex 'printf "%g %.0Lf %g\n", (double &) twice, largest, huge' prog core
    assert_equal "$(tail -n 1 <<<"$output")" '-2.25 18446744073709551615 1.26765e+30'
}

@test "a string of a wild length ends where memory does" {
    use_shared_crash
    run_fastbt 1 -nx -batch -ex 'python gdb.parse_and_eval("text").string(length=1 << 62)' prog core
    assert_contains "$stderr" 'MemoryError: Cannot access memory at address'
}
