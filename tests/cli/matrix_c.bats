#!/usr/bin/env bats
# The C sample against gdb, for each compiler, level, frame layout and linker.
# Most excuses: 100

load helpers

@test "gcc -O0 with frame pointers" {
    assert_like_gdb_with_each_linker gcc sample.c -O0 -fno-omit-frame-pointer
}

@test "gcc -O0 without frame pointers" {
    assert_like_gdb_with_each_linker gcc sample.c -O0 -fomit-frame-pointer
}

@test "gcc -O2 with frame pointers" {
    assert_like_gdb_with_each_linker gcc sample.c -O2 -fno-omit-frame-pointer
}

@test "gcc -O2 without frame pointers" {
    assert_like_gdb_with_each_linker gcc sample.c -O2 -fomit-frame-pointer
}

@test "clang -O0 with frame pointers" {
    assert_like_gdb_with_each_linker clang sample.c -O0 -fno-omit-frame-pointer
}

@test "clang -O0 without frame pointers" {
    assert_like_gdb_with_each_linker clang sample.c -O0 -fomit-frame-pointer
}

@test "clang -O2 with frame pointers" {
    assert_like_gdb_with_each_linker clang sample.c -O2 -fno-omit-frame-pointer
}

@test "clang -O2 without frame pointers" {
    assert_like_gdb_with_each_linker clang sample.c -O2 -fomit-frame-pointer
}
