# shellcheck shell=bash
# Loaded by every test file. Each test starts in an empty directory of its own.

bats_require_minimum_version 1.8.0
shopt -s inherit_errexit # a step that fails within $(...) ends it
# shellcheck source=tests/tools/crash.sh
source "$BATS_TEST_DIRNAME/../tools/crash.sh"

FASTBT=$(realpath -m "${BUILD:-$BATS_TEST_DIRNAME/../../build}")/fastbt
RELEASES=${FASTBT%/*}/releases

COMPARE_OPTIONS=(--arguments)

# The stack of chain.c, and the part of sample.c's below its signal handler.
# shellcheck disable=SC2034
CHAIN='put_cell store_row serve main' SAMPLE='put_cell put_row store deliver relay'

# What `run --separate-stderr` sets.
status=0 output='' stderr=''

setup() {
    export DEBUGINFOD_URLS='' LC_ALL=C.UTF-8 XDG_CACHE_HOME=$BATS_TEST_TMPDIR/cache
    export XDG_CONFIG_HOME=$BATS_TEST_TMPDIR/config XDG_STATE_HOME=$BATS_TEST_TMPDIR/state
    unset NO_COLOR
    unset MAKEFLAGS MFLAGS # rustc would look for make's jobserver, which is closed here
    mkdir "$BATS_TEST_TMPDIR/work"
    cd "$BATS_TEST_TMPDIR/work" || return
}

# subcommands: their names, one to a line, as the help lists them.
subcommands() {
    "$FASTBT" --help | sed -n '/^Subcommands/,$s/^  \([a-z0-9]\+\) .*/\1/p'
}

# build_release COMMIT: makes $RELEASES/COMMIT/fastbt from the history, unless it is there.
build_release() {
    git -C "$TOOLS" cat-file -e "$1^{commit}" || skip "the history lacks the release, commit $1"
    "$TOOLS/build-release" "$1" "$RELEASES"
}

# Succeeds if the guide needs none of its asides: a core is ./core, and -p needs no sudo.
guide_works_here() {
    local yama=/proc/sys/kernel/yama/ptrace_scope
    kernel_writes_cores_here && [[ $(</proc/sys/kernel/core_uses_pid) == 0 ]] &&
        [[ $EUID == 0 || ! -e $yama || $(<$yama) == 0 ]]
}

# assert_guide_runs PROGRAM FOLDER: the examples of FOLDER's guide and README print what they show.
assert_guide_runs() {
    cp "$2/docs/example/shop.c" .
    PATH=${1%/*}:$PATH run -0 "$TOOLS/run_examples.py" "$2/docs/guide.md" "$2/README.md"
    assert_contains "$output" '$ fastbt triage'
}

# fail LINE...
fail() {
    printf '%s\n' "$@" >&2
    return 1
}

# assert_equal ACTUAL EXPECTED: two commands that failed are equal too, so EXPECTED may not be empty.
assert_equal() {
    [[ -n $2 && $1 == "$2" ]] || fail "expected: ${2:-nothing; use assert_empty}" "  actual: $1"
}

# assert_empty TEXT
assert_empty() {
    [[ -z $1 ]] || fail "expected nothing, but got: $1"
}

# assert_contains TEXT PART
assert_contains() {
    [[ -n $2 && $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"
}

# refute_contains TEXT PART
refute_contains() {
    [[ $1 != *"$2"* ]] || fail "did not expect: $2" "in: $1"
}

# assert_matches TEXT REGEX: some line of TEXT matches the extended regular expression.
assert_matches() {
    grep -Eq -- "${2:?}" <<<"$1" || fail "expected a line matching: $2" "in: $1"
}

# assert_no_diff EXPECTED_FILE ACTUAL_FILE: either may be a pipe. The first may not be empty.
assert_no_diff() {
    local expected=$BATS_TEST_TMPDIR/expected
    cat "$1" >"$expected"
    if [[ -s $expected ]]; then diff -u "$expected" "$2"; else fail "$1 is empty"; fi
}

# assert_section FILE NAME, refute_section FILE NAME: prove that an input is what a test needs.
assert_section() {
    assert_contains "$(readelf --wide --sections "$1" 2>&1)" " $2 "
}

refute_section() {
    local sections
    sections=$(readelf --wide --sections "$1" 2>&1)
    refute_contains "$sections" " $2 "
}

# run_fastbt STATUS [ARGUMENT...]: sets $output and $stderr, and checks the exit status.
run_fastbt() {
    run --separate-stderr "$FASTBT" "${@:2}"
    [[ $status == "$1" ]] || fail "fastbt ${*:2}: status $status, not $1" "$output" "$stderr"
}

# ask STATUS COMMAND...: run_fastbt with gdb's commands, on $PROG and $CORE or else ./prog and ./core.
ask() {
    local commands=("${@:2}")
    run_fastbt "$1" -batch "${commands[@]/#/--ex=}" "${PROG:-prog}" "${CORE:-core}"
}

# answers_after DEBUGGER FIRST COMMAND...: what those commands print there, errors too. The output
# of loading the core and of the command FIRST is left out.
answers_after() {
    local commands=("$2" 'echo START\n' "${@:3}")
    "$1" -nx -batch "${commands[@]/#/--ex=}" "${PROG:-prog}" "${CORE:-core}" 2>&1 | sed '1,/^START$/d'
}

# await CONDITION: a shell command, which must soon succeed.
await() {
    timeout 20 bash -c "until $1; do sleep 0.01; done"
}

# Debian 12's jq takes 35 ms to start, and the tests start it thousands of times. gojq takes 2 ms,
# and writes the keys of an object in sorted order.
jq() {
    gojq "$@"
}

# gdb would spend half of each run indexing the C library, so tests/run makes an indexed copy.
GDB_DEBUG_FILES="set debug-file-directory ${INDEXED_DEBUG_DIR:+$INDEXED_DEBUG_DIR:}/usr/lib/debug"
gdb() {
    as_gdb_13 command gdb -iex "$GDB_DEBUG_FILES" "$@"
}

gdb-multiarch() {
    as_gdb_13 command gdb-multiarch "$@"
}

# as_gdb_13 COMMAND...: runs a gdb, and rewords its output. Errors sent the same way keep their place.
as_gdb_13() (
    set -o pipefail
    if [[ /dev/stdout -ef /dev/stderr ]]; then
        "$@" 2>&1 | "$TOOLS/gdb13.py"
    else
        "$@" | "$TOOLS/gdb13.py"
    fi
)

# json FILTER: applies a jq filter to $output.
json() {
    jq --raw-output --compact-output "$1" <<<"$output"
}

# assert_json FILTER EXPECTED
assert_json() {
    assert_equal "$(json "$1")" "$2"
}

# The crashing thread's function names in the text report in $output, on one line.
crashed_functions() {
    sed -En '/^Thread 1 /,/^$/ s/^#[0-9]+ +(0x\w+ (\[PAC\] )?in )?([^ ]+) \(.*/\3/p' <<<"$output" |
        paste -s -d ' '
}

# assert_stack FUNCTIONS [ARGUMENT...]: a clean answer, whose crashing thread has just these.
assert_stack() {
    run_fastbt 0 "${@:2}" core prog
    assert_equal "$(crashed_functions)" "$1"
}

# assert_like_gdb [OPTION...]: a clean answer for ./core and ./prog, with the same text as gdb's.
assert_like_gdb() {
    run_fastbt 0 --raw "$@" core prog
    "$TOOLS/compare_with_gdb.py" "${COMPARE_OPTIONS[@]}" "$@" core prog <<<"$output"
}

# assert_refused FILE CAUSE ARGUMENT...: no answer, and one line with the file and the cause (a
# regular expression, in any case).
assert_refused() {
    run_fastbt 1 "${@:3}"
    assert_empty "$output"
    assert_equal "$(wc -l <<<"$stderr")" 1
    assert_contains "$stderr" "$1"
    assert_matches "${stderr,,}" "$2"
}

# compile_once OUTPUT COMPILER ARGUMENT...: a file's tests share what one command makes, so its
# inputs may not change. Split DWARF is made anew, as its skeleton names this directory.
compile_once() {
    local key=${*//"$PROGRAMS"}
    local kept=$BATS_FILE_TMPDIR/made/${key//\//%}
    if [[ $key == *-gsplit-dwarf* ]]; then
        "${@:2}" -o "$1"
    elif [[ -f $kept ]]; then
        cp --remove-destination "$kept" "$1"
    else
        "${@:2}" -o "$1"
        install -D "$1" "$kept"
    fi
}

# rustc_with FEATURES ARGUMENT...: for features that became stable after Debian 12's rustc.
rustc_with() {
    RUSTC_BOOTSTRAP=1 rustc -A stable-features -Z crate-attr="feature($1)" "${@:2}"
}

# crash_chain [FLAG...], crash_sample COMPILER SOURCE [FLAG...]: build and crash in one step.
crash_chain() {
    build gcc chain.c "$@"
    crash ./prog
}

crash_sample() {
    build_sample "$@"
    crash ./prog
}

# assert_like_gdb_with_each_linker COMPILER SOURCE [FLAG...]
assert_like_gdb_with_each_linker() {
    local linker
    compile_sample "$@"
    for linker in bfd gold lld mold; do
        echo "linked by $linker"
        link_sample "$1" -fuse-ld="$linker"
        crash ./prog
        "$FASTBT" --raw --full core prog >full.txt
        run_fastbt 0 --raw core prog
        "$TOOLS/compare_with_gdb.py" "${COMPARE_OPTIONS[@]}" --and-full full.txt core prog <<<"$output"
        assert_libdw_agrees
    done
}

# assert_libdw_agrees: both engines find the same physical frames in ./core.
assert_libdw_agrees() {
    local frames='[.threads[].frames | map(select(.kind == "normal" or .kind == "signal") | [.kind, .pc])]'
    run_fastbt 0 --json --no-args core prog
    local own
    own=$(json "$frames")
    assert_contains "$own" '["signal","0x'
    run_fastbt 0 --json --engine=libdw core prog
    assert_json "$frames" "$own"
}

# split_debug FILE DEBUG_FILE: moves FILE's DWARF and symbols to DEBUG_FILE.
split_debug() {
    mkdir -p "$(dirname "$2")"
    objcopy --only-keep-debug "$1" "$2"
    strip "$1"
}

# patch_bytes FILE OFFSET BYTES: overwrites part of FILE; BYTES may hold printf's escapes.
patch_bytes() {
    printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

is_under_asan() {
    [[ $(nm --dynamic "$FASTBT") == *__asan_init* ]]
}

# capped ARGUMENT...: fastbt, with 20 seconds of CPU and 1 GB. The address sanitizer reserves far
# more than that, so it watches resident memory itself.
capped() (
    ulimit -t 20 -c 0
    if is_under_asan; then
        export ASAN_OPTIONS=${ASAN_OPTIONS-}:hard_rss_limit_mb=2000
    else
        ulimit -d 1000000
    fi
    exec "$FASTBT" "$@"
)

# at_width COLUMNS COMMAND...: what it writes to a terminal of that width, with plain newlines.
at_width() {
    TERM=xterm SHELL=/bin/bash script --quiet --return \
        --command "stty cols $1 -onlcr; $(printf '%q ' "${@:2}")" /dev/null </dev/null
}
