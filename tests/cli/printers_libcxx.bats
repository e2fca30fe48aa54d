#!/usr/bin/env bats
# The printers for libc++, against gdb's text for the same program built with libstdc++.

load helpers

# locals: those of the function that aborts, less what two libraries need not have in common.
locals() {
    sed -n '/^START/,$p' | sed -E 's/0x[0-9a-f]{6,}/ADDRESS/g; s/__cxx11:://g' |
        sed -E 's/_M_elems|__elems_/elements/' | sort
}

ASK=(-batch -ex 'frame function settle' -ex 'echo START\n' -ex 'info args' -ex 'info locals')

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    build g++ standard.cc -std=c++20
    crash ./prog
    DEBUGINFOD_URLS='' gdb -nx -iex 'set auto-load safe-path /' \
        -ex "source $TOOLS/gcc12_printers.py" "${ASK[@]}" prog core | locals >expected
    grep -q 'std::map with' expected
}

# show_locals FLAG...: writes ./actual.
show_locals() {
    build clang++-19 standard.cc -std=c++20 -stdlib=libc++ "$@"
    crash ./prog
    run_fastbt 0 "${ASK[@]}" prog core
    locals <<<"$output" >actual
}

@test "libc++'s classes read as libstdc++'s do" {
    show_locals
    assert_no_diff "$BATS_FILE_TMPDIR/expected" actual
}

@test "libc++'s classes in optimized code" {
    show_locals -O2
    assert_no_diff "$BATS_FILE_TMPDIR/expected" actual
}

@test "a short string that is not in memory" {
    clang++-19 -g -O2 -std=c++20 -stdlib=libc++ -o prog -x c++ - <<'END'
#include <cstdlib>
#include <string>
int main()
{
    std::string brief = "abc";
    std::abort();
}
END
    crash ./prog
    run_fastbt 0 --full core prog
    assert_contains "$output" 'brief = "abc"'
}

@test "time points and initializer lists" {
    clang++-19 -g -std=c++20 -stdlib=libc++ -o prog -x c++ - <<'END'
#include <chrono>
#include <cstdlib>
#include <initializer_list>
using namespace std::chrono;
int main()
{
    time_point<system_clock, milliseconds> early(milliseconds(-1));
    time_point<steady_clock, seconds> steady(seconds(5));
    std::initializer_list<short> sizes = {3, 4}, none = {};
    std::abort();
}
END
    crash ./prog
    run_fastbt 0 -batch -ex 'frame function main' -ex 'info locals' -ex 'p sizes[1] + sizes.size()' prog core
    assert_no_diff - <(tail -n 5 <<<"$output") <<'END'
early = std::chrono::sys_time = { -1ms [1969-12-31 23:59:59] }
steady = std::chrono::steady_clock time_point = { 5s }
sizes = std::initializer_list of length 2 = {3, 4}
none = std::initializer_list of length 0
$1 = 6
END
}

@test "the vectors of libc++ 23, and deques with smaller blocks" {
    build g++ libcxx_layouts.cc
    crash ./prog
    run_fastbt 0 -batch -ex 'frame function main' -ex 'p by_pointers' -ex 'p by_sizes' -ex 'p too_long' \
        -ex 'p stated' -ex 'p in_one_block' -ex 'p unstated' prog core
    assert_no_diff - <(tail -n 6 <<<"$output" | sed 's/{__map_ = .*/MEMBERS/') <<'END'
$1 = std::vector of length 3, capacity 4 = {7, 8, 9}
$2 = std::vector of length 3, capacity 4 = {7, 8, 9}
$3 = <invalid std::__1::vector: its length exceeds its capacity>
$4 = std::deque with 2 elements = {1, 2}
$5 = std::deque with 1 element = {1}
$6 = MEMBERS
END
}
