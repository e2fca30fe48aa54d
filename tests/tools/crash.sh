# shellcheck shell=bash
# Builds and crashes programs for the demo, the tests and the benchmarks. Every function works in
# the current directory, where the executable is `prog` and its core is `core`.

TOOLS=$(cd "${BASH_SOURCE[0]%/*}" && pwd)
PROGRAMS=${TOOLS%/*}/programs

# build COMPILER SOURCE [ARGUMENT...]: makes prog, with DWARF, from a file of tests/programs.
build() {
    "$1" -g -pthread -o prog "$PROGRAMS/$2" "${@:3}"
}

# compile_sample COMPILER SOURCE [FLAG...]: the objects of a program that uses library.c.
compile_sample() {
    "$1" -g -c -o prog.o "$PROGRAMS/$2" "${@:3}" &&
        "$1" -g -c -o library.o -fPIC -x c "$PROGRAMS/library.c" "${@:3}"
}

# link_sample COMPILER [FLAG...]: links those objects into prog and libsample.so.
link_sample() {
    "$1" -g -pthread "${@:2}" -shared -o libsample.so library.o &&
        "$1" -g -pthread "${@:2}" -o prog prog.o -L. -lsample -Xlinker -rpath -Xlinker "$PWD"
}

# build_sample COMPILER SOURCE [FLAG...]: both steps, with the same flags.
build_sample() {
    compile_sample "$@" && link_sample "$1" "${@:3}"
}

# Succeeds if a crash leaves its core in the current directory. FORCE_GCORE=1 pretends not.
kernel_writes_cores_here() {
    [[ -z ${FORCE_GCORE-} && $(ulimit -H -c) == unlimited ]] &&
        [[ $(</proc/sys/kernel/core_pattern) == core ]]
}

dump_with_kernel() {
    # The subshell, rather than the caller, reports the signal.
    (
        ulimit -c unlimited
        env "$@" || true
    )

    local numbered
    for numbered in core.[0-9]*; do
        if [[ -f $numbered ]]; then mv "$numbered" core; fi
    done
}

dump_with_gcore() {
    # Starting through env keeps variables such as LD_PRELOAD away from gdb itself.
    DEBUGINFOD_URLS='' gdb -nx -batch --readnever -x "$TOOLS/gdb_gcore.py" --args env "$@" || true
}

# crash [NAME=VALUE...] COMMAND...: runs a command that must die of a signal, and keeps its core.
crash() {
    rm -f core
    if kernel_writes_cores_here; then
        dump_with_kernel "$@"
    else
        dump_with_gcore "$@"
    fi >crash.log 2>&1 </dev/null

    if [[ ! -s core ]]; then
        echo "no core from: $*" >&2
        cat crash.log >&2
        return 1
    fi
}

# build_id FILE
build_id() {
    readelf --notes "$1" 2>/dev/null | awk '/Build ID:/ { print $3; exit }'
}

# debug_path DIRECTORY FILE: where FILE's debug file belongs under DIRECTORY, by its build id.
debug_path() {
    local id
    id=$(build_id "$2")
    echo "$1/.build-id/${id:0:2}/${id:2}.debug"
}

# crash_in_qemu PROCESSOR [QEMU_OPTION...] PROGRAM [ARGUMENT...]: like crash, for the guest's core.
crash_in_qemu() {
    (
        ulimit -c "$(ulimit -H -c)"
        echo 0 >/proc/self/coredump_filter # keeps qemu's own core small
        "qemu-$1" "${@:2}" || true
    ) >crash.log 2>&1 </dev/null
    mv qemu_*.core core && "$TOOLS/add_vdso.py" "$(command -v "qemu-$1")" core
}

# crash_aarch64 [QEMU_OPTION...] PROGRAM [ARGUMENT...]: like crash, for the guest's core.
crash_aarch64() {
    # gdb 13 hangs on a signal frame with SVE registers. gdb 18 finds no caller if addresses can be
    # signed, as qemu's cores lack the note that says how.
    crash_in_qemu aarch64 -cpu max,sve=off,sme=off,pauth=off "$@"
}

# crash_arm PROGRAM [ARGUMENT...]: the same for 32-bit ARM, with a small stack.
crash_arm() {
    crash_in_qemu arm -s 262144 -L /usr/arm-linux-gnueabihf "$@"
}
