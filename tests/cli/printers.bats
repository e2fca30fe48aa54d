#!/usr/bin/env bats
# The printers for libstdc++, against gdb with the library's own.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    build g++ printers.cc -std=c++20 -O0
    crash ./prog
}

# answers_in_hold DEBUGGER COMMAND...: in the frame of hold(). The library's printer fails on `no_in_map`.
answers_in_hold() {
    local commands=("${@:2}")
    "$1" -nx -batch -ex 'frame function hold' -ex 'echo START\n' "${commands[@]/#/--ex=}" \
        prog core 2>/dev/null | sed '1,/^START$/d; /^no_in_map = /d'
}

reference() {
    gdb -ex "source $TOOLS/gcc12_printers.py" "$@"
}

assert_same() {
    answers_in_hold reference "$@" >expected
    answers_in_hold "$FASTBT" "$@" | assert_no_diff expected -
}

@test "every local, and arguments in a backtrace" {
    cd "$BATS_FILE_TMPDIR"
    assert_same 'info locals' 'info args' frame
    assert_contains "$(<expected)" 'numbers=std::vector of length 3, capacity 3 = {...}'
}

@test "the old ABI, in debug mode" {
    build g++ printers.cc -std=c++20 -O0 -D_GLIBCXX_USE_CXX11_ABI=0 -D_GLIBCXX_DEBUG
    crash ./prog
    assert_same 'info locals'
    assert_contains "$(<expected)" 'list = std::__debug::list = {[0] = "p", [1] = "q"}'
}

@test "print settings and format letters" {
    cd "$BATS_FILE_TMPDIR"
    local all=('p parts' 'p map' 'p list' 'p tuple' 'p variant' 'p shared' 'p path' 'p in_map')
    assert_same 'p/x map' 'p/x bits' 'p/x flags' 'p/x in_set' \
        'set print pretty on' "${all[@]}" 'set print array on' "${all[@]}" \
        'set print pretty off' 'set print array off' 'set print array-indexes on' "${all[@]}" \
        'set print max-depth 1' "${all[@]}" 'set print max-depth 20' \
        'set print elements 3' 'p multiset' 'p map' 'p numbers' 'p title'
    assert_contains "$(<expected)" '["b"] = ...}'
}

@test "short names of types" {
    cd "$BATS_FILE_TMPDIR"
    local names=(utf16 parts list map '&map' hash stack tuple variant unique_text shared in_map)
    assert_same "${names[@]/#/whatis }" 'whatis/r map' 'ptype Part' 'ptype Named' 'ptype parts'
    assert_contains "$(<expected)" 'type = std::map<std::string, std::set<char>> *'
}

@test "a damaged container says so" {
    build g++ damaged_containers.cc -std=c++17 -O0
    crash ./prog
    answers_in_hold "$FASTBT" 'info locals' >answer
    assert_no_diff - answer <<'END'
backwards = <invalid std::vector: its pointers are out of order>
unmapped = <invalid std::vector: Cannot access memory at address 0x10>
overlong = <invalid std::__cxx11::basic_string: its length exceeds its capacity>
unlinked = std::__cxx11::list = {[0] = 1, <invalid: a link does not lead back>}
ring = std::forward_list = {[0] = 1, [1] = 2, <invalid: its links form a loop>}
miscounted = std::map with 1000000 elements = {[1] = 2, <invalid: it has fewer elements than it counts>}
END
}

@test "times and string streams, where the library is not known to be old" {
    g++ -std=c++20 -g -femit-class-debug-always -static-libstdc++ -o prog -x c++ - <<'END'
#include <chrono>
#include <sstream>
using namespace std::chrono;
void hold()
{
    time_point<system_clock, milliseconds> early(milliseconds(-1)), late(milliseconds::max());
    time_point<steady_clock, seconds> steady(seconds(5));
    const auto written = file_clock::from_sys(sys_seconds(seconds(86400)));
    std::istringstream in("in put");
    std::ostringstream out("xxxxx"), empty, moved;
    out << 12;
    moved.std::ios::rdbuf(out.rdbuf());
    abort();
}
int main() { hold(); }
END
    crash ./prog
    answers_in_hold "$FASTBT" 'p early' 'p late' 'p steady' 'p written' 'p in' 'p out' 'p empty' |
        cut -d ' ' -f 3- >actual
    assert_no_diff - actual <<'END'
std::chrono::sys_time = { -1ms [1969-12-31 23:59:59] }
std::chrono::sys_time = { 9223372036854775807ms }
std::chrono::_V2::steady_clock time_point = { 5s }
std::chrono::file_time = { -6437577600s [1970-01-02 00:00:00] }
"in put"
"12xxx"
""
END
    assert_contains "$(answers_in_hold "$FASTBT" 'p moved')" '_M_stringbuf = ""'
}
