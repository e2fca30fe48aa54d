#!/usr/bin/env bats
# Where the built-in printers apply, how they are switched off, and expressions that use them.
# shellcheck disable=SC2016 # the dollars are gdb's

load helpers

VENUE='"north exchange, second floor"'

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    build g++ library_objects.cc -std=c++17 -gz
    crash ./prog
    export CORE=$PWD/core PROG=$PWD/prog
}

# ask_in_crash STATUS COMMAND...: in the frame of crash().
ask_in_crash() {
    ask "$1" 'frame function crash' 'echo START\n' "${@:2}"
    output=$(sed '1,/^START$/d' <<<"$output")
}

# Each line of standard input is "EXPRESSION => VALUE OR ERROR".
assert_values() {
    local line
    while IFS= read -r line; do
        "$FASTBT" -batch -ex 'frame function crash' -ex 'echo START\n' -ex "output ${line% => *}" \
            "$PROG" "$CORE" >answer 2>&1 || (($? == 1))
        assert_equal "${line% => *} => $(sed '1,/^START$/d' answer)" "$line"
    done
}

@test "arguments use printers, and an indexed run reads no DWARF" {
    local arguments="(venue=$VENUE, sizes=std::vector of length 4, capacity 4 = {...}, order=...)"
    run_fastbt 0 --verbose "$CORE" "$PROG"
    assert_contains "$output" "$arguments"
    assert_matches "$stderr" 'bytes of .debug_info in .*/prog$'
    "$FASTBT" index "$PROG"
    run_fastbt 0 --verbose "$CORE" "$PROG"
    assert_contains "$output" "$arguments"
    refute_contains "$stderr" 'bytes of .debug_info'
    ask_in_crash 0 'info args'
    assert_contains "$output" 'order = {id = 9, owner = "eve"}'
}

@test "an index for backtraces has what printers need of arguments" {
    build g++ arguments.cc -std=c++17 -gz
    crash ./prog
    run_fastbt 0 --no-cache core prog
    local expected=$output
    assert_contains "$expected" 'names=std::map with 1 element = {...}'
    assert_contains "$expected" '<Worker::run(int)>'
    run_fastbt 0 index --backtrace-only prog
    run_fastbt 0 --verbose core prog
    assert_equal "$output" "$expected"
    refute_contains "$stderr" "bytes of .debug_info in $PWD/prog"
    # It leaves out the members of the program's own classes, which are then read from DWARF.
    crash ./prog member
    run_fastbt 0 core prog
    assert_contains "$output" ': &Worker::second)'
}

@test "a listing from an index reads no DWARF" {
    "$FASTBT" index "$PROG"
    run_fastbt 0 --verbose -batch -iex 'set debug-file-directory /none' -ex 'info functions ^crash' \
        -ex 'info types ^Order$' "$PROG" "$CORE"
    assert_matches "$output" $'\tOrder;'
    assert_matches "$output" ' crash\(std::'
    refute_contains "$stderr" 'bytes of .debug_info'
}

@test "each way to switch printers off gives the text of gdb without them" {
    local switch commands=('frame function crash' 'echo START\n' 'print sizes' 'info args' frame)
    gdb -nx -batch -iex 'set auto-load off' "${commands[@]/#/--ex=}" "$PROG" "$CORE" 2>/dev/null |
        sed '1,/^START$/d' >expected
    assert_contains "$(<expected)" '_M_start'
    for switch in --raw '--ex=disable pretty-printer' '--iex=set auto-load off' \
        '--iex=set auto-load python-scripts off'; do
        run_fastbt 0 -batch "$switch" "${commands[@]/#/--ex=}" "$PROG" "$CORE"
        assert_no_diff expected <(sed '1,/^START$/d' <<<"$output")
    done
    ask_in_crash 0 'set print raw-values' 'set print raw-frame-arguments on' "${commands[@]:2}"
    assert_no_diff expected - <<<"$output"
    for switch in 'print/r' 'print -raw-values --' 'with print raw-values -- print'; do
        ask_in_crash 0 "$switch sizes" 'print venue'
        assert_equal "$output" "$(head -n 1 expected)"$'\n'"\$2 = $VENUE"
    done
    ask_in_crash 0 'set print raw-values on' frame
    assert_contains "$output" "venue=$VENUE"
    ask_in_crash 0 'disable pretty-printer' 'info pretty-printer' 'enable pretty-printer' 'print venue'
    assert_contains "$output" $'global pretty-printers:\n  builtin\n'
    assert_contains "$output" 'libstdc++ [disabled]'
    assert_contains "$output" "\$1 = $VENUE"
}

@test "JSON keeps its values and its signature, and adds the readable form" {
    local full
    for full in --past-main --full; do
        "$FASTBT" --json --raw $full "$CORE" "$PROG" >raw.json
        run_fastbt 0 --json $full "$CORE" "$PROG"
        assert_equal "$(json 'del(.. | objects | .readable)')" "$(jq -c . raw.json)"
        assert_json '.. | select(.name? == "venue" and has("readable")) | .readable' "$VENUE"
    done
}

@test "a slim core keeps what printers read" {
    local full
    for full in --past-main --full; do
        "$FASTBT" slim $full "$CORE" "$PROG" -o slim
        assert_no_diff <("$FASTBT" $full "$CORE" "$PROG") <("$FASTBT" $full slim "$PROG")
        assert_no_diff <("$FASTBT" --raw $full "$CORE" "$PROG") <("$FASTBT" --raw $full slim "$PROG")
    done
}

@test "expressions see through strings and vectors" {
    assert_values <<'END'
sizes[3] => 40
sizes.at(1) + sizes.front() + sizes.back() => 70
sizes.size() => 4
sizeof(sizes[99]) => 4
*sizes.data()@2 => {10, 20}
(&sizes)->empty() => false
none.empty() => true
sizes[4] => Index 4 is out of range: the size is 4.
sizes[-1] => Index -1 is out of range: the size is 4.
none.back() => The container is empty.
sizes.clear() => You can't do that without a process to debug.
nowhere->size() => Cannot access memory at address 0x0
derived[1] => 2
derived.size() => You can't do that without a process to debug.
three[2] + three.size() => 12
venue[1] => 111 'o'
venue.length() => 28
*order.owner.c_str()@3 => "eve"
order.owner == "eve" => true
"ev" != order.owner => true
order.owner == venue => false
with_nul == "a" => false
$_streq(order.owner, "eve") => true
$_strlen(with_nul) => 3
END
}

@test "expressions see through the other containers, pointers and iterators" {
    assert_values <<'END'
bits[2] && !bits[1] => true
queue[1] => 2
list.back() => 6
chain.size() => 2
stack.top() => 3
set.count(5) => 1
set.contains(4) => false
set[0] => You can't do that without a process to debug.
prices["tea"] => 2
prices["te"] => The map has no such key.
letters['B'] => 2
letters.count('a') => 1
letters['b'] => That takes the container's own comparison of keys, which fastbt cannot run.
repeated.contains('a') => true
repeated.count('a') => That takes the container's own comparison of keys, which fastbt cannot run.
twice.count(2) + twice.count(2.5) => 2
tenths[0.1] == 1 => true
names[5] => The map has no such key.
names[3] => "three"
names.at(4).size() => 4
sole->owner => "ann"
(*shared).id => 2
shared.use_count() => 1
sizes.capacity() + none.capacity() => 4
shared.get()->owner.size() => 3
sizeof(sole->id) => 4
null == 0 && !null && sole != nullptr => true
null->id => Cannot access memory at address 0x0
some.value().id + some->id => 18
nothing.has_value() => false
*nothing => The optional has no value.
counter.load() => 12
*second => 20
entry->second => 2
END
}

@test "printf takes a std::string" {
    ask_in_crash 0 'printf "%.5s|%4s", venue, order.owner'
    assert_equal "$output" 'north| eve'
}
