#!/usr/bin/env bats
# The printers for libstdc++'s extensions and less common classes.

load helpers

@test "extensions print as in gdb, and node handles show their elements" {
    build g++ rare_classes.cc -std=c++17 -w -lstdc++fs
    crash ./prog
    local questions=(-ex 'echo start\n' -ex 'info locals -q [^e]$'
        -ex 'whatis minimal_box' -ex 'whatis twister_box' -ex 'whatis position_box' -ex 'whatis view_box'
        -ex 'whatis bits.size()' -ex 'print no_elements.empty()' -ex 'print some' -ex 'print file')
    gdb -nx -batch "${questions[@]}" prog core 2>/dev/null | sed '1,/^start$/d' >expected
    assert_contains "$(<expected)" 'links = __gnu_cxx::slist = {[0] = 2, [1] = 1}'
    "$FASTBT" -batch "${questions[@]}" prog core | sed '1,/^start$/d' | assert_no_diff expected -

    # gdb's printer and method fail on these.
    run_fastbt 0 -batch -ex 'info locals _node' -ex 'print owner.unique()' prog core
    assert_contains "$output" 'map_node = node handle for map with element = {{first = 1, second = "one"}}'
    assert_contains "$output" 'word_node = node handle for unordered set with element = {"word"}'
    assert_contains "$output" 'no_set_node = empty node handle for set'
    assert_contains "$output" '= true'
}
