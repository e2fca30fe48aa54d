#!/usr/bin/env bats
# How types, memory, code and registers are shown, against live gdb.
# shellcheck disable=SC2016 # the dollars are gdb's

load helpers

# assert_answers COMMAND...: gdb's standard output, less the documented differences.
assert_answers() {
    local commands=('--ex=echo START\n' "${@/#/--ex=}")
    gdb-multiarch -nx -batch -iex 'set auto-load off' -iex "$GDB_DEBUG_FILES" "${commands[@]}" \
        prog core 2>/dev/null |
        sed -n '/^START/,$p' >expected
    run_fastbt 0 --raw -batch "${commands[@]}" prog core
    # Rust's library comes without its source.
    assert_empty "$(sed '\,/rustc[/-].*No such file,d' <<<"$stderr")"
    assert_no_diff expected <(sed -n '/^START/,$p' <<<"$output")
}

crash_shown_c() {
    cp "$PROGRAMS/shown.cc" shown.c
    "$@" -g -w -o prog shown.c
    crash ./prog
}

@test "C's types, letters, memory and printf" {
    local compiler
    for compiler in gcc clang; do
        crash_shown_c "$compiler"
        assert_answers {ptype,whatis}\ {holder,pointer,record,'enum colour',grid,function} \
            'ptype/o holder' 'ptype/ox union number' \
            p/{x,z,o,t,d,u,c,a,f,s}\ {holder,real,numbers,text} \
            'x/2s text' 'x/-2s text+11' 'x/sh narrow' 'x/sw wide' 'x/3c text' 'x/fg &real' \
            'x/9ob text' 'x/3th text' 'x/-3dw &numbers[3]' x 'p $_' 'p $__' 'x/a &function' \
            'printf "%7s|%c|%5.2f|%p|%#x|%lu|%d%%\n", text, 65, real, text, -1, -1, real' \
            'p -max-depth 2 -- holder' 'p -symbol off -- function' 'p -pretty -array -- grid' \
            'ptype $_siginfo' 'p $_siginfo'
    done
}

@test "C++'s classes, and dynamic types" {
    local compiler
    for compiler in clang++ g++; do
        "$compiler" -g -w -o prog "$PROGRAMS/shown.cc"
        crash ./prog
        assert_answers ptype{,/o,/m,/t}\ {dog,empty,zoo::Animal} 'ptype zoo::Dog::Mood' \
            'set print object on' {p,p/x,whatis}\ {named,reference} 'p -pretty -- *named'
    done
    assert_answers ptype{,/r,/o}\ box 'x/2a &dog' 'x/dw &zoo::Dog::count' 'x/9i **(long **) &dog' \
        'set print asm-demangle on' 'x/2a &dog' 'x/dw &zoo::Dog::count'
}

@test "Rust's types" {
    rustc -g -o prog "$PROGRAMS/shown.rs"
    crash ./prog
    assert_answers 'select-frame function shown::main' 'ptype/o point' 'p/x point' \
        {ptype,whatis}\ {point,pair,unit,shape,plain,either,tuple,array,text,option,raw,function}
}

@test "code and registers of x86-64 and i386" {
    local width
    for width in -m32 -m64; do
        crash_shown_c gcc "$width"
        assert_answers disassemble 'disassemble /r main,+12' 'disassemble /s main' 'x/3i $pc' \
            'x/-3i $pc' 'info registers pc' 'set disassembly-flavor intel' 'disassemble main'
        run_fastbt 0 -batch -ex 'info all-registers' prog core
        assert_contains "$output" 'mxcsr          0x1f80              [ IM DM ZM OM UM PM ]'
    done
    assert_answers 'info registers float mxcsr xmm0' 'p $xmm0'
}

@test "ymm has the upper half that the thread saved" {
    grep -qw avx /proc/cpuinfo || skip 'the processor has no AVX'
    gcc -o prog -x c - <<'END'
int main(void)
{
    static const int lanes[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    __asm__ volatile("vmovdqu %0, %%ymm7; ud2" : : "m"(lanes));
}
END
    crash ./prog
    run_fastbt 1 -batch -ex 'p $ymm7.v8_int32' -ex 'info registers ymm7' -ex 'p $zmm7' prog core
    assert_contains "$output" '$1 = {1, 2, 3, 4, 5, 6, 7, 8}'
    assert_contains "$output" 'v4_int64 = {0x200000001, 0x400000003, 0x600000005, 0x800000007}'
    assert_contains "$stderr" 'Register zmm7 was not saved'
}

@test "code and registers of AArch64" {
    build aarch64-linux-gnu-gcc leaf.c -static -O2
    crash_aarch64 ./prog
    assert_answers disassemble 'disassemble /r main' 'x/-2i $pc' 'info registers x0 sp pc'
}

@test "bad formats are refused by name" {
    crash_shown_c gcc
    run_fastbt 1 -batch -ex 'ptype/z int' -ex 'x/y text' -ex 'x/2x 0' -ex 'printf "%n", 1' \
        -ex 'printf "%99999999d", 1' -ex 'disassemble 1' prog core
    assert_matches "${stderr//$'\n'/ }" "flag 'z'.*format \"y\".*address 0x0.*'n'.*at most 65536.*No function"
}

@test "the last page of code goes on after its segment" {
    crash_shown_c gcc -fuse-ld=bfd -Wl,-z,separate-code
    assert_answers 'x/32xb &_fini' 'x/2xg &_fini'
}

@test "the settings and options of print, frames and displays" {
    build gcc printed.c -O0
    crash ./prog
    local info frames=()
    for info in source-line location source-and-location location-and-address short-location auto; do
        frames+=("bt -frame-info $info 2" "set print frame-info $info" 'frame 1' 'frame apply 2 p 1')
    done
    assert_answers "${frames[@]}" 'frame address $sp' 'frame 0' 'frame apply all -past-main -q p 1' \
        'thread apply 1.1 -q p 2' 'thread apply 1.* -q p 3' 'info locals -t point' 'info args -t "char \\*"' \
        'info locals -t none' 'p -e 3 -- numbers' 'p -nibbles -- /t 300' 'p -null-stop -el 3 -- run' \
        'p/x tail' 'p/r sink' 'x/dw numbers' 'p/d numbers[3]' x 'x/s run' 'p $__' \
        'set print pretty' 'set print frame-arguments all' 'bt full 1' 'info args' \
        'set print symbol-filename' 'p $pc' 'p leaf' 'set print max-symbolic-offset 8' 'p middle' 'x/8xw numbers' \
        'set print type hex on' 'ptype/o struct point' 'set print address off' 'bt 2' \
        'display count' 'display/x numbers' 'display/2xw numbers' 'display/s run' 'display/c 65' display \
        'undisplay 2' 'disable display 3-4' 'info display' up display \
        'frame 0' 'info float' 'p $mxcsr' 'ptype $eflags' 'whatis $cs'

    run_fastbt 1 -batch -ex 'p -a -- 1' -ex 'p -thread-events -- 1' -ex 'faas -c p 1' \
        -ex 'set print demangle off' -ex 'p leaf' prog core
    assert_matches "${stderr//$'\n'/ }" 'Ambiguous option.*Unrecognized option.*mutually exclusive.*demangle off'
    refute_contains "$output" '$1'
}

@test "each way to show values on entry, and a class's own types" {
    build g++ printed.c -O2 -x c++
    crash ./prog
    local style commands=()
    for style in no only preferred if-needed both compact default; do
        commands+=("bt -entry-values $style -5")
    done
    assert_answers "${commands[@]}" 'set print type nested-type-limit 1' 'ptype outer' \
        'set print type nested-type-limit -1' 'set print type methods off' 'set print type typedefs off' 'ptype outer'
}
