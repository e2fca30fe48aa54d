#!/usr/bin/env bats
# What an address is, against programs that know their own blocks and the harm that they did.

load helpers

PROBE=${FASTBT%/*}/tests/heap_probe

teardown() {
    if [[ -n ${waiting-} ]]; then kill "$waiting"; fi
}

# assert_known [EFFORT] [CORE]: the reader says what the program wrote.
assert_known() {
    assert_matches "$(<expected)" '[0-9a-f]+ '
    "$PROBE" "${1:-quick}" "${2:-core}" prog <expected >said
    assert_no_diff expected said
}

# crash_known MODE [FLAG...]
crash_known() {
    compile_once prog gcc -g -w -pthread "$PROGRAMS/known_blocks.c" "${@:2}"
    crash ./prog "$1" "$BATS_TEST_NUMBER"
}

@test "every block's size and state in three arenas, however the program is linked" {
    local flag flags=(-pie -static)
    # gcore leaves out the thread pointers of i386.
    if kernel_writes_cores_here; then flags+=(-m32); fi
    for flag in "${flags[@]}"; do
        crash_known few "$flag"
        assert_known quick
        assert_known thorough
    done
}

@test "AArch64: every block's size and state" {
    build aarch64-linux-gnu-gcc known_blocks.c -static -w
    crash_aarch64 ./prog few
    assert_known thorough
}

@test "a compressed core and a running process give what the plain core does" {
    crash_known few -pie
    zstd -q core
    assert_known quick core.zst
    ./prog wait 3>&- &
    waiting=$!
    while [[ ! -e ready ]]; do sleep 0.02; done
    assert_known thorough "$waiting"
}

@test "a quick look at a large heap may prove less, but nothing false" {
    crash_known many -pie
    sed -i -n '1,8p; 0~9p' expected
    assert_known thorough
    "$PROBE" quick core prog <expected >said
    assert_empty "$(grep -vxFf expected said | grep -v -e ' unproved$' -e '^totals')"
    assert_contains "$(<said)" ' free'
    assert_contains "$(<said)" ' live '
}

@test "a main arena that sbrk has failed" {
    local flag
    for flag in -pie -static; do
        crash_known no-sbrk "$flag"
        sed -i -n '1,8p; 0~40p' expected
        assert_known thorough
    done
}

@test "an arena of two heaps, and a program that calls sbrk" {
    local mode
    for mode in heaps sbrk; do
        crash_known "$mode" -pie
        assert_known thorough
    done
}

@test "the heap needs neither the C library's file nor the program's symbols" {
    crash_known few -pie
    sed -i '/ stack /d' expected
    SYSROOT=$PWD/nothing assert_known
    crash_known few -static -s
    sed -i '/ stack /d' expected
    assert_known
}

@test "stacks, globals, code, text and poison" {
    crash_known kinds -pie
    assert_known
}

@test "a block's class, with either symbols or type information" {
    local flag
    for flag in -s -fno-rtti; do
        build g++ known_classes.cc -w "$flag"
        crash ./prog
        assert_known
    done
}

@test "the damaged block and its neighbour" {
    local kind
    for kind in text far top zero byte link large-link twice; do
        crash_known "$kind" -pie
        assert_known
    done
}

@test "another allocator is named, and nothing is said of its blocks" {
    local pair
    compile_once prog gcc -g -w -pthread "$PROGRAMS/known_blocks.c" -pie
    for pair in jemalloc:libjemalloc.so.2 tcmalloc:libtcmalloc_minimal.so.4; do
        crash "LD_PRELOAD=${pair#*:}" ./prog one
        assert_equal "$("$PROBE" quick core prog <expected)" "$(<expected) mapped ${pair%:*}"
    done
}
