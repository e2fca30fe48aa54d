#!/usr/bin/env bats
# Cycles, bombs and the limits of docs/reference/limits.md; files and outputs that fail under us.

load helpers

FAULT='*(volatile int *)0 = 1'

# crash_source COMPILER [FLAG...]: builds the source on standard input, and crashes it.
crash_source() {
    cat >prog.c
    "$1" -w -o prog prog.c "${@:2}"
    crash ./prog
}

# run_capped STATUS ARGUMENT...
run_capped() {
    run --separate-stderr capped "${@:2}"
    [[ $status == "$1" ]] || fail "status $status, not $1" "${output:0:2000}" "$stderr"
}

# assert_said PART: in just one line of standard error.
assert_said() {
    [[ $(grep -cF -- "$1" <<<"$stderr") == 1 ]] || fail "expected once: $1" "in: $stderr"
}

# chain COUNT TEMPLATE: the template for each THIS from 1, with PRIOR one less.
chain() {
    seq "$1" | awk -v template="$2" '{ line = template
        gsub(/THIS/, $1, line); gsub(/PRIOR/, $1 - 1, line); print line }'
}

# put FILE OFFSET FORMAT NUMBER...: overwrites fields, in the format of Python's struct.
put() {
    /usr/bin/python3 -S -c 'import struct, sys
with open(sys.argv[1], "r+b") as file:
    file.seek(int(sys.argv[2]))
    file.write(struct.pack("<" + sys.argv[3], *map(int, sys.argv[4:])))' "$@"
}

# field FILE OFFSET: a 64-bit number.
field() {
    od --address-radix=n --format=u8 --skip-bytes="$2" --read-bytes=8 "$1" | tr -d ' '
}

# section_offset FILE NAME
section_offset() {
    echo $((0x$(objdump --section-headers "$1" | awk -v name="$2" '$2 == name { print $6 }')))
}

# zeros_in_zstd: 256 GB.
zeros_in_zstd() {
    head -c 64M /dev/zero | zstd -1 >zeros
    yes zeros | head -n 4096 | xargs cat
}

@test "cycles of references, types and expressions cost only their own values" {
    gcc -o prog "$PROGRAMS/cycles.S"
    crash ./prog
    run_capped 0 --full core prog
    assert_matches "$output" '^#0 .*main \(own_alias=<.*own_base=<optimized out>, endless=<optimized out>, piling=<optimized out>, sound=7\)'
    assert_said 'references form a cycle'
    assert_said 'types form a cycle'
    assert_said 'limit of 10,000 steps'
    assert_said 'limit of 64 values'
}

@test "CFI that never ends, or hoards rows, is passed over" {
    local row kind expected said
    for row in 'ENDLESS 3 limit of 10,000 steps' 'HOARDING 0 over 1000 rows'; do
        read -r kind expected said <<<"$row"
        gcc -o prog "$PROGRAMS/cycles.S" "-D${kind}_CFI" -Wl,--strip-debug
        crash ./prog
        run "-$expected" --separate-stderr capped --past-main core prog
        assert_contains "$(crashed_functions)" 'main __libc_start_call_main'
        assert_said "$said"
    done
}

@test "inline calls nested past the limit" {
    local inline='static inline __attribute__((always_inline)) void'
    crash_source clang -g <<END
$inline f0(void) { $FAULT; }
$(chain 410 "$inline fTHIS(void) { fPRIOR(); }")
int main(void) { f410(); }
END
    run_capped 3 core prog
    assert_matches "$output" '^#0 .*\?\? \(\) at prog.c:1$'
    assert_matches "$output" '^#1 .*f11 \(\) at prog.c:12$'
    assert_equal "$(crashed_functions)" "?? $(seq --format=f%g 11 410 | paste -s -d ' ') main"
    assert_said 'deeper than the limit of 400'
}

@test "an inlined call whose ranges are lost leaves its function in doubt" {
    crash_source clang -g -O2 <<END
volatile int sink;
static inline void inner(int n) { sink = 1; if (__builtin_expect(n, 0)) { sink = 2; $FAULT; } }
int main(int count, char **words) { inner(count); sink = 3; return 0; }
END
    assert_stack 'inner main'
    objcopy --remove-section=.debug_rnglists prog
    run_capped 3 core prog
    assert_equal "$(crashed_functions)" main
}

@test "types that are too deep, have too many dimensions, or double at each level" {
    crash_source gcc -g <<END
typedef int alias0, nest0, wide0;
$(chain 210 'typedef aliasPRIOR aliasTHIS; typedef struct { nestPRIOR in; } nestTHIS;')
$(chain 18 'typedef union { widePRIOR a, b, c, d; } wideTHIS;')
int main(void) {
    static alias210 alias; static nest210 nest; static wide18 wide;
    static int array$(printf '[1]%.0s' {1..33});
    alias190 sound = 7;
    $FAULT;
}
END
    run_capped 3 --full core prog
    ((${#output} < 5000000))
    assert_said 'was cut at the limit of 4 MB of text'
    assert_matches "$output" '^ +wide = .*, d = \{\.\.\.\}\}$'
    assert_matches "$output" '^ +sound = 7$'
    assert_matches "$output" '^ +nest = (\{in = ){16}\{\.\.\.\}'
    assert_said 'deeper than the limit of 200'
    assert_said 'limit of 32 dimensions'
}

@test "a name in too many namespaces" {
    crash_source g++ -g <<END
namespace $(chain 70 nTHIS:: | tr -d '\n')last { static void f() { $FAULT; } }
int main() { $(chain 70 nTHIS:: | tr -d '\n')last::f(); }
END
    run_capped 0 core prog
    assert_equal "$(crashed_functions)" "...::$(seq --format=n%g:: 8 70 | tr -d '\n')last::f main"
    assert_said 'deeper than the limit of 64'
}

# crash_after_tail_calls COUNT BODY: main calls fCOUNT, and each fTHIS has that body.
crash_after_tail_calls() {
    crash_source gcc -g -O2 <<END
volatile int choice;
__attribute__((noipa)) void f0(int n) { $FAULT; }
$(chain "$1" "__attribute__((noipa)) void fTHIS(int n) { $2 }")
int main(void) { f$1(0); return choice; }
END
    run_capped 0 core prog
}

@test "tail calls: a long chain, one past the limit, and a billion routes" {
    crash_after_tail_calls 90 'fPRIOR(n + 1);'
    assert_equal "$(crashed_functions)" "$(seq --format=f%g 0 90 | paste -s -d ' ') main"
    assert_empty "$stderr"
    crash_after_tail_calls 110 'fPRIOR(n + 1);'
    assert_equal "$(crashed_functions)" 'f0 main'
    assert_said 'tail calls passed the limit'
    crash_after_tail_calls 30 'if (choice) { fPRIOR(1); } else { choice = 2; fPRIOR(n); }'
    assert_equal "$(crashed_functions)" 'f0 main'
}

@test "a name that demangles without end is left as it is" {
    local doubling name
    doubling=1AI$(printf 'S_I%.0s' {0..35})iiE$(printf 'S%s_E' {0..9} {A..Z})
    for name in "_Z1f$doubling" "_Z1fDp$doubling" "_Z1f$(printf 'P%.0s' {1..100000})i"; do
        crash_source gcc <<<"void f(void) __asm__(\"$name\"); void f(void) { $FAULT; } int main(void) { f(); }"
        run_capped 0 core prog
        assert_equal "$(crashed_functions)" "$name main"
    done
}

@test "a link map that is a ring" {
    crash_source gcc -g <<END
#include <link.h>
#include <stdlib.h>
int main(void) {
    struct link_map *last = _r_debug.r_map;
    while (last->l_next) last = last->l_next;
    last->l_next = _r_debug.r_map;
    abort();
}
END
    run_capped 0 core prog
    assert_matches "$(crashed_functions)" 'abort main$'
    assert_said 'the list of libraries has a cycle'
}

@test "counts that promise more than the file holds" {
    crash_chain -gdwarf-5
    cp prog sections
    put sections 60 H 0
    put sections $(($(field prog 40) + 32)) Q $((1 << 60))
    run_capped 0 core sections
    assert_equal "$(crashed_functions)" "$CHAIN"
    assert_said 'section table at offset'

    # Past the header's fixed part, the lengths of 12 opcodes and the format of a directory.
    cp prog directories
    patch_bytes directories $(($(section_offset prog .debug_line) + 33)) '\xff\xff\xff\xff\xff\x7f'
    run_capped 0 core directories
    assert_equal "$(crashed_functions)" "$CHAIN"
    assert_said 'bad line table header'
}

@test "a section that claims to inflate without end, or inflates further than it claims" {
    local header
    crash_chain -gz=zlib
    header=$(section_offset prog .debug_info)
    cp prog endless
    put endless $((header + 8)) Q $((1 << 50))
    run_capped 0 core endless
    assert_equal "$(crashed_functions)" "${CHAIN#* }"
    assert_said 'beyond the limit of 1032 times its size'
    put prog $((header + 8)) Q 40
    run_capped 0 core prog
    assert_equal "$(crashed_functions)" "${CHAIN#* }"
    assert_contains "$stderr" '.debug_info at offset 0x0'
}

@test "a compressed core that goes on without end, also as its segment table or its notes" {
    crash_chain
    zeros_in_zstd >tail.zst
    zstd <core | cat - tail.zst >bomb
    run_capped 0 bomb prog
    assert_equal "$(crashed_functions)" "$CHAIN"

    # The count of segments is taken from where the notes start.
    head -c 120 core >start
    put start 40 Q 0
    put start 56 H 65535
    put start 72 Q $((64 + 56 * 0xffffffff))
    put start 96 Q 0
    zstd <start | cat - tail.zst >bomb
    run_capped 1 bomb prog
    assert_said 'no threads'

    head -c 120 core >start
    put start 56 H 1
    put start 72 QQQQQQIII 120 0 0 $((1 << 32)) 0 4 0 $((0xfffffff0)) 1
    zstd <start | cat - tail.zst >bomb
    run_capped 1 bomb prog
    assert_said 'no threads'
}

@test "more than 65,534 segments, from a file and from a pipe" {
    crash_chain
    "$TOOLS/damage.py" core-xnum core last
    cp core first
    "$TOOLS/reshape_core.py" first add-segments
    run_fastbt 0 core prog
    local expected=$output file
    for file in first last; do
        assert_equal "$(readelf --file-header $file | grep -c 'program headers: *65535 (700')" 1
        run_capped 0 $file prog
        assert_equal "$output" "$expected"
        run_capped 0 - prog < <(cat $file)
        assert_equal "$output" "$expected"
    done
}

@test "a slim core of more than 65,534 segments opens, from a file and from a pipe" {
    crash_chain
    "$TOOLS/damage.py" core-xnum core many
    # Segments without flags would be left out, so make the added ones readable.
    /usr/bin/python3 -S -c 'import struct, sys
core = open("many", "rb").read()
sys.stdout.buffer.write(core.replace(struct.pack("<II", 1, 0) + core[int(sys.argv[1]):][8:16],
                                     struct.pack("<II", 1, 4) + core[int(sys.argv[1]):][8:16]))' \
        $(($(field many 32) + 56 * 69999)) >readable
    run_fastbt 0 slim readable prog -o small
    assert_equal "$(readelf --file-header small | grep -c 'program headers: *65535 (700')" 1
    run_capped 0 small prog
    assert_equal "$(crashed_functions)" "$CHAIN"
    assert_equal "$("$FASTBT" - prog < <(cat small))" "$output"
}

@test "headers that libelf refuses are mended: a bad version, a section count beyond the file" {
    crash_chain
    run_fastbt 0 core prog
    local expected=$output table
    table=$(field prog 40)

    cp prog mended
    put mended 6 B 9
    run_fastbt 0 core mended
    assert_equal "$output$stderr" "$expected"

    # With e_shnum 0, the count is the first section's sh_size.
    for count in 60000 $((1 << 40)); do
        cp prog mended
        put mended 60 H 0
        put mended $((table + 32)) Q "$count"
        run_fastbt 0 core mended
        assert_equal "$output" "$expected"
        assert_said 'the file ends before it does'
    done
}

@test "a truncated core has all its threads, and says how much is there and why" {
    local size
    crash_sample gcc threads.c
    kernel_writes_cores_here || skip "gcore's notes come last"
    run_fastbt 0 --json core prog
    local threads filter='[.threads[] | .lwp, .frames[0].function]'
    threads=$(json "$filter") size=$(stat --format=%s core)
    truncate --size=200000 core
    run_capped 3 --json core prog
    assert_json "$filter" "$threads"
    assert_said "core is truncated: it has 200000 of $size bytes. The usual causes are ulimit -c"
}

@test "a file that is cut short while it is mapped" {
    local address answer reader questions answers
    build gcc chain.c
    address=$(nm prog | awk '$3 == "main" { print $1 }')
    mkfifo questions answers
    "$FASTBT" addr2line -e prog <questions >answers 2>said &
    reader=$!
    exec {questions}>questions {answers}<answers
    echo 0 >&"$questions"
    read -r answer <&"$answers"
    assert_equal "$answer" '??:0'
    truncate --size=0 prog
    echo "$address" >&"$questions"
    exec {questions}>&-
    wait $reader || status=$?
    assert_equal "$status" 1
    assert_contains "$(<said)" 'a file was cut short'
}

@test "a closed pipe ends quietly, and a full disk with a message" {
    local words both closed
    crash_chain
    mkfifo pipe
    # shellcheck disable=SC2094
    exec {both}<>pipe {closed}>pipe {both}<&-
    for words in 'core prog' '--json core prog' '-batch -ex bt prog core' 'inspect prog' \
        'inspect --json prog' 'compare prog prog' 'addr2line -e prog 0' --help --version; do
        echo "$words"
        run -1 bash -c "\"\$0\" $words >&$closed" "$FASTBT"
        assert_empty "$output"
        run -1 bash -c "\"\$0\" $words >/dev/full" "$FASTBT"
        assert_equal "$output" 'fastbt: cannot write the output: No space left on device'
    done
}

@test "a value over 64 KB, and a source file over 64 MB" {
    crash_source gcc -g <<<"int main(void) { char fits[65536] = {0}, large[65537] = {0}; $FAULT; }"
    run_capped 0 --full core prog
    assert_matches "$output" "^ +fits = '"
    assert_matches "$output" '^ +large = .*65537 bytes, which is more than max-value-size'
    assert_matches "$output" '^> +1 \| int main'
    truncate --size=65M prog.c
    touch --reference=prog --date='-1 minute' prog.c
    run_capped 0 core prog
    refute_contains "$output" '| int main'
    assert_empty "$stderr"
}

@test "a type's name that is deep, or has too many parts" {
    crash_source g++ -g <<END
int main() {
    int $(printf '*%.0s' {1..40})pointer = 0;
    void (&wide)($(printf 'int, %.0s' {1..1100}) int) = (decltype(wide))main;
    void (&deep_function)(decltype(pointer)) = (decltype(deep_function))main;
    $FAULT;
}
END
    run_capped 3 --full core prog
    assert_said 'was cut at the limit of 1000 parts'
    assert_matches "$output" '^ +wide = .*int, \{\.\.\.\}'
    assert_matches "$output" '^ +deep_function = .*\(int \*{40}\)'
}

@test "a function folded from more units than are searched is one of several" {
    local each
    for each in {1..18}; do
        echo "void f$each(void) { $FAULT; }" >"f$each.c"
    done
    crash_source gcc -g -O1 -ffunction-sections -fuse-ld=gold -Wl,--icf=all f{1..18}.c -Wl,--undefined=f{1..17} \
        <<<'void f18(void); int main(void) { void (*volatile call)(void) = f18; call(); return 1; }'
    run_capped 0 core prog
    assert_matches "$output" '^#0 .*\[one of several folded functions\]$'
}

@test "a zstd core's window of 1 GB is read, and a larger one is refused by name" {
    crash_chain
    # The byte after the magic number and the flags gives the window (RFC 8878, 3.1.1.1.2).
    zstd --no-content-size <core >core.zst
    put core.zst 5 B $(((30 - 10) << 3))
    run_fastbt 0 core.zst prog
    assert_equal "$(crashed_functions)" "$CHAIN"
    put core.zst 5 B $(((31 - 10) << 3))
    run_fastbt 1 core.zst prog
    assert_matches "$stderr" 'window|memory'
}

@test "MiniDebugInfo that inflates past 256 MB" {
    crash_chain
    head -c 257M /dev/zero | xz -0 >mini.xz
    strip prog
    objcopy --add-section .gnu_debugdata=mini.xz prog
    run -0 --separate-stderr capped core prog
    assert_said .gnu_debugdata
}

@test "an entry with over 1000 attributes" {
    local count
    for count in 997 998; do
        # Adds flags, which take no room, to the three attributes of the unit.
        sed "s|0x13, 0xb, 0, 0 .*|0x13, 0xb; .fill $count, 2, 0x193c; .byte 0, 0|" \
            "$PROGRAMS/cycles.S" >prog.S
        gcc -o prog prog.S
        crash ./prog
        run_capped 0 core prog
        printf '%s\n' "$output" "$stderr" >"with-$count"
    done
    assert_contains "$(<with-997)" 'sound=7'
    assert_contains "$(<with-998)" ' in main ()'
    assert_matches "$(<with-998)" 'warning: .*\.debug_(abbrev|info)'
}

@test "values on entry that depend on more than 64 callers" {
    crash_source gcc -g -O2 <<END
volatile int sink;
__attribute__((noipa)) void wipe(int n) { sink = n; }
__attribute__((noipa)) void f0(int n) { wipe(0); $FAULT; }
$(chain 70 '__attribute__((noipa)) void fTHIS(int n) { fPRIOR(n); sink++; }')
int main(void) { f70(7); return sink; }
END
    run_capped 0 core prog
    assert_matches "$output" '^#0 .*n=n@entry=7'
    run -0 --separate-stderr capped -batch -ex 'bt 1' prog core
    assert_matches "$output" '^#0 .*n=n@entry=7'
}

@test "a scan for a caller covers 256 KB" {
    local size
    for size in 250000 270000; do
        crash_source gcc -g -O1 <<END
#include <string.h>
#include <sys/mman.h>
int main(void) {
    /* sub \$SIZE, %rsp; xor %ebp, %ebp; mov %ebp, (%rbp) */
    struct __attribute__((packed)) { char a[3]; int size; char b[5]; } code =
        {"\x48\x81\xec", $size, "\x31\xed\x89\x6d\x00"};
    void *page = mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *volatile bottom = (char *)__builtin_frame_address(0) - 200000;
    for (volatile char *at = bottom + 199000; at > bottom - 80000; at--) *at = 0;
    memcpy(page, &code, sizeof code);
    return ((int (*)(void))page)() + 1;
}
END
        run_capped 3 core prog
        echo "$output" >"with-$size"
    done
    assert_matches "$(<with-250000)" '^#1 .* in main .*\[guess\]'
    refute_contains "$(<with-270000)" ' in main '
    assert_contains "$(<with-270000)" 'Backtrace stopped'
}
