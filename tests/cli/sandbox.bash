# shellcheck shell=bash
# For the tests that need the real systemd-coredump, journald and coredumpctl. Each test has a
# sandbox of its own, and reaches into it with `inside`.

# shellcheck source=tests/cli/helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

# For setup_file. Leaves a crash, its program and fastbt in $PUBLIC.
prepare_sandbox() {
    export PACKAGES=${FASTBT%/*}/systemd OBSTACLE=''
    if ((EUID != 0)); then
        OBSTACLE='the systemd sandbox needs root'
    elif ! unshare --mount --net true; then
        OBSTACLE='mount and network namespaces are unavailable'
    else
        # Two files of tests may run at once.
        flock "${FASTBT%/*}" "$TOOLS/systemd-sandbox" fetch "$PACKAGES"
        # Not in bats's own folder, which other users cannot enter.
        PUBLIC=$(mktemp -d)
        chmod 755 "$PUBLIC"
    cd "$PUBLIC" || return
        export PUBLIC
        build gcc secret.c -O0
        crash ./prog
        cp prog other.name && cp "$FASTBT" fastbt
    fi
}

teardown_file() {
    if [[ -n ${PUBLIC-} ]]; then rm -rf "$PUBLIC"; fi
}

teardown() {
    local pid
    for pid in ${WATCHER-} ${SANDBOX-}; do
        if kill "$pid"; then wait "$pid" || true; fi
    done
}

# eventually COMMAND...
eventually() {
    local try
    for ((try = 0; try < 1000; try++)); do
        if "$@"; then return; fi
        sleep 0.02
    done
    fail "never happened: $*"
}

# start_sandbox [SETTING...]: the settings are coredump.conf's.
start_sandbox() {
    if [[ -n $OBSTACLE ]]; then skip "$OBSTACLE"; fi
    # shellcheck disable=SC2016
    "$TOOLS/systemd-sandbox" run "$PACKAGES" sh -c 'echo $$ >holder; exec sleep 300' 3>&- &
    SANDBOX=$!
    eventually test -s holder
    ENTER=(nsenter --target "$(<holder)" --mount --net --root --wd="$PWD"
        env "PATH=/run/sandbox/bin:$PATH" "SANDBOX_ROOT=$PACKAGES" "XDG_STATE_HOME=$PWD/state")
    configure "$@"
}

inside() {
    "${ENTER[@]}" "$@"
}

configure() {
    printf '%s\n' '[Coredump]' "$@" | inside tee /etc/systemd/coredump.conf.d/test.conf >/dev/null
}

# store [PROGRAM [CORE [SIZE_LIMIT]]]: has systemd-coredump store a crash, and sets PID.
store() {
    local program=${1:-$PUBLIC/prog}
    "${ENTER[@]}" "$program" wait 3>&- &
    PID=$!
    eventually test "/proc/$PID/exe" -ef "$program"
    inside feed-core "${2:-$PUBLIC/core}" "$PID" 11 "${3-}"
    kill "$PID"
}

stored_file() {
    inside coredumpctl --field COREDUMP_FILENAME list "$PID"
}

# run_inside STATUS ARGUMENT...: run_fastbt, in the sandbox.
run_inside() {
    FASTBT=inside run_fastbt "$1" "$PUBLIC/fastbt" "${@:2}"
}

# Sets $output to an array of the watcher's entries.
read_entries() {
    inside journalctl --sync
    output=$(inside journalctl --all --output json --identifier fastbt | jq --slurp .)
}

has_entries() {
    read_entries && (($(json length) >= $1))
}

watch_once() {
    run_inside 0 watch --once "$@"
    read_entries
}
