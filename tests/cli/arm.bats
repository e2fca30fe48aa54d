#!/usr/bin/env bats
# Cores of 32-bit ARM from qemu, against gdb-multiarch and chains known by construction.

load helpers

GCC=arm-linux-gnueabihf-gcc ROOT=/usr/arm-linux-gnueabihf LEAF='leaf middle outer main'
CLANG='clang --target=arm-linux-gnueabihf -march=armv7-a'
COMPARE_OPTIONS+=(--gdb gdb-multiarch)

# build_with 'COMPILER FLAG...' SOURCE [FLAG...]
build_with() {
    local words
    read -ra words <<<"$1"
    build "${words[0]}" "$2" "${words[@]:1}" "${@:3}"
}

# addresses STATUS PROGRAM [OPTION...]: those of the crashing thread's physical frames.
addresses() {
    run_fastbt "$1" --json --past-main --sysroot "$ROOT" "${@:3}" core "$2"
    output=$(json '[.threads[0].frames[] | select(.kind != "inline" and .kind != "tail-call").pc] | join(" ")')
}

assert_same_when_stripped() {
    local expected
    addresses 0 prog
    expected=$output
    arm-linux-gnueabihf-strip --preserve-dates -o bare prog
    addresses 0 bare
    assert_equal "$output" "$expected"
}

# assert_agrees COMPILER [OPTION...]: clang's optimised code places arguments in r0 to r3 across
# calls, and gdb then shows the callee's values. There only the frames are compared.
assert_agrees() {
    local COMPARE_OPTIONS=("${COMPARE_OPTIONS[@]}")
    [[ $1 != clang*-O2 ]] || COMPARE_OPTIONS=(--gdb gdb-multiarch)
    assert_like_gdb "${@:2}"
}

# add_note OWNER TYPE FORMAT NUMBER...: gives ./core a note that the kernel writes and qemu does not.
add_note() {
    /usr/bin/python3 -S -c 'import struct, sys
core = bytearray(open("core", "rb").read())
offset, _, _, size = struct.unpack_from("<4I", core, 56)
owner, data = sys.argv[1].encode(), struct.pack("<" + sys.argv[3], *map(eval, sys.argv[4:]))
notes = core[offset:offset + size] + struct.pack("<3I8s", len(owner) + 1, len(data), int(sys.argv[2], 0), owner) + data
struct.pack_into("<4I", core, 56, len(core), 0, 0, len(notes))
open("core", "wb").write(core + notes)' "$@"
}

# assert_cause KIND FUNCTION TEXT: TEXT is a regular expression.
assert_cause() {
    run_fastbt 0 --json --sysroot "$ROOT" core prog
    assert_json '"\(.cause.kind) \(.cause.place.function)"' "$1 $2"
    assert_matches "$(json .cause.text)" "$3"
}

@test "arguments of every kind, by both compilers in both instruction sets" {
    local compiler
    for compiler in "$GCC -mthumb -O0" "$GCC -marm -O2" "$GCC -mthumb -O2" "$CLANG -marm -O0" \
        "$CLANG -mthumb -O2"; do
        $compiler -g -DLIBRARY -c -o library.o "$PROGRAMS/values.c"
        build_with "$compiler" values.c -static library.o -Wl,-z,muldefs
        crash_arm ./prog
        assert_agrees "$compiler"
    done
}

@test "a signal frame beneath a stripped libc, with symbols and without" {
    local compiler
    for compiler in "$GCC -mthumb -O0" "$GCC -mthumb -O2 -funwind-tables" "$GCC -marm -O2" \
        "$GCC -marm -O1 -mapcs-frame" "$CLANG -marm -O2 -funwind-tables" "$CLANG -mthumb -O0 -fuse-ld=lld"; do
        build_with "$compiler" leaf.c
        crash_arm ./prog with handler
        assert_stack "?? ?? raise abort on_fault $LEAF" --sysroot "$ROOT"
        assert_same_when_stripped
    done
}

@test "a dynamic program agrees with gdb" {
    local compiler
    for compiler in "$GCC -marm -O0" "$GCC -mthumb -O2" "$CLANG -mthumb -O0" "$CLANG -marm -O2"; do
        build_with "$compiler" leaf.c -no-pie
        crash_arm ./prog
        assert_agrees "$compiler" --sysroot "$ROOT"
    done
}

@test "threads, and a Thumb program that calls an ARM library" {
    compile_sample "$GCC" sample.c -O2 -mthumb
    "$GCC" -g -O2 -marm -fPIC -c "$PROGRAMS/library.c"
    link_sample "$GCC"
    crash_arm ./prog
    run_fastbt 0 --sysroot "$ROOT" --lib-dir . core prog
    assert_contains "$(crashed_functions)" "abort on_fault $SAMPLE"
    assert_equal "$(grep -c ' in wait_for_work (queue_size=' <<<"$output")" 2
}

@test "a null call, a coroutine and a slim core" {
    build "$GCC" coroutine.c -static -O2
    crash_arm ./prog
    run_fastbt 0 core prog
    assert_matches "$(crashed_functions)" '^store coroutine [^ ]+$'
    build "$GCC" leaf.c -static -O2
    crash_arm ./prog null
    assert_stack '?? middle outer main'
    crash_arm ./prog with handler
    "$FASTBT" slim core prog -o small
    mv small core
    assert_like_gdb
}

@test "frame records of each layout" {
    local compiler
    for compiler in "$GCC -marm" "$GCC -marm -mapcs-frame" "$CLANG -marm" "$CLANG -mthumb"; do
        $compiler -O0 -static -fno-omit-frame-pointer -o prog -x c - <<<'void none(void) {}
            void inner(void) { none(); *(volatile int *)0 = 1; }
            void outer(void) { inner(); }
            int main(void) { outer(); }'
        crash_arm ./prog
        assert_stack 'inner outer main' --unwind fp
    done
}

@test "each instruction of a prologue and an epilogue, where the exception index is wrong" {
    local set place
    for set in arm thumb; do
        for place in 0 1 2 3 4; do
            "$GCC" -static -nostdlib -o prog -x assembler - <<END
.syntax unified; .$set
.macro stop number; .if \number == $place; udf 255; .endif; .endm
.globl _start
.type _start, %function; _start: bl outer; udf 0; .size _start, . - _start
.type outer, %function
outer:  .fnstart; .save {r4, lr}; push {r4, lr}; bl inner; pop {r4, pc}; .fnend; .size outer, . - outer
.type inner, %function
inner:  .fnstart; stop 0; .save {r4, r5, lr}; push {r4, r5, lr}; stop 1
        .vsave {d8}; vpush {d8}; .pad #1028; sub sp, #1024; sub sp, #4; stop 2
        add sp, #1024; add sp, #4; vpop {d8}; stop 3; pop {r4, r5, lr}; stop 4; bx lr
        .fnend; .size inner, . - inner
.globl __aeabi_unwind_cpp_pr0, __aeabi_unwind_cpp_pr1
__aeabi_unwind_cpp_pr0: __aeabi_unwind_cpp_pr1: nop
END
            crash_arm ./prog
            assert_stack 'inner outer _start'
            assert_same_when_stripped
        done
    done
}

@test "the kernel's own ways back from a handler" {
    local code
    for code in '.arm; mov r7, #119; svc 0x900077' '.arm; mov r7, #119; svc 119' \
        '.thumb; movs r7, #119; svc 0' '.thumb; movs r7, #119; svc 119'; do
        "$GCC" -g -O1 -static -o prog -x c - <<END
#include <unistd.h>
__asm__(".syntax unified; .align 2; ${code%%;*}; .type back, %function; back: $code; .thumb");
void back(void);
void handle(void) { __builtin_trap(); }
int main(void) {
    syscall(174, 11, (void *[5]){handle, (void *)0x04000000, back}, 0, 8);
    return *(volatile int *)8;
}
END
        crash_arm ./prog
        assert_stack 'handle main'
        assert_contains "$output" '#1  <signal handler called>'
    done
}

@test "causes" {
    local overflowed
    build "$GCC" causes.c -O1
    crash_arm ./prog null
    add_note CORE 0x53494749 4I112x 11 0 1 24
    assert_cause null-pointer null 'at offset 0x18 '
    crash_arm ./prog wild handler-abort-info
    assert_cause bad-address wild 'address 0x12340018'
    crash_arm ./prog recurse handler-abort-info-stack
    # Which of the two runs out of stack depends on the size of the environment.
    run_fastbt 0 --json --sysroot "$ROOT" core prog
    overflowed=$(json '.threads[0].frames | .[(map(.kind) | index("signal")) + 1].function')
    assert_matches "$overflowed" '^p[io]ng$'
    assert_cause stack-overflow "$overflowed" 'recursion in ping, pong'
    crash_arm ./prog trap handler-abort
    assert_cause trap trap SIGILL
    crash_arm ./prog divide
    assert_cause division-by-zero divide SIGFPE
    crash_arm ./prog check_balance
    assert_cause assertion check_balance 'balance >= 0'
    build "$GCC" waits.c -O1
    crash_arm ./prog join bystander
    assert_cause deadlock take 'in hang holds jobs and waits for thread [0-9] to end'
}

@test "without siginfo, a fault in a handler is not blamed on the signal that it handles" {
    "$GCC" -g -O1 -static -o prog -x c - <<<'#include <signal.h>
        void reload(int number) { *(volatile int *)8 = number; }
        int main(void) { signal(SIGUSR1, reload); return raise(SIGUSR1); }'
    crash_arm ./prog
    assert_cause signal reload '^signal: Segmentation fault \(SIGSEGV\)$'
}

@test "an uncaught exception, and thread-local variables, without a thread pointer in the core" {
    local linking
    for linking in -static -pie; do
        arm-linux-gnueabihf-g++ -g "$linking" -o prog -x c++ - <<<'__thread int mine = 33;
            int main() { mine++; throw "no quota"; }'
        crash_arm ./prog
        "$FASTBT" slim --sysroot "$ROOT" core prog -o small
        mv small core
        assert_cause exception main 'char const\*: no quota'
        run_fastbt 0 --sysroot "$ROOT" -batch -ex 'output mine' prog core
        assert_equal "${lines[-1]}" 34
    done
}

@test "arguments in VFP registers and in a pair" {
    "$GCC" -g -O2 -static -o prog -x c - <<<'__attribute__((noipa))
        double scale(double by, float part, long long big) { *(volatile int *)0 = 1; return by * part * big; }
        int main(void) { return scale(2.5, 0.25f, 1LL << 40); }'
    crash_arm ./prog
    add_note LINUX 0x400 df244xI 2.5 0.25 16
    assert_like_gdb
    assert_contains "$output" 'scale (by=2.5, part=part@entry=0.25, big=1099511627776)'
    run_fastbt 0 -batch -ex 'info registers s2 fpscr' prog core
    assert_matches "$output" $'s2 +0.25 +\\(raw 0x3e800000\\)\nfpscr +0x10 '
}

@test "registers, disassembly and PLT stubs agree with gdb" {
    local set commands=(-ex 'echo =\n' -ex 'info registers r0 r7 r11 sp lr pc cpsr'
        -ex 'disassemble /r middle' -ex 'x/6i on_fault' -ex "x/2i \$pc")
    for set in -marm -mthumb; do
        build "$GCC" leaf.c -O0 -no-pie "$set"
        crash_arm ./prog
        run_fastbt 0 --sysroot "$ROOT" -batch "${commands[@]}" -ex 'disassemble on_fault' prog core
        assert_contains "$output" '<abort@plt>'
        # gdb takes the constants among the code for instructions.
        arm-linux-gnueabihf-objdump -d prog | sed -En 's/^ +(\w+):.*\.word.*/0\1 </p' >constants
        assert_no_diff <(gdb-multiarch -nx -batch "${commands[@]}" prog core 2>&1 | sed -n '/^=$/,$p' | grep -vFf constants) \
            <("$FASTBT" --sysroot "$ROOT" -batch "${commands[@]}" prog core | sed -n '/^=$/,$p' | grep -vF .word)
    done
}
