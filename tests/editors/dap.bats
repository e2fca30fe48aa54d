#!/usr/bin/env bats
# A real client of the Debug Adapter Protocol opens a core, shows its stack and unfolds a vector.

load ../cli/helpers

@test "VS Code's debugadapter-testsupport" {
    build g++ adapter.cc
    crash ./prog
    output=$(node "$BATS_TEST_DIRNAME/dap.js" "$FASTBT" prog core)
    assert_contains "$output" 'abort() was called'
    assert_contains "$output" $'\nstore main\n[2498] = {x = 2498, y = -2498}\n[2499] = {x = 2499, y = -2499}'
}
