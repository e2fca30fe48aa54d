#!/usr/bin/env bats
# The C++ sample against gdb, for each compiler, level, frame layout and linker.
# Most excuses: 184

load helpers

@test "g++ -O0 with frame pointers" {
    assert_like_gdb_with_each_linker g++ sample.cc -O0 -fno-omit-frame-pointer
}

@test "g++ -O0 without frame pointers" {
    assert_like_gdb_with_each_linker g++ sample.cc -O0 -fomit-frame-pointer
}

@test "g++ -O2 with frame pointers" {
    assert_like_gdb_with_each_linker g++ sample.cc -O2 -fno-omit-frame-pointer
}

@test "g++ -O2 without frame pointers" {
    assert_like_gdb_with_each_linker g++ sample.cc -O2 -fomit-frame-pointer
}

@test "clang++ -O0 with frame pointers" {
    assert_like_gdb_with_each_linker clang++ sample.cc -O0 -fno-omit-frame-pointer
}

@test "clang++ -O0 without frame pointers" {
    assert_like_gdb_with_each_linker clang++ sample.cc -O0 -fomit-frame-pointer
}

@test "clang++ -O2 with frame pointers" {
    assert_like_gdb_with_each_linker clang++ sample.cc -O2 -fno-omit-frame-pointer
}

@test "clang++ -O2 without frame pointers" {
    assert_like_gdb_with_each_linker clang++ sample.cc -O2 -fomit-frame-pointer
}
