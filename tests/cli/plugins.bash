# shellcheck shell=bash
# For the tests that crash host.c with guest.c.

# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

# shellcheck disable=SC2034
ONCE='visit plugin_step plugin_run visit main'
# shellcheck disable=SC2034
TWICE="visit plugin_step plugin_run $ONCE"
# The default, less the first page of each ELF file.
# shellcheck disable=SC2034
NO_HEADERS=filter:0x23

# build_plugin [FLAG...], build_host [FLAG...]: plugin.so; prog and plugin.so.
build_plugin() {
    compile_once plugin.so gcc -g -O1 -shared -fPIC "$PROGRAMS/guest.c" "$@"
}

build_host() {
    compile_once prog gcc -g -pthread "$PROGRAMS/host.c" -O1 "$@"
    build_plugin "$@"
}

# crash_host [FLAG...]: the plain case, whose stack is $ONCE.
crash_host() {
    build_host "$@"
    crash ./prog "open:$PWD/plugin.so"
}

# assert_chain FUNCTIONS ARGUMENT...: a clean answer with just these, and no warning.
assert_chain() {
    run_fastbt 0 "${@:2}"
    assert_equal "$(crashed_functions)" "$1"
    assert_empty "$stderr"
}

# assert_state NAME STATE ARGUMENT...: of the one module whose path ends in NAME.
assert_state() {
    run --separate-stderr "$FASTBT" --json "${@:3}"
    assert_matches "$status" '^[03]$'
    assert_json ".modules[] | select(.path | endswith(\"/$1\")) | .state" "$2"
}

reshape_core() {
    "$TOOLS/reshape_core.py" core "$1"
}

needs_kernel_cores() {
    kernel_writes_cores_here || skip 'gcore chooses other pages than the kernel'
}
