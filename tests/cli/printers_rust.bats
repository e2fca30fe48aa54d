#!/usr/bin/env bats
# The printers for Rust's standard library, and expressions that see through them.

load helpers

# crash_rust SOURCE FUNCTION: also sets $frame to the command that selects FUNCTION.
crash_rust() {
    rustc -g -o prog "$PROGRAMS/$1"
    crash ./prog
    frame="frame $("$FASTBT" core prog | sed -En "s/^#([0-9]+) .* $2 \(.*/\1/p")"
}

rust-gdb() {
    as_gdb_13 command rust-gdb "$@"
}

# variables DEBUGGER: the selected frame's, each on one line.
variables() {
    "$1" -nx -batch -ex "$frame" -ex 'info args' -ex 'info locals' prog core 2>/dev/null |
        grep -E '^\w+ = '
}

# Each line of standard input is an expression, " => ", and its value or error.
assert_values() {
    local line commands=() expected=()
    while IFS= read -r line; do
        commands+=(-ex "print ${line%% => *}")
        expected+=("${line#* => }")
    done
    "$FASTBT" -batch -ex "$frame" -ex 'echo start\n' "${commands[@]}" prog core >answers 2>&1 || (($? == 1))
    assert_no_diff <(printf '%s\n' "${expected[@]}") <(sed -E '1,/^start$/d; s/^\$[0-9]+ = //' answers)
}

@test "variables print as under rust-gdb" {
    # Where rust-gdb fails, or shows an address or one element; the next test has these.
    local own='^((os|odd|path)_ref|reader|writer|counted_slice|(shared|boxed)_text|unit\w+) = '
    crash_rust collections.rs collections::settle
    variables rust-gdb | grep -Ev "$own" >expected
    assert_contains "$(<expected)" 'wrapped = VecDeque(size=4) = {1, 2, 3, 4}'
    variables "$FASTBT" | grep -Ev "$own" | assert_no_diff expected -
    run_fastbt 0 core prog
    assert_contains "$output" \
        '(venue="north", owner="me", sizes=&[u16](size=2) = {...}, orders=Vec(size=1) = {...}, '
}

@test "what rust-gdb cannot show, and expressions" {
    crash_rust collections.rs collections::settle
    assert_values <<'END'
path_ref => "/srv/data"
odd_ref => "/a\377"
os_ref => "os"
boxed_text => "boxed"
shared_text => Arc(strong=1, weak=0) = {value = "both", strong = 1, weak = 0}
counted_slice => Rc(strong=1, weak=0) = {value = &[u16](size=2) = {1, 2}, strong = 1, weak = 0}
reader => Ref(borrow=1) = {value = 1, borrow = 1}
writer => Ref(borrow_mut=1) = {value = "w", borrow = -1}
units => Vec(size=3) = {(), (), ()}
unit_line => VecDeque(size=2) = {(), ()}
unit_set => HashSet(size=1) = {collections::Unit}
unit_keys => BTreeMap(size=1) = {[collections::Unit] = 1}
many[99999] => 99999
numbers[3] => Index greater than length
&numbers[1..] => &[u32](size=2) = {2, 3}
&text[0..3] => "caf"
numbers.len() + slice.len() + array.len() => 7
by_ref.len() => 3
no_text.is_empty() => true
numbers.is_empty() => false
venue == "north" => true
wrapped[3] => 4
wrapped[4] => Index 4 is out of range: the size is 4.
deep[4999] => 9998
hashed[39] => "v39"
hashed[4] => The map has no such key.
named["k"][0] => 1
hash_set.contains("y") => true
*shared => collections::Order {id: 8, tags: Vec(size=0)}
counted.tags[0] => "t"
boxed.id => 9
counted_slice[1] => 2
idle.borrow()[0] => 1
*reader => 1
cell.get() => 3
numbers.pop() => You can't do that without a process to debug.
END
}

@test "a damaged container says so, and a cycle ends" {
    crash_rust corrupted.rs corrupted::main
    assert_values <<'END'
long => <invalid alloc::vec::Vec: its length exceeds its capacity>
long[0] => The object is invalid: its length exceeds its capacity.
wild => <invalid alloc::string::String: Cannot access memory at address 0x10>
table => <invalid std::collections::hash::map::HashMap: its size exceeds its capacity>
short => BTreeMap(size=3) = {[1] = 1, [2] = 2, <invalid: it has fewer elements than its size>}
high => <invalid alloc::collections::btree::map::BTreeMap: it is too high for its size>
cycle.0[0].0.len() => 1
END
    variables "$FASTBT" >shown
    assert_contains "$(<shown)" 'line = <invalid alloc::collections::vec_deque::VecDeque: '
    assert_matches "$(grep ^cycle shown)" '^cycle = Rc\(strong=2, weak=0\) = .*\{\.\.\.\}'
}

@test "trait objects, unsized structures, paths and literals have their values" {
    crash_rust shapes.rs shapes::outer::inner::look
    assert_values <<'END'
*shape => shapes::Square {side: 4}
*number => 2.5
boxed.side => 5
*packet => shapes::Packet<[u16]> {kind: 1, data: [1, 2, 3]}
packet.data[2] => 3
dynamic.data => 7.5
r#type => 7
::LEVEL => 1
::outer::LEVEL + self::LEVEL => 5
extern shapes::LEVEL => 1
sizeof(::Generic::<::Generic<u32>>) => 4
-raw-values -- slice => &[i32] [2, 3]
letter => 233 '\xe9'
'\u{1f600}' => 128512 '\u{01f600}'
text == "t\u{e9}xt\n" => true
text == "t\u{e9}xt\n\0" => false
r#"a"\n"# => "a\"\\n"
b"a\xff\0" => b"a\377\000"
[7u8; 3] => [7, 7, 7]
[mut 1, 2] => [1, 2]
() => ()
(1, 2) => Tuple expressions not supported yet
0 as fn(i64) -> () => (*mut fn (i64) -> ()) 0x0
moved.0 => Variant shapes::Message::Move is not a tuple variant
END
}
