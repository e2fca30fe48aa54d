#!/usr/bin/env bats
# AArch64 cores from qemu, and i386 cores, against gdb-multiarch and chains known by construction.

load helpers

ARM=aarch64-linux-gnu-gcc ARM_ROOT=/usr/aarch64-linux-gnu LEAF='leaf middle outer main'
COMPARE_OPTIONS+=(--gdb gdb-multiarch)
WITH_FRAME_POINTERS=(-O2 -static -g0 -fno-omit-frame-pointer -fno-ipa-sra)

# remove_cfi OBJCOPY
remove_cfi() {
    "$1" --remove-section=.eh_frame --remove-section=.eh_frame_hdr prog 2>/dev/null
    refute_section prog .eh_frame
}

# The crashing thread's addresses in the report in $output, up to main's caller at most.
assert_addresses_start_with() {
    assert_equal "$(json "[.threads[0].frames[].pc][:$(jq length <<<"$1")]")" "$1"
}

@test "AArch64: arguments and locals of every kind" {
    local level
    for level in -O0 -O2; do
        "$ARM" -g -DLIBRARY -c -o library.o "$PROGRAMS/values.c" "$level"
        build "$ARM" values.c -static "$level" library.o -Wl,-z,muldefs && crash_aarch64 ./prog
        assert_like_gdb
    done
}

@test "AArch64: signed return addresses" {
    build "$ARM" chain.c -static -O2 -mbranch-protection=standard && crash_aarch64 ./prog
    assert_stack "$CHAIN"
    assert_contains "$output" ' [PAC] in main'
    run_fastbt 0 --json core prog
    assert_json .process.architecture aarch64
}

@test "AArch64: a null call, and a signal frame" {
    build "$ARM" leaf.c -static -O2 && crash_aarch64 ./prog null
    assert_stack '?? middle outer main'
    crash_aarch64 ./prog with handler
    assert_like_gdb
    assert_contains "$(crashed_functions)" "on_fault $LEAF"
}

@test "AArch64: threads and shared libraries, from the link map alone" {
    build_sample "$ARM" sample.c -O2 && crash_aarch64 -L "$ARM_ROOT" ./prog
    run_fastbt 0 --sysroot "$ARM_ROOT" --lib-dir . core prog
    assert_contains "$(crashed_functions)" "abort on_fault $SAMPLE"
    assert_equal "$(grep -c ' in wait_for_work (queue_size=' <<<"$output")" 2
}

@test "AArch64: frame pointers and no CFI, with symbols and without" {
    local addresses
    build "$ARM" leaf.c "${WITH_FRAME_POINTERS[@]}" && crash_aarch64 ./prog
    addresses=$("$FASTBT" --json core prog | jq -c '[.threads[0].frames[].pc]')
    remove_cfi aarch64-linux-gnu-objcopy
    assert_stack "$LEAF"
    aarch64-linux-gnu-strip prog
    run --separate-stderr "$FASTBT" --json core prog
    assert_addresses_start_with "$addresses"
}

@test "AArch64: neither frame pointers nor CFI" {
    build "$ARM" leaf.c -O2 -static -g0 -fomit-frame-pointer && crash_aarch64 ./prog with handler
    remove_cfi aarch64-linux-gnu-objcopy
    run_fastbt 0 core prog
    assert_contains "$(crashed_functions)" "abort on_fault $LEAF"
}

@test "i386: arguments and locals of every kind" {
    local compiler
    for compiler in 'gcc -O0' 'gcc -O2' 'clang -O2'; do
        $compiler -m32 -g -DLIBRARY -c -o library.o "$PROGRAMS/values.c"
        build "${compiler% *}" values.c -m32 "${compiler#* }" library.o -Wl,-z,muldefs && crash ./prog
        assert_like_gdb
    done
}

@test "i386: threads, libraries, the vdso and both kinds of signal frame" {
    crash_sample gcc sample.c -m32 -O2 -idirafter /usr/include/x86_64-linux-gnu
    assert_like_gdb
    assert_contains "$(crashed_functions)" "on_fault $SAMPLE"
    build gcc leaf.c -m32 -O2 && crash ./prog with handler
    assert_like_gdb
    assert_contains "$(crashed_functions)" "on_fault $LEAF"
}

@test "i386: a null call" {
    build gcc leaf.c -m32 -O2 && crash ./prog null
    assert_stack '?? middle outer main'
}

@test "i386: frame pointers and no CFI, with symbols and without" {
    local addresses
    build gcc leaf.c -m32 "${WITH_FRAME_POINTERS[@]}" && crash ./prog
    addresses=$("$FASTBT" --json core prog | jq -c '[.threads[0].frames[].pc]')
    remove_cfi objcopy
    assert_stack "$LEAF"
    strip prog
    run --separate-stderr "$FASTBT" --json core prog
    assert_addresses_start_with "$addresses"
}

@test "slim cores of both" {
    build gcc chain.c -m32 -O2 && crash ./prog
    "$FASTBT" slim core prog -o small && mv small core
    assert_stack "$CHAIN"
    build "$ARM" chain.c -static -O2 && crash_aarch64 ./prog
    "$FASTBT" slim core prog -o small && mv small core
    assert_like_gdb
}
