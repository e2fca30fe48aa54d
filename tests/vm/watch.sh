#!/bin/bash
# The shipped unit, as it is installed.
# shellcheck source=tests/vm/guest.bash
source guest.bash

install_fastbt
check 'the unit starts' start_watcher
install service /usr/local/bin/billing
systemd-run --quiet --unit billing /usr/local/bin/billing --token=SESAME
check 'a crash gets a backtrace' entries_match /usr/local/bin/billing '#0 [^#]*charge'
lacks() { ! entries "$1" | grep -E "$2"; }
check 'no field has a value' lacks /usr/local/bin/billing 'SESAME|5500005555555559'
check 'coredump takes and shows the unit' \
    grep -Pzq '^Unit: billing.service\n(?s).*charge' <(fastbt coredump --since -1h billing.service)
check 'the unit has a memory limit' grep -qE '^[0-9]+$' /sys/fs/cgroup/system.slice/fastbt-watch.service/memory.max
check 'the unit has a CPU limit' grep -qE '^[0-9]+ ' /sys/fs/cgroup/system.slice/fastbt-watch.service/cpu.max

# holds EXECUTABLE CONDITION: jq's, on the array of its entries.
holds() { entries "$1" | jq --slurp --exit-status "$2" >/dev/null; }
install service /usr/local/bin/loop
for bug in null null null null null null divide null; do /usr/local/bin/loop "$bug"; done 2>/dev/null
eventually has_entries /usr/local/bin/loop 8
check 'a loop is throttled' holds /usr/local/bin/loop 'any(.FASTBT_RESULT == "throttled")'
check 'a new bug in it is not' entries_match /usr/local/bin/loop '#0 [^#]*split_bill'
check 'every entry has its signature' holds /usr/local/bin/loop \
    'group_by(.FASTBT_SIGNATURE) | map(length) | sort == [1, 7]'

# The steps of "From a fleet's entries to its bugs", in docs/systemd.md.
sleep 100 &
sleep 1
kill -SEGV $!
check 'the first crash has an entry' entries_match /usr/bin/sleep 'nanosleep'
journalctl --all -o json MESSAGE_ID=e6ae3f904c0d4e5aad5411a2a3f696bd >/root/node.json
fastbt triage --json - </root/node.json >/root/bugs
check 'triage counts the exported bugs' \
    [ "$(jq -c '[.groups[].count], .groups[0].place[:9]' /root/bugs | xargs)" = '[8,1,1] charge at' ]
signature=$(jq -r '.groups[0].signature' /root/bugs)
pid=$(journalctl -o json "FASTBT_SIGNATURE=$signature" | jq -rs '.[0].COREDUMP_PID')
check "a signature leads to a core's values" grep -q 5500005555555559 <(fastbt coredump "$pid" --full)

systemctl stop fastbt-watch
echo junk >/var/lib/fastbt/cursor
mkdir -p /etc/systemd/journald.conf.d
printf '%s\n' '[Journal]' Storage=volatile >/etc/systemd/journald.conf.d/volatile.conf
systemctl restart systemd-journald
systemctl start fastbt-watch
check 'a bad cursor is replaced' eventually grep -q '^s=' /var/lib/fastbt/cursor
install service /usr/local/bin/deep
{ /usr/local/bin/deep overflow; } 2>/dev/null
check 'a volatile journal takes a stack overflow' entries_match /usr/local/bin/deep 'more times'
check 'its message is small' holds /usr/local/bin/deep '.[0].MESSAGE | length < 48000'
