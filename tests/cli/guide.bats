#!/usr/bin/env bats
# The examples of the guide and the README, as they are written.

load helpers

@test "the commands of the guide and the README print what those pages show" {
    local root=$BATS_TEST_DIRNAME/../..
    kernel_writes_cores_here || skip "the guide's first core comes from the kernel"
    cp "$root/docs/example/shop.c" .
    PATH=${FASTBT%/*}:$PATH run -0 "$TOOLS/run_examples.py" "$root/docs/guide.md" "$root/README.md"
    assert_contains "$output" '$ fastbt triage'
}
