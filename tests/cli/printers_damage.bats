#!/usr/bin/env bats
# Printers on damaged containers. SEEDS='1 2 3' tries other damage, a hundred samples for each seed.

load helpers

# ask_capped FUNCTION COMMAND...: leaves the answers in $output. With no limit on elements, only the
# printers' own checks end a walk.
ask_capped() {
    local commands=('set print elements unlimited' "frame function $1" "${@:2}")
    run --separate-stderr capped -batch "${commands[@]/#/--ex=}" prog core
    assert_equal "$status" 0
}

# assert_survives FUNCTION INTACT: each sample is shown; some are invalid, and some still have the
# INTACT text.
assert_survives() {
    local seed
    for seed in ${SEEDS:-1}; do
        echo "seed $seed"
        crash ./prog "$seed"
        ask_capped "$1" 'print *samples['{0..99}']'
        assert_equal "$(grep -c '^\$[0-9]* = ' <<<"$output")" 100
        grep -q '<invalid' <<<"$output"
        grep -qF "$2" <<<"$output"
    done
}

# assert_invalid FUNCTION LOCAL...
assert_invalid() {
    local name
    ask_capped "$1" 'info locals'
    for name in "${@:2}"; do
        assert_matches "$output" "^$name = .{0,100}<invalid"
    done
}

check_cxx() {
    build "$1" corrupt.cc -std=c++20 -w "${@:2}"
    assert_survives main 'numbers = std::vector of length 3, capacity 3 = {1, 2, 3}'
    assert_invalid main backwards overfull overlong cut_list looped_{list,forward,map,hash} \
        wild_{deque,list,set,hash,variant,shared}
}

@test "damaged containers of libstdc++" {
    check_cxx g++
}

@test "damaged containers of libc++" {
    check_cxx clang++-19 -stdlib=libc++
}

@test "damaged containers of Rust" {
    rustc -g -C debug-assertions=off -o prog "$PROGRAMS/corrupt.rs"
    assert_survives corrupt::main 'ring: VecDeque(size=3) = {1, 2, 3}'
    assert_invalid corrupt::main overfull wild_{string,ring,hash,tree}
}
