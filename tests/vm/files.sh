#!/bin/bash
# The unit finds a crash's files, with the rights of the process that crashed.
# shellcheck source=tests/vm/guest.bash
source guest.bash

FRAME='#0 [^#]*charge'

# crash NAME SYSTEMD_RUN_ARGUMENT...
crash() {
    systemd-run --quiet --wait --unit "$@" || true
}

is_unnamed() {
    entries_match "$1" not-clean && ! entries_match "$1" "$FRAME"
}

coredump_names() {
    grep -q charge <(fastbt coredump "$1")
}

# make_root FOLDER PROGRAM
make_root() {
    install -D service "$1$2"
    cp --parents --dereference /lib64/ld-linux-x86-64.so.2 /lib/x86_64-linux-gnu/libc.so.6 "$1"
}

install_fastbt
check 'the unit starts' start_watcher
useradd alice && useradd bob && groupadd staffers

install -d -m 750 -g staffers /opt/staff && install service /opt/staff/member
crash member -p DynamicUser=yes -p SupplementaryGroups=staffers /opt/staff/member
check "a dynamic user's supplementary group" entries_match /opt/staff/member "$FRAME"

install -d -m 700 -o bob /home/bob && install service /home/bob/own
crash own -p User=bob /home/bob/own
check 'a private home' entries_match /home/bob/own "$FRAME"
check "the entry is not in that user's journal" [ "$(entries /home/bob/own | jq -r ._UID)" != "$(id -u bob)" ]

install -m 4711 -o bob service /opt/setuid
crash setuid -p User=alice /opt/setuid
check 'a setuid program that its user cannot read' entries_match /opt/setuid "$FRAME"

install -m 711 service /opt/unreadable
crash unreadable -p User=alice unshare --map-root-user /opt/unreadable
check 'a user namespace gives no more rights' is_unnamed /opt/unreadable

install -d -m 700 /srv/closed
make_root '/srv/closed/my root' /app/jailed
crash jailed -p User=bob -p 'RootDirectory=/srv/closed/my root' /app/jailed
check 'RootDirectory= in a closed folder' entries_match /app/jailed "$FRAME"
check 'the same by fastbt coredump' coredump_names /app/jailed

# After a chroot, systemd names the program as the host does.
make_root /srv/closed/image /app/layered
mkdir /srv/closed/{upper,work,merged}
crash layered unshare --mount sh -ec 'cd /srv/closed
    mount -t overlay -o lowerdir=/srv/closed/image,upperdir=/srv/closed/upper,workdir=/srv/closed/work none merged
    exec chroot --userspec 5000:5000 merged /app/layered'
check 'an overlay that is gone' entries_match /srv/closed/merged/app/layered "$FRAME"
check 'the same by fastbt coredump' coredump_names layered

# A server on the guest's loopback has the only copy of the C library's debug files.
mv /usr/lib/debug/.build-id /srv/ids
install /dev/stdin /usr/local/bin/serve <<'END'
#!/bin/bash
IFS=/ read -r _ _ id kind
while read -r line && [[ $line != $'\r' ]]; do :; done
file=/srv/ids/${id:0:2}/${id:2}.debug
[[ $kind == debuginfo* && -f $file ]] || exec printf 'HTTP/1.0 404 Not Found\r\n\r\n'
printf 'HTTP/1.0 200 OK\r\nContent-Length: %d\r\n\r\n' "$(stat -c %s "$file")"
cat "$file"
END
systemd-run --quiet systemd-socket-activate --listen 127.0.0.1:8002 --accept --inetd /usr/local/bin/serve
install -D -m 644 /dev/stdin /etc/systemd/system/fastbt-watch.service.d/debuginfod.conf <<'END'
[Service]
Environment=DEBUGINFOD_URLS=http://127.0.0.1:8002
PrivateNetwork=no
IPAddressDeny=
RestrictAddressFamilies=AF_INET AF_INET6
BindReadOnlyPaths=-/run/systemd/resolve -/run/NetworkManager -/run/resolvconf
END
systemctl daemon-reload && systemctl restart fastbt-watch
crash asleep -p User=alice timeout --foreground --signal SEGV 3 sleep 60
check 'debuginfod, with the drop-in' entries_match /usr/bin/sleep 'clock_nanosleep\.c:[0-9]+'
check "the C library's records are in that user's cache" \
    compgen -G "/var/cache/fastbt/owners/$(id -u alice)-*/*.index"

if ((failed)); then journalctl --no-pager --output cat --identifier fastbt; fi
