#!/usr/bin/env bats
# The examples of the guide and the README, as they are written.

load helpers

@test "the commands of the guide and the README print what those pages show" {
    guide_works_here || skip 'cores go elsewhere, or only root may attach'
    assert_guide_runs "$FASTBT" "$BATS_TEST_DIRNAME/../.."
}
