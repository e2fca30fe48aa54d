#!/usr/bin/env bats
# The name of a fault's bad value, where a plausible one would be wrong. why.bats has the words.

load helpers

# named CASE: the expression, where it came from, and the library's function that it was given to.
named() {
    crash ./prog "$1"
    run_fastbt 0 --json core prog
    # shellcheck disable=SC2154 # run sets it
    jq -r '[.cause.why[] | .expression, .origin, .callee | values] | join(" < ")' <<<"$output"
}

# check_names COMPILER FLAG
check_names() {
    "$1" -g "$2" "$PROGRAMS/bad_values.cc" -o prog
    local each
    for each in 'second_null:s->next->user' 'seat:s->seats[at]' 'smart:s->owned->user' \
        'in_vector:s->crowd[at]' 'global:current->next->user' 'divide:s->next->weight' \
        'hook:s->hook' 'area:shape' 'far:at' 'walk:at' 'returned:getenv(...)' \
        'measure:s->name < strlen' 'copy:s->name < memcpy' 'replaced:u < s->user'; do
        assert_equal "$(named "${each%%:*}")" "${each#*:}"
    done
    # Each variable was once loaded from a member, which is not where this null came from.
    for each in changed:old refilled:found fallen:who; do
        assert_equal "$(named "${each%%:*}")" "${each#*:}"
    done
    assert_matches "$(named either)" '^(s->user)?$'
    assert_empty "$(named in_union)"
    assert_empty "$(named cast)"
    assert_equal "$(named passed)" u
    run_fastbt 0 --json core prog
    assert_json '.cause.why[0].passed | map([.function, .expression, .parameter])' \
        '[["relay","given","u"],["passed","s->user","given"]]'
}

@test "bad values are named in gcc's optimised code" {
    check_names g++ -O2
}

@test "bad values are named through the calls of accessors, in clang's unoptimised code" {
    check_names clang++-19 -O0
    assert_equal "$(named format)" 's->name < printf'
}

@test "bad values are named on AArch64, though qemu's cores do not say what was accessed" {
    "$TOOLS/score_why.py" "$FASTBT" cases --processor aarch64 --count 48 --least 100 \
        --only 'gcc.*-O2|clang.*-O0'
}

@test "a case of a switch is not taken to follow the case above it, on AArch64" {
    local compiler
    for compiler in aarch64-linux-gnu-gcc 'clang-19 --target=aarch64-linux-gnu'; do
        $compiler -g -static "$PROGRAMS/switch_case.c" -o prog
        crash_aarch64 -s 65536 ./prog
        run_fastbt 0 --json core prog
        assert_json '.cause.why | map([.expression, .origin])' '[["who",null]]'
    done
}
