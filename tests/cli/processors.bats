#!/usr/bin/env bats
# Cores that are read through libdw: ppc64le and s390x from qemu, and any with --engine=libdw.

load helpers

ppc64le_cc() { clang --target=powerpc64le-linux-gnu -fuse-ld=lld "$@"; }
s390x_cc() { clang --target=s390x-linux-gnu -fasynchronous-unwind-tables "$@"; }

setup_file() {
    mkdir "$BATS_FILE_TMPDIR/s390x"
    cd "$BATS_FILE_TMPDIR/s390x"
    # qemu dumps the page with the build id only if it holds no code.
    build s390x_cc chain.c -O2 -static -Wl,--build-id,-z,separate-code
    crash_in_qemu s390x ./prog
}

use_s390x_chain() {
    cp -p "$BATS_FILE_TMPDIR"/s390x/{prog,core} .
}

# Thread numbers and frames from standard input, without arguments and the folders of libraries.
bare_frames() {
    sed -En 's/^(Thread [0-9]+) .*/\1/p; /^(#|Backtrace)/ {
        s/ \(.*\)( at | from |$)/ ()\1/; s, from .*/, from ,; p }'
}

# assert_frames_like_gdb [SYSROOT]
assert_frames_like_gdb() {
    run_fastbt 0 --sysroot "${1:-/}" --lib-dir . core prog
    assert_equal "$(bare_frames <<<"$output")" "$(gdb-multiarch -nx -batch \
        -iex "set sysroot ${1:-/}" -iex 'set solib-search-path .' -ex 'thread apply all bt' prog core \
        2>/dev/null | sed -n '/^Thread /,$p' | bare_frames)"
}

@test "ppc64le: threads, libraries, inlined calls and lines are gdb's" {
    local level
    for level in -O0 -O2; do
        ppc64le_cc -g "$level" -shared -fPIC -o libsample.so "$PROGRAMS/library.c"
        build ppc64le_cc threads.c "$level" -L. -lsample -Wl,-rpath,"$PWD"
        crash_in_qemu ppc64le -L /usr/powerpc64le-linux-gnu ./prog 2
        assert_frames_like_gdb /usr/powerpc64le-linux-gnu
        assert_contains "$output" ' in descend () at '
        build ppc64le_cc chain.c "$level" -static
        crash_in_qemu ppc64le ./prog
        assert_frames_like_gdb
        assert_stack "$CHAIN"
    done
}

@test "s390x: threads, inlined calls and lines are gdb's" {
    use_s390x_chain
    assert_frames_like_gdb
    assert_stack "$CHAIN"
    assert_equal "$stderr" \
        'fastbt: warning: this s390x core is read through libdw, which gives no values or tail calls'
    build s390x_cc threads.c -O0 -static "$PROGRAMS/library.c"
    crash_in_qemu s390x ./prog 2
    assert_frames_like_gdb
}

@test "s390x: a signal frame, and libraries from a big-endian link map" {
    # In qemu's vDSO, another function's CFI reaches up to the trampoline, and libdw applies it.
    cat >signal.c <<'END'
#include <sys/syscall.h>
#include <unistd.h>
enum { SA_RESTORER = 0x04000000 };
void back(void);
__asm__(".text; .balign 4; nopr %r0; nopr %r0; back: svc 119");
void *signal(int number, void *handler) {
    return (void *)syscall(SYS_rt_sigaction, number, (void *[4]){handler, (void *)SA_RESTORER, back}, 0, 8);
}
END
    compile_sample s390x_cc sample.c -O2
    link_sample s390x_cc -fPIC -w signal.c
    crash_in_qemu s390x -L /usr/s390x-linux-gnu ./prog
    run_fastbt 0 --sysroot /usr/s390x-linux-gnu --lib-dir . core prog
    assert_contains "$(crashed_functions)" "abort on_fault $SAMPLE"
    assert_contains "$output" 'a signal handler ended the process with SIGABRT'
    assert_contains "$output" 'Place: put_cell at '
    run_fastbt 3 --sysroot . core prog
    assert_contains "$stderr" 'missing: /lib/libc.so.6'
}

@test "a call through a null pointer" {
    local processor
    for processor in ppc64le s390x; do
        build "${processor}_cc" leaf.c -O2 -static
        crash_in_qemu "$processor" ./prog null
        assert_stack '?? middle outer main'
    done
}

@test "compressed, piped and slim cores give the same report" {
    use_s390x_chain
    run_fastbt 0 core prog
    local expected=$output
    zstd -q core
    run_fastbt 0 core.zst prog
    assert_equal "$output" "$expected"
    assert_equal "$("$FASTBT" - prog < <(cat core))" "$expected"
    "$FASTBT" slim -o slim.core core prog
    run_fastbt 0 slim.core prog
    assert_equal "$output" "$expected"
}

@test "a stripped program's report is symbolized later, and grouped with its core" {
    use_s390x_chain
    run_fastbt 0 --json core prog
    assert_json .process.architecture s390x
    local signature debug
    signature=$(json .signature)
    debug=$(debug_path debug prog)
    mkdir -p "$(dirname "$debug")"
    s390x-linux-gnu-objcopy --only-keep-debug --compress-debug-sections prog "$debug"
    s390x-linux-gnu-strip -p prog
    assert_stack "$CHAIN" --debug-dir debug
    run_fastbt 0 --json core prog
    assert_json .threads[0].frames[0].function null
    echo "$output" >report.json
    run_fastbt 0 symbolize --json --debug-dir debug report.json
    assert_json '[.threads[0].frames[].function] | join(" ")' "$CHAIN"
    assert_json .signature "$signature"
    run_fastbt 0 triage --json --debug-dir debug report.json core
    assert_json '[.groups[] | [.signature, .count]]' "[[\"$signature\",2]]"
}

@test "a file of another build is refused" {
    use_s390x_chain
    build s390x_cc leaf.c -O2 -static -Wl,--build-id,-z,separate-code
    run_fastbt 3 core prog
    assert_contains "$stderr" 'does not match the core'
    refute_contains "$output" leaf.c
}

@test "gdb's commands show frames, and refuse values" {
    use_s390x_chain
    run_fastbt 0 -batch -ex 'thread apply all bt' -ex 'up 2' prog core
    assert_matches "$output" '^#3 .* in main \(\) at .*chain.c:25$'
    run_fastbt 1 -batch -ex 'info registers' prog core
    assert_contains "$stderr" 'only the frames'
    assert_refused prog big-endian addr2line -e prog 0
}

@test "a processor that libdw cannot unwind keeps its innermost frame" {
    local e_machine=18 alpha='\x26\x90'
    build ppc64le_cc chain.c -static
    crash_in_qemu ppc64le ./prog
    patch_bytes core $e_machine $alpha
    run_fastbt 3 --json core
    assert_json '.threads[0].frames | length' 1
    assert_contains "$(json .warnings)" 'cannot unwind alpha stacks'
}

@test "a libdw that crashes or is unusable costs only the frames" {
    use_s390x_chain
    gcc -shared -fPIC -o libdw.so.1 -x c - <<<'int unrelated;'
    LD_LIBRARY_PATH=$PWD run_fastbt 3 core prog
    assert_contains "$stderr" 'is not installed'
    # The real library, under another name, supplies every function but this one.
    LC_ALL=C sed 's/libdw\.so\.1/libdx.so.1/' "$(gcc -print-file-name=libdw.so.1)" >libdx.so.1
    gcc -shared -fPIC -o libdw.so.1 -x c - -x none -Wl,--no-as-needed libdx.so.1 \
        <<<'void dwfl_module_getdwarf(void) { __builtin_trap(); }'
    LD_LIBRARY_PATH=$PWD run_fastbt 3 core prog
    assert_contains "$stderr" 'libdw was ended by a signal'
    assert_matches "$output" '^#0  0x'
}

@test "a stack that is cut off is said to be" {
    use_s390x_chain
    truncate --size=-1M core
    run_fastbt 3 core prog
    assert_contains "$stderr" truncated
    assert_contains "$output" 'Backtrace stopped'
}

@test "damaged cores neither hang nor crash" {
    use_s390x_chain
    "$FASTBT" slim -o slim.core core prog
    local round places
    RANDOM=21
    for round in {1..25}; do
        cp slim.core damaged
        # Its headers and notes come first, and its stack last.
        for places in {1..6}; do
            patch_bytes damaged $((places % 2 ? RANDOM % 1500 : $(stat -c %s damaged) - RANDOM % 8192)) \
                "\\x$(printf %x $((RANDOM % 256)))"
        done
        run capped damaged prog
        [[ $status == [013] ]] || fail "round $round: status $status" "$output"
    done
}

@test "--engine=libdw gives our place and signature, and only it loads libdw" {
    crash_chain -O2
    run_fastbt 0 --json core prog
    local summary
    # libdw gives no values, so it has no `Why:` lines.
    summary=$(json '[(.cause | .why = []), .signature]')
    run_fastbt 0 --json --engine=libdw core prog
    assert_json '[.cause, .signature]' "$summary"
    assert_json .cause.kind null-pointer
    refute_contains "$(LD_DEBUG=files "$FASTBT" core prog 2>&1)" libdw.so
    assert_contains "$(LD_DEBUG=files "$FASTBT" --engine=libdw core prog 2>&1)" libdw.so
    run_fastbt 2 --engine=gdb core prog
}

@test "libdw reads gcc's split DWARF, and a warning names what it cannot read" {
    crash_chain -O2 -gsplit-dwarf -gdwarf-4
    assert_stack "$CHAIN" --engine=libdw
    refute_contains "$stderr" 'missing'
    rm ./*.dwo
    run_fastbt 0 --engine=libdw core prog
    assert_contains "$stderr" 'prog needs a .dwo file'
    crash_chain -O2 -Wl,--compress-debug-sections=zstd
    run_fastbt 0 --engine=libdw core prog
    assert_matches "$output$stderr" '^#0 .* at .*chain.c:|cannot read the DWARF of prog: .*objcopy'
}

@test "both engines show a symbol that starts with a dollar, as Swift's do" {
    # shellcheck disable=SC2016
    local name='$s4main5serveyyF'
    build gcc chain.c -g0
    objcopy --redefine-sym "serve=$name" prog
    crash ./prog
    assert_stack "store_row $name main"
    assert_stack "store_row $name main" --engine=libdw
}
