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
    local level expected
    for level in 0 2; do
        echo "at opt-level $level"
        # Where main's closures are all in other units, fastbt stops at main and gdb does not.
        rustc -g -C panic=abort -C opt-level=$level -C codegen-units=1 -o prog "$PROGRAMS/panic.rs"
        crash ./prog
        run_fastbt 0 core prog
        assert_matches "$output" ' panic::store::Table<u8>::get<u8> \(.*\) at .*panic\.rs:8$'
        assert_contains "$output" ' in _start ()'
        assert_matches "$output" '^Place: panic::store::Table<u8>::get<u8> '
        # gdb 13 goes on without being asked; newer ones do not.
        expected=$(gdb -nx -batch -iex 'set auto-load python-scripts off' \
            -ex 'set backtrace past-main on' -ex 'thread apply all bt' prog core | frame_addresses)
        assert_equal "$(frame_addresses <<<"$output")" "$expected"
    done
}

@test "Rust: a main without closures ends the stack, as in gdb" {
    echo 'fn main() { panic!("at once") }' >plain.rs
    rustc -g -C panic=abort -o prog plain.rs
    crash ./prog
    run_fastbt 0 core prog
    assert_matches "$(grep '^#' <<<"$output" | tail -n 1)" ' plain::main '
    assert_equal "$(frame_addresses <<<"$output")" "$(gdb -nx -batch \
        -iex 'set auto-load python-scripts off' -ex 'thread apply all bt' prog core | frame_addresses)"
}

@test "C++: a name that the demangler rejects is built from DWARF" {
    cat >concept.cc <<'END'
template <class T> concept Small = sizeof(T) < 8;
namespace app { template <Small T> void put(T n) { *(volatile int *)0 = n; } }
int main() { app::put(1); }
END
    clang++-19 -std=c++20 -g -o prog concept.cc
    crash ./prog
    assert_stack 'app::put<int> main'
    # What gcc 14 and later call `void put(this Box &)`.
    cat >this.cc <<'END'
struct Box { void put() asm("_ZNH3Box3putERS_"); };
void Box::put() { *(volatile int *)0 = 1; }
int main() { Box().put(); }
END
    g++ -g -o prog this.cc
    crash ./prog
    assert_stack 'Box::put main'
}

@test "C++: a bare name is completed from the symbol, in frames and by addr2line" {
    local compiler
    cat >bare.cc <<'END'
namespace db {
static inline __attribute__((always_inline)) void put() { *(volatile int *)0 = 1; }
static void store() { put(); }
}
int main() { db::store(); }
END
    for compiler in 'clang++ -gline-tables-only' 'g++ -g1'; do
        $compiler -o prog bare.cc
        crash ./prog
        assert_stack 'put db::store main'
        run_fastbt 0 addr2line -fC -e prog "$(nm prog | awk '/store/ { print $1 }')"
        assert_equal "${lines[0]}" 'db::store()'
    done
}

@test "Fortran: a procedure is named after its module or its host" {
    printf '%s\n' 'module grid' contains 'subroutine fill()' 'call inner()' contains \
        'subroutine inner()' 'call abort()' end end end 'subroutine outer()' 'use grid' \
        'call fill()' end 'program demo' 'call outer()' end >demo.f90
    gfortran -g -fno-backtrace -o prog demo.f90
    crash ./prog
    run_fastbt 0 core prog
    assert_contains "$(crashed_functions)" ' fill::inner grid::fill outer demo'
}

@test "Ada: packages, overloads, operators and tasks are decoded" {
    cat >demo.adb <<'END'
procedure Demo is
   procedure Stop; pragma Import (C, Stop, "abort");
   procedure Fill (N : Integer) is begin Stop; end;
   procedure Fill (N : Boolean) is begin Fill (3); end;
   function "+" (A, B : Boolean) return Boolean is begin Fill (A); return B; end;
   task Worker;
   task body Worker is B : Boolean; begin B := True + False; end;
begin null; end;
END
    gnatmake -q -g -o prog demo.adb
    crash ./prog
    run_fastbt 0 core prog
    assert_contains "$(crashed_functions)" ' demo.fill demo.fill demo."+" demo.worker '
    assert_contains "$output" ' in demo () at demo.adb:'
    run_fastbt 1 -batch -ex 'frame function demo.fill' -ex 'print n' prog core
    assert_contains "$output$stderr" 'no expressions in the language "ada"'
}
