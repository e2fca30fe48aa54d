#!/usr/bin/env bats
# What real programs in each language have shown: names, tail calls, and where a stack ends.

load helpers

# link_of SOURCE SELF NEXT [FLAG...]: compiles SELF.o, whose function passes on to NEXT.
link_of() {
    gcc -g -O2 -fPIC -c -o "$2.o" -DSELF="$2" ${3:+-DNEXT="$3"} "$PROGRAMS/$1" "${@:4}"
}

# The number and address of each frame of the report on standard input.
frame_addresses() {
    sed -En '/^Thread /,$ s/^(#[0-9]+ +(0x\w+)?).*/\1/p'
}

@test "tail calls across units and into a library, in DWARF 4 and 5" {
    local version
    for version in -gdwarf-4 -gdwarf-5; do
        echo "with $version"
        link_of hop.c main first $version
        link_of jump.c first second $version
        link_of jump.c second third $version
        link_of jump.c third last $version
        link_of hop.c last '' $version
        gcc -shared -o libjump.so third.o last.o
        gcc -o prog main.o first.o second.o -L. -ljump -Wl,-rpath,"$PWD"
        crash ./prog
        assert_stack 'last third second first main'
        assert_like_gdb
    done
}

@test "C++: a function type in a template argument keeps its return type" {
    local compiler
    for compiler in g++ clang++; do
        build $compiler callback.cc
        crash ./prog
        run_fastbt 0 core prog
        assert_contains "$output" ' in std::function<void (int)>::operator()'
    done
}

@test "Rust: a thread's panic has gdb's frames, which go on past main" {
    rustc --version || skip 'rustc is not installed'
    local level expected
    for level in 0 2; do
        echo "at opt-level $level"
        rustc -g -C panic=abort -C opt-level=$level -o prog "$PROGRAMS/panic.rs"
        crash ./prog
        run_fastbt 0 core prog
        assert_matches "$output" ' panic::store::Table<u8>::get<u8> \(.*\) at .*panic\.rs:8$'
        assert_contains "$output" ' in _start ()'
        expected=$(gdb -nx -batch -iex 'set auto-load python-scripts off' \
            -ex 'thread apply all bt' prog core | frame_addresses)
        assert_equal "$(frame_addresses <<<"$output")" "$expected"
    done
}

@test "Rust: a main without closures ends the stack, as in gdb" {
    rustc --version || skip 'rustc is not installed'
    echo 'fn main() { panic!("at once") }' >plain.rs
    rustc -g -C panic=abort -o prog plain.rs
    crash ./prog
    run_fastbt 0 core prog
    assert_matches "$(grep '^#' <<<"$output" | tail -n 1)" ' plain::main '
    assert_equal "$(frame_addresses <<<"$output")" "$(gdb -nx -batch \
        -iex 'set auto-load python-scripts off' -ex 'thread apply all bt' prog core | frame_addresses)"
}
