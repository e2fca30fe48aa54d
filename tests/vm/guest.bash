# shellcheck shell=bash
# For the scripts that run in the guest. One fails if any of its checks does, or if it makes none.

passed=0 failed=0
trap 'exit $(($? || failed || !passed))' EXIT

# check NAME COMMAND...
check() {
    if "${@:2}"; then
        ((++passed)) && echo "ok $1"
    else
        ((++failed)) && echo "FAILED $1: ${*:2}"
    fi
}

# eventually COMMAND...: tries for a minute.
eventually() {
    local end=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < end)) || return
        sleep 0.5
    done
}

install_fastbt() {
    dpkg --install /payload/package.deb >/dev/null
}

start_watcher() {
    systemctl enable --quiet --now fastbt-watch && eventually test -e /var/lib/fastbt/cursor
}

# entries EXECUTABLE: the watcher's, as a line of JSON each.
entries() {
    journalctl --quiet --all --output json MESSAGE_ID=e6ae3f904c0d4e5aad5411a2a3f696bd "COREDUMP_EXE=$1"
}

# has_entries EXECUTABLE COUNT
has_entries() {
    (($(entries "$1" | wc -l) >= $2))
}

# entries_match EXECUTABLE PATTERN: waits for the first.
entries_match() {
    eventually has_entries "$1" 1 && entries "$1" | grep -E "$2" >/dev/null
}
