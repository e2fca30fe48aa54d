#!/usr/bin/env bats
# Go's maps, interfaces, errors and channels, against contents known by construction.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    export PROG=$PWD/prog CORE=$PWD/core
    CGO_ENABLED=0 GOCACHE=$PWD/go-cache GOPROXY=off go build -o prog "$PROGRAMS/values.go"
    GOTRACEBACK=crash crash ./prog
}

teardown() {
    if [[ -n ${running-} ]]; then kill "$running"; fi
}

# Each line of the input is an expression, a bar, and its value with ADDRESS for any on the heap.
assert_values() {
    local expression value commands=() expected=()
    while IFS='|' read -r expression value; do
        commands+=("print $expression")
        expected+=("$value")
    done
    ask 0 "${commands[@]}"
    assert_equal "$(sed -En 's/0x[0-9a-f]{6,}/ADDRESS/g; s/^\$[0-9]+ = //p' <<<"$output")" \
        "$(printf '%s\n' "${expected[@]}")"
}

@test "maps, channels, interfaces and errors are values" {
    assert_values <<'END'
'main.none'|nil
'main.empty'|map[string]int with 0 elements
'main.one'|main.table with 1 element = {["a"] = 1}
'main.large'|map[main.wide]main.wide with 1 element = {[{cells = {1, 0 <repeats 19 times>}}] = {cells = {2, 0 <repeats 19 times>}}}
'main.name'|"orders"
'main.counts'|main.rows of length 2, capacity 2 = {1, 2}
'main.nothing'|nil
'main.things'|[]interface {} of length 7, capacity 7 = {(int) 7, (string) "text", (float64) 1.5, (main.label) "x", main.table with 1 element = {["b"] = 2}, (main.table) nil, nil}
'main.fine'|nil
'main.wrapped'|(*fmt.wrapError) "load: no rows" = {err = (*errors.errorString) "no rows"}
'main.own'|(main.refusal) {code = 403}
'main.missing'|(*fs.PathError) ADDRESS = {Op = "open", Path = "/no/such", Err = (syscall.Errno) 2}
'main.unmade'|nil
'main.queue'|chan int ADDRESS of length 2, capacity 3 = {4, 5}
'main.done'|chan struct {} ADDRESS of length 0, capacity 0, closed
-raw-values -- 'main.one'|(main.table) ADDRESS
END
}

@test "expressions see into maps, slices and interfaces" {
    assert_values <<'END'
'main.one'["a"]|1
'main.squares'[41]|1681
'main.things'[4]["b"]|2
'main.cycle'["self"]["self"]["depth"]|(int) 1
'main.missing'.Path|"/no/such"
'main.wrapped'.err.s|"no rows"
*'main.pointer'|{x = 3, y = 4}
END
    ask 1 "print 'main.squares'[40]" "print 'main.counts'[2]"
    assert_contains "$stderr" 'The map has no such key.'
    assert_contains "$stderr" 'The index is out of range.'
}

@test "a map gives each entry once, after deletions and while it grows" {
    ask 0 'set print elements unlimited' "print 'main.squares'" "print 'main.growing'"
    assert_equal "$(grep -oE '\[[0-9]+\] = -?[0-9]+' <<<"$output" | sort)" "$({
        seq 1 2 2999 | awk '{ print "[" $1 "] = " $1 * $1 }'
        seq 0 834 | awk '{ print "[" $1 "] = " 0 - $1 }'
    } | sort)"
}

@test "the report has them as arguments, and so has a slim core's" {
    local core
    run_fastbt 0 slim "$BATS_FILE_TMPDIR"/{core,prog} -o small
    for core in "$BATS_FILE_TMPDIR/core" small; do
        run_fastbt 0 "$core" "$BATS_FILE_TMPDIR/prog"
        assert_contains "$output" 'index=map[string]int with 1 element = {...}'
        assert_contains "$output" 'err=(*errors.errorString) "secret"'
        assert_contains "$output" 'item=(int) 7'
    done
}

@test "their strings are hidden like others" {
    "$BATS_FILE_TMPDIR/prog" wait >ready 3>&- &
    running=$!
    until [[ -s ready ]]; do sleep 0.01; done
    run_fastbt 0 capture --values --spool spool "$running" <"$BATS_FILE_TMPDIR/core"
    output=$(cat spool/*.json)
    assert_contains "$output" '(*errors.errorString) <string>'
    refute_contains "$output" secret
}

@test "a variable may be named like a keyword of C" {
    echo 'package main
func fail(long, short int8, cell *int8) int8 { return *cell + long + short }
func main() { fail(3, 4, nil) }' >words.go
    CGO_ENABLED=0 GOCACHE=$BATS_FILE_TMPDIR/go-cache GOPROXY=off go build -gcflags='-N -l' -o words words.go
    GOTRACEBACK=crash crash ./words
    PROG=words CORE=core ask 0 'frame function main.fail' 'whatis long' 'output long * short'
    assert_equal "$(tail -n 2 <<<"$output")" $'type = int8\n12'
}
