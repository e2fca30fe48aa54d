#!/usr/bin/env bats
# Generated code: objects registered with debuggers, and perf maps.

load helpers

STACK='middle outer serve main'

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    build gcc jit.c -o jit
    generate outer -c -o outer.o -fomit-frame-pointer
    generate outer -o framed -static -nostdlib -Wl,-e,outer,-Ttext=0x20000000
}

teardown() {
    local each
    for each in ${sampler-} ${pid-}; do
        { kill -KILL "$each" && wait "$each"; } 2>/dev/null || true
    done
    [[ -z ${map-} ]] || rm -f "$map"
}

# generate NAME FLAG...
generate() {
    gcc -g -fno-pic -DOUTER="$1" "$PROGRAMS/generated.c" "${@:2}"
}

# crash_jit MODE [OBJECT]
crash_jit() {
    cp "$BATS_FILE_TMPDIR/jit" prog
    crash ./prog "$1" "${2:-$BATS_FILE_TMPDIR/outer.o}"
}

# start MODE OBJECT...: sets $pid, and $map to where its perf map belongs.
start() {
    mkfifo input
    "$BATS_FILE_TMPDIR/jit" "$@" >said <input 3>&- &
    pid=$! map=/tmp/perf-$!.map
    exec 7>input
    await '[[ -s said ]]'
}

# sample_around COMMAND...: the folded stacks from before and after it, in $output.
sample_around() {
    "$FASTBT" -p "$pid" --samples 100000 --interval 5 --folded --verbose >folded 2>trace 3>&- &
    sampler=$!
    await "((\$(grep -c stopped trace) > 2))"
    "$@"
    await "((\$(grep -c stopped trace) > $(grep -c stopped trace) + 3))"
    kill -TERM "$sampler"
    wait "$sampler" || true
    sampler='' output=$(<folded)
}

signature() {
    "$FASTBT" --json "$@" | jq -er .signature
}

@test "frames in lli are gdb's, with MCJIT and with ORC, and are one bug" {
    clang-19 -g -emit-llvm -c -o prog.bc "$PROGRAMS/interpreted.c"
    local kind signatures=()
    for kind in mcjit orc; do
        crash lli-19 --jit-kind="$kind" prog.bc
        run_fastbt 0 core
        assert_matches "$output" '^#1 .*store_row \(row=42, label=0x\w+ "row"\) at .*interpreted.c:11$'
        assert_equal "$(grep '^#[0-3] ' <<<"$output" | sed 's/label=[^)]*//')" \
            "$(gdb -nx -batch -ex 'bt 4' "$(command -v lli-19)" core 2>&1 | grep '^#' | tail -n 4 |
                sed 's/label=[^)]*//')"
        signatures+=("$(signature core)")
    done
    assert_equal "${signatures[0]}" "${signatures[1]}"
}

@test "relocatable and linked objects give names, lines, arguments and callers" {
    local object
    for object in outer.o framed; do
        crash_jit plain "$BATS_FILE_TMPDIR/$object"
        assert_stack "$STACK"
        assert_matches "$output" '^#0 .* middle \(size=22, finish=0x0\) at .*generated.c:13$'
        assert_matches "$output" '^#1 .* outer \(request=2, finish=0x0\) at .*generated.c:7$'
        assert_matches "$output" '^Place: middle at .*generated.c:13 '
    done
    build gcc jit.c -m32 -idirafter /usr/include/x86_64-linux-gnu
    generate outer -m32 -c -o narrow.o -fomit-frame-pointer
    crash ./prog plain narrow.o
    assert_stack "$STACK"
    assert_matches "$output" '^#1 .* outer \(request=2, finish=0x0\) at .*generated.c:7$'
}

@test "a library's descriptor is read as well as the program's" {
    gcc -g -shared -fPIC -Wl,-Bsymbolic -Dmain=run -o libjit.so "$PROGRAMS/jit.c"
    echo 'int __jit_debug_descriptor[6] = {1}, run(int, char **); int main(int n, char **v) { return run(n, v); }' |
        gcc -g -rdynamic -o prog -x c - -L. -ljit -Wl,-rpath,"$PWD"
    crash ./prog plain "$BATS_FILE_TMPDIR/outer.o"
    assert_stack 'middle outer serve run main'
}

@test "the last of thousands of objects is found, also in slim and compressed cores" {
    crash_jit many
    assert_stack "$STACK"
    local whole=$output
    "$FASTBT" slim --keep-environment core prog -o small
    zstd -q core
    for each in small core.zst; do
        run_fastbt 0 "$each" prog
        assert_equal "$output$stderr" "$whole"
    done
}

@test "damage costs only the objects that it touches" {
    crash_jit junk
    assert_stack "$STACK"
    assert_contains "$stderr" 'registered JIT code'
    crash_jit spoiled "$BATS_FILE_TMPDIR/outer.o"
    run -0 --separate-stderr capped core prog
    assert_equal "$(crashed_functions)" "$STACK"
    assert_contains "$stderr" "a relocation is malformed; used only the object's symbols"
    refute_contains "$output" generated.c
    local mode
    for mode in 'cycle/the list repeats itself' 'huge/cannot be read'; do
        crash_jit "${mode%/*}" "$BATS_FILE_TMPDIR/framed"
        run -0 --separate-stderr capped core prog
        assert_equal "$(crashed_functions)" '?? ?? serve main'
        assert_contains "$stderr" "${mode#*/}"
    done
}

@test "a signature has neither addresses nor serial numbers, and outlasts symbolize" {
    local name signatures=()
    for name in query_1_20 query_7_3 other_1; do
        generate outer -g0 -Dmiddle="$name" -c -o plain.o
        crash_jit plain plain.o
        signatures+=("$(signature core prog)")
    done
    assert_equal "${signatures[0]}" "${signatures[1]}"
    [[ ${signatures[0]} != "${signatures[2]}" ]]
    "$FASTBT" --json core prog >report.json
    run_fastbt 0 symbolize --json report.json
    assert_json '[.signature, .threads[0].frames[0].module]' "[\"${signatures[2]}\",\"[jit]\"]"
    strip plain.o
    crash_jit plain plain.o
    run_fastbt 0 core prog
    assert_matches "$output" '^Place: serve '
}

@test "frames that were rewritten to return to a routine's start are followed" {
    build gcc continuation.c
    crash ./prog
    assert_stack 'store interpret carry_on carry_on main'
}

@test "a perf map names code however it is written, and later lines win" {
    crash_jit secret "$BATS_FILE_TMPDIR/framed"
    local middle
    middle=$(nm "$BATS_FILE_TMPDIR/framed" | sed -n 's/ t middle//p')
    printf '%b' '20000000 fff old\r\n\r\n' "0X${middle^^}\t0xFF  JS:*é \033[2J a.js:1 \r\n" >'my map'
    run_fastbt 0 --perf-map 'my map' core prog
    assert_empty "$stderr"
    assert_matches "$output" '^#0 .* in JS:\*é \\033\[2J a.js:1 \(\)$'
    assert_matches "$output" '^#1 .* in \?\? \(\)$'
    printf 'nonsense\n20000000 %x first' $((0x$middle - 0x20000000)) >>'my map'
    run_fastbt 0 --perf-map 'my map' core prog
    assert_matches "$output" '^#1 .* in first \(\)$'
    assert_contains "$stderr" 'my map: line 4 is not'
    assert_equal "$(signature --perf-map 'my map' core prog)" "$(signature core prog)"
    run_fastbt 2 --perf-map absent core prog
    assert_contains "$stderr" '--perf-map absent: No such file'
}

@test "only a running process's own regular file is found without the option" {
    start secret-wait "$BATS_FILE_TMPDIR/framed"
    printf '20000000 fff mine\n20000000 fff unfini' | tee elsewhere >"$map"
    run_fastbt 0 -p "$pid"
    assert_contains "$output" ' in mine ()'
    "$FASTBT" slim -p "$pid" -o core
    run_fastbt 0 core
    refute_contains "$output" ' in mine ()'
    if ((EUID == 0)); then
        chown 12345 "$map"
        run_fastbt 0 -p "$pid"
        refute_contains "$output" ' in mine ()'
        assert_contains "$stderr" "its owner is not the process's"
    fi
    ln -sf "$PWD/elsewhere" "$map"
    run_fastbt 0 -p "$pid"
    assert_contains "$stderr" 'it is a symbolic link'
    rm "$map"
    mkfifo "$map"
    run_fastbt 0 -p "$pid"
    assert_contains "$stderr" 'not a regular file'
}

rename_code() {
    echo '20000000 fff second' >>"$map"
}

@test "each sample has the names that the perf map had then" {
    start secret-wait "$BATS_FILE_TMPDIR/framed"
    echo '20000000 fff first' >"$map"
    sample_around rename_code
    assert_contains "$output" 'serve;first;first;await_line'
    assert_contains "$output" 'serve;second;second;await_line'
}

load_next() {
    echo >&7
    await "grep -q ' 2$' said"
}

@test "each sample has the object that was registered then" {
    generate newer -c -o newer.o
    start wait "$BATS_FILE_TMPDIR/outer.o" newer.o
    sample_around load_next
    assert_contains "$output" 'serve;outer;middle;await_line'
    assert_contains "$output" 'serve;newer;middle;await_line'
}
