#!/usr/bin/env bats
# Go: stacks, panics and values, against Go's own traceback and chains known by construction.

load helpers

# build_go OUTPUT ARGUMENT...
build_go() {
    CC=gcc GOPROXY=off GOFLAGS=-buildvcs=false go build -o "$@"
}

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    export GOTRACEBACK=crash GOCACHE=$PWD/go-cache
    cp "$PROGRAMS"/failures{.go,_cgo.go,_cgo.c} .
    echo 'module failures' >go.mod
    build_go mixed .
    build_go plain failures.go
    strip -o stripped mixed
}

teardown() {
    if [[ -n ${running-} ]]; then kill "$running"; fi
}

# fail_as PROGRAM WAY [NAME]: leaves the JSON report in $output.
fail_as() {
    ln -sf "$BATS_FILE_TMPDIR/$1" prog
    crash ./prog "${@:2}"
    run_fastbt 0 --json core prog
}

start_spinning() {
    "$BATS_FILE_TMPDIR/$1" spin >ready 3>&- &
    running=$!
    until [[ -s ready ]]; do sleep 0.01; done
}

failed_functions() {
    json '[.threads[.cause.place.thread - 1].frames[].function] | join(" ")'
}

signature_of() {
    fail_as "$@"
    json .signature
}

# move_fields ADDRESS WORDS COUNT: moves COUNT words of the core, as if Go had added WORDS before.
move_fields() {
    local type offset start size
    while read -r type offset start _ size _; do
        if [[ $type == LOAD ]] && (($1 >= start && $1 - start < size)); then break; fi
    done < <(readelf -lW core)
    offset=$((offset + $1 - start))
    { head -c $((8 * $2)) /dev/zero; dd if=core bs=8 skip=$((offset / 8)) count="$3" status=none; } >moved
    dd if=moved of=core bs=8 seek=$((offset / 8)) conv=notrunc status=none
}

# move_module_data FIRST_WORD WORDS
move_module_data() {
    move_fields $((0x$(nm "$BATS_FILE_TMPDIR/mixed" | awk '$3 == "runtime.firstmoduledata" { print $1 }') + 8 * $1)) "$2" 32
}

# The places of the first goroutine in Go's traceback are the last of the failed thread.
assert_like_traceback() {
    local expected
    expected=$(sed -En '/^goroutine [1-9]/,/^(created by|$)/ { s/^\t([^ ]+:[0-9]+).*/\1/p; /^(created by|$)/q }' crash.log)
    [[ $(wc -l <<<"$expected") -ge 4 ]]
    assert_equal "$(json '.threads[.cause.place.thread - 1].frames[] | "\(.file):\(.line)"' |
        tail -n "$(wc -l <<<"$expected")")" "$expected"
}

@test "the frames are those of Go's traceback, with DWARF and stripped, and every stack ends" {
    local program way
    refute_section "$BATS_FILE_TMPDIR/stripped" .symtab
    for program in mixed stripped; do
        for way in nil index unlock; do
            fail_as "$program" "$way"
            assert_like_traceback
        done
        # A thread that the C library is still starting has no Go frames.
        assert_json '[.threads[] | select(any(.frames[]; .function // "" | test("^runtime"))) | .end] |
            unique' '["outermost"]'
    done
}

@test "a failure has its kind, its message and its place" {
    local way kind place message
    while read -r way kind place message; do
        fail_as stripped "$way" orders
        assert_json '"\(.cause.kind) \(.cause.place.function)"' "$kind $place"
        assert_contains "$(json .cause.text)" "$message"
    done <<'END'
nil null-pointer main.put Go panic: runtime error: invalid memory address or nil pointer dereference (SIGSEGV
wild bad-address main.put address 0x12345008
index panic main.pick index out of range [6] with length 3
divide division-by-zero main.divide integer divide by zero
missing panic main.reject Go panic: no table orders
number panic main.reject Go panic: (int) -6
again null-pointer main.put [the first of 2 panics]
unlock panic main.serve Go fatal error: sync: unlock of unlocked mutex
overflow stack-overflow main.recurse by recursion in main.recurse
END
    fail_as plain deadlock
    assert_json .cause.kind deadlock
}

@test "different panics have different signatures, whatever their values and the build" {
    local way
    for way in nil index divide many missing closed number unlock; do
        signature_of plain "$way" orders
    done >signatures
    assert_equal "$(sort -u signatures | wc -l)" 8
    assert_equal "$(signature_of stripped index customers)" "$(sed -n 2p signatures)"
    assert_equal "$(signature_of mixed missing customers)" "$(sed -n 5p signatures)"
}

@test "stacks lead through calls of C, callbacks and morestack" {
    local to_c='_cgo_\w+ runtime.asmcgocall runtime.cgocall'
    local back="runtime.cgocallback crosscall2 calledBack call_back $to_c"
    fail_as mixed nested
    assert_json '"\(.cause.kind) \(.cause.place.function)"' 'null-pointer fault_in_c'
    assert_matches "$(failed_functions)" "fault_in_c $to_c .* $back .* $back .* main.serve .*goexit$"
    run_fastbt 0 core prog
    assert_matches "$output" 'fault_in_c \(row=(row@entry=)?(21|<optimized out>)'
    assert_matches "$output" 'call_back \(depth=(depth@entry=)?1[,)]'
    fail_as mixed callback
    assert_matches "$(failed_functions)" 'main.put .* main.calledBack .* main.calledBack .* main.serve'
    fail_as mixed thread
    assert_matches "$(failed_functions)" 'main.put .* crosscall2 calledBack call_back run_thread'
    fail_as mixed abort
    assert_json '"\(.cause.kind) \(.cause.place.function)"' 'abort abort_in_c'
    fail_as mixed overflow
    assert_matches "$(failed_functions)" 'runtime.morestack (main.recurse )+main.serve'
}

@test "strings and slices are values, and are hidden like other strings" {
    fail_as mixed missing orders
    run_fastbt 0 -batch -ex 'set print frame-arguments all' -ex bt prog core
    assert_contains "$output" 'main.apply (name="orders", rows=[]int of length 3, capacity 3 = {1, 2, 3}, data=[]uint8 of length 6, capacity 6 = "secret")'
    start_spinning mixed
    run_fastbt 0 capture --values --spool spool "$running" <core
    output=$(cat spool/*.json)
    assert_contains "$output" 'Go panic: <string>'
    assert_contains "$output" 'capacity 6 = <string>'
    refute_contains "$output" secret
}

@test "a slot that is out of date gives no value, and the others keep theirs" {
    fail_as plain stale orders
    run_fastbt 0 -batch -ex 'set print frame-arguments all' -ex 'bt full' prog core
    assert_contains "$output" 'main.outdate (count=<optimized out>, count@entry=1, kept=3, freed=<optimized out>, both=<optimized out>, gaps={small = 6, large = 9})'
    assert_contains "$output" 'first = 7'
    assert_contains "$output" 'second = 8'
}

@test "a slim core gives the same report" {
    local program whole
    for program in mixed stripped; do
        fail_as "$program" again
        run_fastbt 0 core prog
        whole=$output
        run_fastbt 0 slim core prog -o small
        run_fastbt 0 small prog
        assert_equal "$output" "${whole/prog again/prog ...}"
    done
}

@test "a running program is unwound out of the vdso" {
    start_spinning stripped
    for _ in {1..20}; do
        "$FASTBT" --json -p "$running" || (($? == 3))
    done >reports
    # At times the goroutine is preempted, and on no thread.
    output=$(jq -s '[.[].threads[] | [.frames[].function] | select(index("time.now"))]' reports)
    assert_json 'map(.[-3]) | unique' '["main.serve"]'
}

@test "a damaged table is reported, and DWARF still names the frames" {
    fail_as plain index
    cp --remove-destination "$BATS_FILE_TMPDIR/plain" prog
    patch_bytes prog $((0x$(objdump -h prog | awk '$2 == ".gopclntab" { print $6 }'))) '\0'
    run_fastbt 3 core prog
    assert_contains "$stderr" "Go's table of functions is damaged"
    assert_contains "$output" ' main.pick ('
}

@test "function data that has moved is found by what it holds, and the types are not guessed" {
    fail_as stripped number
    local signature
    signature=$(json .signature)
    move_module_data 30 1
    run_fastbt 0 --json core prog
    assert_like_traceback
    assert_json '[.signature, .signature_provisional]' "[\"$signature\",false]"
    assert_contains "$(json .cause.text)" 'Go panic [its type cannot be read]'
}

@test "function data that cannot be found costs the values and the lines of inlined calls" {
    fail_as mixed nil
    run_fastbt 0 core prog
    assert_matches "$output" '\(sig=(sig@entry=)?6'
    move_module_data 30 30
    run_fastbt 3 core prog
    assert_contains "$stderr" 'values are left out'
    assert_empty "$(grep -E '^#.* (main|runtime)\..*=[0-9]' <<<"$output")"
    run_fastbt 3 --json core "$BATS_FILE_TMPDIR/stripped"
    assert_json '[.cause.place.function, .cause.place.line, .signature_provisional]' '["main.store",null,true]'
    move_module_data 19 1
    run_fastbt 3 --json core "$BATS_FILE_TMPDIR/stripped"
    assert_json '[.cause.place.function, .signature_provisional]' '[null,true]'
}

@test "a panic whose value or link has moved is not taken for another" {
    local field
    for field in arg link; do
        fail_as plain again
        run_fastbt 0 -batch -ex "thread $(json .cause.place.thread)" \
            -ex 'frame function runtime.gopanic' -ex "p/x (unsigned long)&p.$field" prog core
        move_fields "${output##* }" 2 2
        run_fastbt 0 --json core prog
        assert_contains "$(json .cause.text)" 'Go panic [its value cannot be read]'
        assert_json '[.cause.place.function, .signature_provisional]' '["main.put",true]'
    done
}

@test "with an untested Go, only a failure that was recognised has a final signature" {
    LC_ALL=C sed -E 's/go1\.[12][0-9]/go1.99/g' "$BATS_FILE_TMPDIR/stripped" >"$BATS_FILE_TMPDIR/newer"
    LC_ALL=C sed 's/runtime.fatalpanic/runtime.finalpanic/g' "$BATS_FILE_TMPDIR/newer" >"$BATS_FILE_TMPDIR/renamed"
    chmod +x "$BATS_FILE_TMPDIR"/{newer,renamed}
    fail_as newer index
    assert_json '[.cause.kind, .signature_provisional]' '["panic",false]'
    fail_as renamed index
    assert_json .signature_provisional true
}
