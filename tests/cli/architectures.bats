#!/usr/bin/env bats
# AArch64 cores from qemu, and i386 cores, against gdb-multiarch and chains known by construction.

load helpers

ARM=aarch64-linux-gnu-gcc ARM_ROOT=/usr/aarch64-linux-gnu LEAF='leaf middle outer main'
COMPARE_OPTIONS+=(--gdb gdb-multiarch)
WITH_FRAME_POINTERS=(-O2 -static -g0 -fno-omit-frame-pointer -fno-ipa-sra)

# remove_cfi OBJCOPY. qemu's cores hold no build id, so a file changed after the crash must keep its
# date, or it is doubted.
remove_cfi() {
    "$1" --preserve-dates --remove-section=.eh_frame --remove-section=.eh_frame_hdr prog 2>/dev/null
    refute_section prog .eh_frame
}

# On a processor with pointer authentication.
crash_signing() {
    crash_aarch64 -cpu max,sve=off,sme=off "$@"
}

# The crashing thread's addresses in the report in $output, up to main's caller at most.
assert_addresses_start_with() {
    assert_equal "$(json "[.threads[0].frames[].pc][:$(jq length <<<"$1")]")" "$1"
}

@test "AArch64: arguments and locals of every kind" {
    local level
    for level in -O0 -O2; do
        "$ARM" -g -DLIBRARY -c -o library.o "$PROGRAMS/values.c" "$level"
        build "$ARM" values.c -static "$level" library.o -Wl,-z,muldefs
        crash_aarch64 ./prog
        assert_like_gdb
    done
}

@test "AArch64: signed return addresses" {
    build "$ARM" chain.c -static -O2 -mbranch-protection=standard
    crash_aarch64 ./prog
    assert_stack "$CHAIN"
    refute_contains "$output" '[PAC]'
    crash_signing ./prog
    assert_stack "$CHAIN"
    assert_contains "$output" ' [PAC] in main'
    run_fastbt 0 --json core prog
    assert_json .process.architecture aarch64
}

@test "AArch64: return addresses signed with the pc, in both forms of CFI" {
    local form
    "$ARM" -g -O2 -mbranch-protection=pac-ret -S -o chain.s "$PROGRAMS/chain.c"
    # Older assemblers lack the directives, and qemu the instructions, so only the CFI is PAuth_LR's.
    for form in 0x2c '0x2b, 2, 0x7f'; do
        sed -E "s/\.cfi_(window_save|negate_ra_state)/.cfi_escape $form/" chain.s >signed.s
        assert_contains "$(<signed.s)" ".cfi_escape $form"
        "$ARM" -static -pthread -o prog signed.s
        crash_signing ./prog
        assert_stack "$CHAIN"
        assert_contains "$output" ' [PAC] in main'
    done
}

@test "AArch64: a null call, and a signal frame" {
    build "$ARM" leaf.c -static -O2
    crash_aarch64 ./prog null
    assert_stack '?? middle outer main'
    crash_aarch64 ./prog with handler
    assert_like_gdb
    assert_contains "$(crashed_functions)" "on_fault $LEAF"
}

@test "AArch64: threads and shared libraries, from the link map alone" {
    build_sample "$ARM" sample.c -O2
    crash_aarch64 -L "$ARM_ROOT" ./prog
    run_fastbt 0 --sysroot "$ARM_ROOT" --lib-dir . core prog
    assert_contains "$(crashed_functions)" "abort on_fault $SAMPLE"
    assert_equal "$(grep -c ' in wait_for_work (queue_size=' <<<"$output")" 2
}

@test "AArch64: frame pointers and no CFI, with symbols and without" {
    local addresses
    build "$ARM" leaf.c "${WITH_FRAME_POINTERS[@]}"
    crash_aarch64 ./prog
    addresses=$("$FASTBT" --json core prog | jq -c '[.threads[0].frames[].pc]')
    touch --date='1 minute ago' prog core
    remove_cfi aarch64-linux-gnu-objcopy
    assert_stack "$LEAF"
    aarch64-linux-gnu-strip --preserve-dates prog
    run_fastbt 3 --json core prog
    assert_addresses_start_with "$addresses"
}

@test "AArch64: neither frame pointers nor CFI" {
    build "$ARM" leaf.c -O2 -static -g0 -fomit-frame-pointer
    crash_aarch64 ./prog with handler
    remove_cfi aarch64-linux-gnu-objcopy
    run_fastbt 0 core prog
    assert_contains "$(crashed_functions)" "abort on_fault $LEAF"
}

@test "AArch64: a file without a build id in the core is doubted if it is newer" {
    build "$ARM" leaf.c -O2 -static
    crash_aarch64 ./prog
    touch --date='1 minute ago' core
    run_fastbt 3 core prog
    assert_contains "$output$stderr" 'prog is newer than the core'
}

@test "AArch64: a scan finds every caller without symbols, CFI or frame pointers" {
    local addresses protection
    for protection in none standard; do
        build "$ARM" leaf.c -O2 -static -g0 -fomit-frame-pointer -mbranch-protection=$protection
        crash_signing ./prog
        addresses=$("$FASTBT" --json core prog | jq -c '[.threads[0].frames[].pc]')
        remove_cfi aarch64-linux-gnu-objcopy
        aarch64-linux-gnu-strip --preserve-dates prog
        run_fastbt 3 --json core prog
        assert_addresses_start_with "$addresses"
        assert_json '.threads[0].frames[2].found_by' scan
    done
}

@test "AArch64: a scan leads out of generated code, a generated handler and a smashed frame" {
    local pointers
    for pointers in -fomit-frame-pointer -fno-omit-frame-pointer; do
        build "$ARM" aarch64_faults.c -O2 -static $pointers
        crash_aarch64 ./prog generated
        run_fastbt 3 core prog
        assert_equal "$(crashed_functions)" 'store ?? fail main'
        crash_aarch64 ./prog generated-handler
        run_fastbt 3 core prog
        assert_equal "$(crashed_functions)" 'store ?? store fail main'
        crash_aarch64 ./prog smash
        run_fastbt 3 core prog
        assert_equal "$(crashed_functions)" '?? fail main'
    done
}

# assert_handled FAULT KIND TEXT: crashes aarch64_faults.c. TEXT is a regular expression.
assert_handled() {
    echo "$1"
    crash_aarch64 ./prog "$1" "${@:4}"
    run_fastbt 0 --json core prog
    assert_json .cause.kind "$2"
    assert_matches "$(json .cause.text)" "$3"
}

@test "AArch64: the fault beneath a handler without SA_SIGINFO" {
    local form
    build "$ARM" aarch64_faults.c -O2 -static
    for form in scaled unscaled post-index indexed pair vector atomic exclusive tagged; do
        assert_handled $form null-pointer 'SEGV_MAPERR, address 0x(b0{12})?40; a signal handler'
    done
    assert_handled constant read-only 'SEGV_ACCERR'
    assert_handled call bad-jump 'SIGSEGV'
    assert_handled brk trap 'SIGTRAP'
    assert_handled udf signal 'SIGILL, ILL_ILLOPC'
    assert_handled stale signal 'SIGSEGV, raised by the process itself'
}

@test "AArch64: the kernel's syndrome tells faults at one address apart" {
    build "$ARM" aarch64_faults.c -O2 -static
    assert_handled scaled null-pointer SEGV_MAPERR 0x92000006
    assert_handled scaled bad-address '^memory tag mismatch' 0x92000011
    assert_handled scaled signal 'SIGBUS, BUS_ADRALN' 0x92000021
}

@test "i386: arguments and locals of every kind" {
    local compiler
    for compiler in 'gcc -O0' 'gcc -O2' 'clang -O2'; do
        $compiler -m32 -g -DLIBRARY -c -o library.o "$PROGRAMS/values.c"
        build "${compiler% *}" values.c -m32 "${compiler#* }" library.o -Wl,-z,muldefs
        crash ./prog
        assert_like_gdb
    done
}

@test "i386: threads, libraries, the vdso and both kinds of signal frame" {
    crash_sample gcc sample.c -m32 -O2 -idirafter /usr/include/x86_64-linux-gnu
    assert_like_gdb
    assert_contains "$(crashed_functions)" "on_fault $SAMPLE"
    build gcc leaf.c -m32 -O2
    crash ./prog with handler
    assert_like_gdb
    assert_contains "$(crashed_functions)" "on_fault $LEAF"
}

@test "i386: a null call" {
    build gcc leaf.c -m32 -O2
    crash ./prog null
    assert_stack '?? middle outer main'
}

@test "i386: frame pointers and no CFI, with symbols and without" {
    local addresses
    build gcc leaf.c -m32 "${WITH_FRAME_POINTERS[@]}"
    crash ./prog
    addresses=$("$FASTBT" --json core prog | jq -c '[.threads[0].frames[].pc]')
    remove_cfi objcopy
    assert_stack "$LEAF"
    strip prog
    run_fastbt 3 --json core prog
    assert_addresses_start_with "$addresses"
}

@test "slim cores of both" {
    build gcc chain.c -m32 -O2
    crash ./prog
    "$FASTBT" slim core prog -o small
    mv small core
    assert_stack "$CHAIN"
    build "$ARM" chain.c -static -O2
    crash_aarch64 ./prog
    "$FASTBT" slim core prog -o small
    mv small core
    assert_like_gdb
}

@test "a coroutine's stack ends at its start on both" {
    build gcc coroutine.c -m32 -O2
    crash ./prog
    run_fastbt 0 core prog
    assert_matches "$(crashed_functions)" '^store coroutine [^ ]+$'
    build "$ARM" coroutine.c -static -O2
    crash_aarch64 ./prog
    run_fastbt 0 core prog
    assert_matches "$(crashed_functions)" '^store coroutine [^ ]+$'
}

@test "AArch64: an entry point written in C" {
    build "$ARM" entry.c -O1 -static -nostdlib
    crash_aarch64 ./prog
    assert_stack 'store serve _start'
}

# add_thread_note TYPE FORMAT NUMBER...: gives the last thread of ./core a note that qemu leaves out.
add_thread_note() {
    /usr/bin/python3 -S -c 'import struct, sys
core = bytearray(open("core", "rb").read())
offset, _, _, size = struct.unpack_from("<4Q", core, 72)
data = struct.pack("<" + sys.argv[2], *(int(each, 0) for each in sys.argv[3:]))
notes = core[offset:offset + size] + struct.pack("<3I8s", 6, len(data), int(sys.argv[1], 0), b"LINUX") + data
struct.pack_into("<4Q", core, 72, len(core), 0, 0, len(notes))
open("core", "wb").write(core + notes)' "$@"
}

@test "AArch64: frames sized by the SVE vector length, deduced or from the core's note" {
    local bytes
    "$ARM" -g -O2 -fomit-frame-pointer -march=armv8.2-a+sve -static -o prog -x c - <<'END'
#include <arm_sve.h>
#define KEEP __attribute__((noipa))
KEEP int leaf(svint32_t *vector, int *count) { return *(volatile int *)0; }
KEEP int sum(void) { svint32_t vector = svdup_s32(1); int count = 42; return leaf(&vector, &count) + 1; }
KEEP int middle(void) { return sum() + 1; }
int main(void) { return middle() + 1; }
END
    for bytes in 16 64 256; do
        crash_aarch64 -cpu "max,sve-default-vector-length=$bytes" ./prog
        assert_stack 'leaf sum middle main' --full
        assert_matches "$output" '^ +count = 42$'
        cp core bare
        add_thread_note 0x405 IIHHHH 16 16 "$bytes" 256 0 0
        assert_stack 'leaf sum middle main'
    done
    mv bare core
    add_thread_note 0x405 IIHHHH 16 16 16 256 0 0
    run_fastbt 3 core prog
}

@test "AArch64: a pointer's tag is shown, but ignored in reading and naming" {
    "$ARM" -g -static -o prog -x c - <<<'char text[] = "hello";
        void show(const char *name) { *(volatile char *)0 = *name; }
        int main(void) { show(text + (0xbUL << 56)); }'
    crash_aarch64 ./prog
    run_fastbt 0 core prog
    assert_matches "$output" '^#0 .*name=0xb0{7}[0-9a-f]{7} <text> "hello"'
}

@test "AArch64: a dtv in musl's layout, below the thread pointer" {
    # Neither compiler gives a thread-local variable a location here, so the DWARF is by hand.
    "$ARM" -static -nostdlib -o prog -x assembler - <<'END'
.globl _start
_start: mov x0, 0; str x0, [x0]
end:    .size _start, . - _start
.data
        .quad dtv
pointer: .quad 0, 0
block:  .quad 33
dtv:    .quad 1, block
.section .debug_abbrev
        .byte 1, 0x11, 1, 0x11, 1, 0x12, 1, 0x13, 0xb, 0, 0 /* unit: pcs, language */
        .byte 2, 0x2e, 1, 3, 8, 0x11, 1, 0x12, 1, 0, 0      /* function: name, pcs */
        .byte 3, 0x34, 0, 3, 8, 0x49, 0x13, 2, 0xa, 0, 0    /* variable: name, type, place */
        .byte 4, 0x24, 0, 0xb, 0xb, 0x3e, 0xb, 0, 0, 0      /* base type: size, encoding */
.section .debug_info
unit:   .4byte 1f - unit - 4; .2byte 4; .4byte 0; .byte 8, 1; .8byte _start, end; .byte 0xc
type:   .byte 4, 8, 5
        .byte 2; .asciz "_start"; .8byte _start, end
        .byte 3; .asciz "mine"; .4byte type - unit; .byte 2, 0x30, 0x9b /* lit0, form_tls_address */
        .byte 0, 0
1:
END
    crash_aarch64 ./prog
    add_thread_note 0x401 Q "0x$(nm prog | awk '$3 == "pointer" { print $1 }')"
    run_fastbt 0 --full core prog
    assert_matches "$output" '^ +mine = 33$'
}
