#!/usr/bin/env bats
# Stacks that are hard to unwind, against the call chains that their programs are built to have.

load helpers

BUILDS=('gcc -O0' 'gcc -O2' 'clang -O2 -fno-omit-frame-pointer' 'clang -O2 -fbasic-block-sections=all')
MUSL_BUILDS=('musl-gcc -O2' 'musl-gcc -O2 -static')
HANDLED='abort on_signal <signal>'

# use_build COMPILER FLAG...: enters a folder with hard_stacks.c built that way, once for the file.
use_build() {
    echo "built by $*"
    mkdir -p "$BATS_FILE_TMPDIR/$*"
    cd "$BATS_FILE_TMPDIR/$*"
    [[ -f prog ]] || build "$1" hard_stacks.c "${@:2}"
}

# with_each BUILD... -- COMMAND...
with_each() {
    local builds=() each words
    while [[ $1 != -- ]]; do builds+=("$1"); shift; done
    for each in "${builds[@]}"; do
        read -ra words <<<"$each"
        use_build "${words[@]}"
        "${@:2}"
    done
}

# assert_chain REGEX: the whole of the crashing thread's stack, which must be complete. A frame
# without a name is "-", and a guess ends in "~" and makes the status 3.
assert_chain() {
    local chain
    run --separate-stderr "$FASTBT" --json core prog
    chain=$(json '.threads[0] | [(.frames[] |
        (if .kind == "signal" then "<signal>" else .function // "-" end) +
        (if .guess then "~" else "" end)), .complete] | join(" ")')
    assert_matches "$chain" "^$1 true$"
    if [[ $chain == *'~ '* ]]; then assert_equal "$status" 3; else assert_equal "$status" 0; fi
}

# dies_in ARGUMENTS REGEX [ARGUMENTS REGEX]...
dies_in() {
    local words
    while (($#)); do
        read -ra words <<<"$1"
        crash prlimit --stack=131072 ./prog "${words[@]}"
        assert_chain "$2"
        shift 2
    done
}

@test "calls through null and wild pointers, into data, and as a tail call" {
    with_each "${BUILDS[@]}" -- dies_in \
        null_call '- null_call serve main' \
        wild_call '- wild_call serve main' \
        noncanonical_call '(- )?noncanonical_call serve main' \
        data_call 'data data_call serve main' \
        heap_call '- heap_call serve main' \
        null_tail_call '- null_tail_call serve main'
}

@test "beneath a crash handler, on the same stack and on an alternate one" {
    with_each "${BUILDS[@]}" -- dies_in \
        'null_call handler' "[^~]*$HANDLED - null_call serve main" \
        'null_tail_call altstack' "[^~]*$HANDLED - null_tail_call serve main" \
        'overflow altstack' "[^~]*$HANDLED (overflow )+serve main"
}

@test "the cold part of a function, and basic-block sections" {
    with_each "${BUILDS[@]}" -- dies_in cold_part 'complain cold_part serve main'
    assert_contains "$(nm prog)" cold_part.__part.
    use_build gcc -O2 -g0 -fno-asynchronous-unwind-tables
    dies_in cold_part 'complain cold_part\[cold\] serve~ main'
}

@test "generated code with frame pointers needs no guess" {
    with_each "${BUILDS[@]}" -- dies_in \
        jit_framed 'store - jit_framed serve main' \
        jit_framed_twice 'store - - jit_framed_twice serve main' \
        jit_framed_trap '- jit_framed_trap serve main'
}

@test "the caller of generated code without frame pointers is a guess" {
    with_each "${BUILDS[@]}" 'musl-gcc -O2 -static' -- dies_in \
        jit_bare 'store - jit_bare~ serve main' \
        jit_bare_twice 'store - jit_bare_twice~ serve main' \
        jit_spoiled 'store - jit_spoiled~ serve main' \
        jit_leaf_trap '- jit_leaf_trap~ serve main'
    run_fastbt 3 core prog
    assert_equal "$(grep -c '^#.* \[guess\]$' <<<"$output")" 1
    assert_matches "$output" '^#1 .* in jit_leaf_trap .* \[guess\]$'
    assert_matches "$output" '^Place: jit_leaf_trap .* \[guess\]$'
    "$FASTBT" --json core prog >report || (($? == 3))
    for input in core report; do
        run_fastbt 0 triage --json $input
        assert_matches "$(json '.groups[].place')" '^jit_leaf_trap .* \[guess\]$'
    done
}

@test "musl: assert, signal frames and threads" {
    with_each "${MUSL_BUILDS[@]}" -- dies_in \
        failed_assert '(- raise~|__restore_sigs raise) abort __assert_fail failed_assert serve main' \
        'null_call altstack' "[^ ]+ raise~? $HANDLED - null_call serve main" \
        'plain thread' 'store plain serve worker (- -~|start __clone)' \
        bad_copy 'memcpy bad_copy serve main' \
        bad_string 'memchr strnlen (- vfprintf~?|printf_core vfprintf) printf bad_string serve main' \
        sort 'compare (- qsort_r~|sift qsort_r) sort serve main'
}

lose_plugin() {
    gcc -O2 -shared -fPIC -o plugin.so "$PROGRAMS/plugin.c"
    dies_in unloaded '- unloaded~ serve main' stale_call '- stale_call serve main'
    crash ./prog in_plugin
    rm plugin.so
    assert_chain 'store - in_plugin~ serve main'
}

@test "a library that was unloaded or is missing, above the remains of finished calls" {
    with_each "${BUILDS[@]}" -- lose_plugin
}

@test "a smashed return address loses one frame, and invents none" {
    with_each "${BUILDS[@]}" -- dies_in \
        smashed 'overrun - smashed~ serve main' \
        zeroed 'overrun - zeroed~ serve main' \
        smashed_return '(overrun )?- smashed_return~ serve main' \
        wild_return '- wild_return~ serve main' \
        pointer_return 'overrun pointer_return~ serve main'
}

@test "functions in glibc whose CFI is wrong" {
    local routine
    for routine in __mpn_addmul_1 __mpn_submul_1 __mpn_mul_1; do
        build gcc wrong_cfi.c -O2 -static -DROUTINE=$routine
        crash ./prog
        assert_chain "$routine multiply main"
    done
}

@test "a coroutine's stack ends at its start" {
    build gcc coroutine.c -O2
    crash ./prog
    assert_chain 'store coroutine (-|__start_context)'
}

@test "an exception that meets noexcept" {
    build g++ noexcept.cc -O2
    crash ./prog
    assert_chain '[^~]*abort [^~]* __cxa_throw parse guarded main'
}

@test "a program built with ASan" {
    kernel_writes_cores_here || skip 'gcore would write out all of the shadow memory'
    use_build gcc -O1 -fsanitize=address
    crash ASAN_OPTIONS=disable_coredump=0:abort_on_error=1 ./prog plain
    assert_chain '.*AsanOnDeadlySignal[^~]* <signal> store plain serve main'
}

# The crashing thread's addresses, if its stack is complete.
addresses() {
    "$FASTBT" --json --past-main core "$1" |
        jq -r '.threads[0] | select(.complete) | [.frames[] | select(.kind == "normal" or .kind == "signal").pc] | join(" ")'
}

@test "a static program with frame pointers and no CFI at all, also stripped" {
    local kind expected
    build gcc hard_stacks.c -O0 -g0 -static
    mv prog with_cfi
    objcopy -R .eh_frame -R .eh_frame_hdr with_cfi prog
    refute_section prog .eh_frame
    strip -o stripped prog
    dies_in plain 'store plain serve main' \
        'plain thread' 'store plain serve worker start_thread (__)?clone3?' \
        'plain handler' "[^~]*$HANDLED store plain serve main"
    for kind in plain null_call; do
        crash ./with_cfi $kind
        expected=$(addresses with_cfi)
        assert_matches "$expected" '^(0x\w+ ){6}0x\w+$'
        crash ./stripped $kind
        assert_equal "$(addresses stripped)" "$expected"
    done
}

@test "a folded function is named by its caller's call site, or is one of several" {
    local compiler linker
    for compiler in 'gcc -fno-ipa-icf' 'clang -faddrsig'; do
        for linker in gold lld mold; do
            build "${compiler% *}" folded.c "${compiler#* }" -O2 -ffunction-sections \
                -fuse-ld=$linker -Wl,--icf=all
            dies_in user 'free_user main' order 'free_order main'
            assert_json '.threads[0].frames[0].one_of_several' false
            crash ./prog pointer
            run_fastbt 0 core prog
            assert_matches "$output" '^#0 .*free_.* \[one of several folded functions\]$'
        done
    done
}

@test "a folded function without DWARF is one of several" {
    build gcc folded.c -g0 -O2 -fno-ipa-icf -ffunction-sections -fuse-ld=lld -Wl,--icf=all
    crash ./prog order
    run_fastbt 0 --json core prog
    assert_json '[.threads[0].frames[].one_of_several]' '[true,false]'
}

@test "a stack ends at an entry point written in C, and at what _start jumps to" {
    build gcc entry.c -O1 -static -nostdlib
    crash ./prog
    assert_chain 'store serve _start'
    build gcc entry.c -O1 -static -nostdlib -DJUMP
    crash ./prog two arguments
    assert_chain 'store serve begin'
}

@test "a smashed return address that looks like argc ends no stack" {
    build gcc entry.c -O1 -static -nostdlib -DSMASH
    crash ./prog
    run_fastbt 3 core prog
}

@test "a stack ends at the dynamic linker's entry point, but not at a library's" {
    echo 'void first(void) { *(volatile int *)0 = 1; }
        __attribute__((constructor)) void prepare(void) { first(); }' >library.c
    gcc -shared -fPIC -fno-asynchronous-unwind-tables -Wl,-e,first -o library.so library.c
    gcc -o prog -x c - -x none -Wl,--no-as-needed "$PWD/library.so" <<<'int main(void) {}'
    crash ./prog
    assert_chain 'first prepare [^~]*_dl_init (_dl_start_user|-)'
}

@test "a Boost fiber's stack ends at its start" {
    build g++ fiber.cc -O2 -l:libboost_context.a # the shared one may hide its symbols
    crash ./prog
    assert_chain 'work make_fcontext'
}

@test "thread-local variables of a program and its libraries, with glibc and musl" {
    local compiler
    echo '__thread int unused = 5;' >other.c
    echo 'void inner(void) { static __thread int own = 1; own = 22; *(volatile int *)0 = own; }' >library.c
    echo 'void inner(void); int main(void) { static __thread int mine = 1; mine = 33; inner(); }' >prog.c
    for compiler in gcc musl-gcc; do
        $compiler -shared -fPIC -o other.so other.c
        $compiler -g -shared -fPIC -o library.so library.c
        $compiler -g -o prog prog.c -Wl,--no-as-needed "$PWD/other.so" "$PWD/library.so"
        crash ./prog
        run_fastbt 0 --full core prog
        assert_matches "$output" '^ +own = 22$'
        assert_matches "$output" '^ +mine = 33$'
    done
}

@test "a thread-local variable is not read from the block of an unloaded library" {
    echo 'void run(void) { static __thread volatile int old; old = 77; }' >old.c
    echo 'void run(void) { static __thread int fresh = 1; *(volatile int *)0 = 1; fresh++; }' >new.c
    gcc -shared -fPIC -o old.so old.c
    gcc -g -shared -fPIC -o new.so new.c
    gcc -o prog -x c - <<<'#include <dlfcn.h>
        void use(const char *path) {
            void *library = dlopen(path, RTLD_NOW);
            ((void (*)(void))dlsym(library, "run"))();
            dlclose(library);
        }
        int main(void) { use("./old.so"); use("./new.so"); }'
    crash ./prog
    run_fastbt 0 --full core prog
    assert_matches "$output" '^ +fresh = <'
}
