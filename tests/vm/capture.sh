#!/bin/bash
# fastbt capture as the kernel's core_pattern, after watch --spool under systemd's.
# shellcheck source=tests/vm/guest.bash
source guest.bash
spool=/var/spool/fastbt

use_handler() {
    rm -rf "${spool:?}"/*
    sysctl --quiet "kernel.core_pattern=|/usr/bin/fastbt capture %P" kernel.core_pipe_limit=64
    dmesg --clear
}

has_logged() {
    (($(dmesg | grep -c "fastbt: .*$1") >= ${2:-1}))
}

# reports FILTER EXPECTED: once every handler is done, the spool's reports give these sorted words.
reports() {
    eventually has_logged 'the crash of' "${crashes:-1}" || return
    local actual
    actual=$(jq --raw-output "$1" "$spool"/*.json | sort | xargs)
    [[ $actual == "$2" ]] || ! echo "got: $actual"
}

slim_core_shows() {
    fastbt "$spool"/*.core service | grep "$1" >/dev/null
}

is_running() {
    [[ $(readlink "/proc/$1/exe") == "$2" ]]
}

# The container's files are in a mount of its own, which ends with it. With --fork, unshare
# would pass the signal on to itself, and dump a second core.
crash_in_container() {
    mkdir -p /run/image
    # shellcheck disable=SC2016 # the inner shell expands them
    unshare --mount bash -ec 'mount -t tmpfs none /run/image && cd /run/image
        cp --parents $(ldd /payload/service | grep -o "/[^ ]*") . && install -D /payload/service app/billing
        mkdir old && pivot_root . old
        exec /old/usr/bin/unshare --pid /old/usr/bin/dash -c "/app/billing; true"'
}

install_fastbt
place='.cause.place.function'

mkdir -p /etc/systemd/system/fastbt-watch.service.d
printf '%s\n' '[Service]' ExecStart= 'ExecStart=/usr/bin/fastbt watch --spool /var/lib/fastbt/spool' \
    >/etc/systemd/system/fastbt-watch.service.d/spool.conf
systemctl daemon-reload && start_watcher
systemd-run --quiet --uid nobody /payload/service
check 'the unit fills a spool' eventually grep -rqs '"function":"charge"' /var/lib/fastbt/spool/
check 'its readers had a filter' test -z "$(journalctl -u fastbt-watch | grep 'without a system-call filter')"
systemctl stop fastbt-watch

use_handler
crash_in_container
check 'a container gets names' reports "$place, .process.executable, .process.pid" '/app/billing 1 charge'
check 'its files are private' test "$(stat --format %a "$spool" "$spool"/* | xargs)" = '700 600 600'
check 'its slim core has values' slim_core_shows 'charge (account=.*5500005555555559)'

use_handler
install service /usr/local/bin/billing
/usr/local/bin/billing wait &
eventually is_running $! /usr/local/bin/billing && eventually grep -q libc "/proc/$!/maps"
install /bin/true /usr/local/bin/billing
kill -ABRT $! && wait $!
check 'an upgraded program gets names' reports '.threads[0].frames[-1].function' main

use_handler
install -m 711 service /usr/local/bin/closed
sysctl --quiet fs.suid_dumpable=2
TOKEN=sesame-in-environment setpriv --reuid 700 --regid 700 --clear-groups /usr/local/bin/closed
sysctl --quiet fs.suid_dumpable=0
check 'a program that its user cannot read gets names' reports "$place" charge
check 'its slim core has no environment' test -z "$(grep -l sesame-in-environment "$spool"/*)"
check 'its reader had a filter' test -z "$(dmesg | grep 'without a system-call filter')"

use_handler
for _ in {1..12}; do ./service & done
wait
./service divide
crashes=13 check 'a crash loop keeps three samples, and the new bug' \
    reports "$place" 'charge charge charge split_bill'

use_handler
mount -t tmpfs -o size=1m,mode=700 none "$spool"
head -c 2M /dev/zero >"$spool/other" 2>/dev/null
./service
check 'a full disk is named' eventually has_logged 'was not kept.*No space left on device'
check 'and has no partial file' test "$(ls "$spool")" = other
rm "$spool/other"
use_handler
./service
check 'with room again, the next crash is kept' reports "$place" charge
