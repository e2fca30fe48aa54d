#!/usr/bin/env bats
# Where `coredump` and `watch` find a crash's files, and with whose rights the watcher reads them.

load sandbox

CRASH_ID=MESSAGE_ID=fc2e22bc6ee647b6b90729ab34a250b1

setup_file() {
    prepare_sandbox
    if [[ -n $OBSTACLE ]]; then return; fi
    # These cores name programs that are nowhere but where a test puts them.
    mkdir app
    cp prog app/server
    (cd app && crash ./server && mv core ../app.core)
    rm -r app prog other.name
    export SERVER=$PUBLIC/app/server
    build gcc secret.c -O1
    mv prog other.build
    build gcc secret.c -O0
    mkdir kept
    mv prog kept/server
}

# store_as SETPRIV_OPTION...: stores a crash of $SERVER, described by a process with these rights.
store_as() {
    "${ENTER[@]}" setpriv "$@" sleep 60 3>&- &
    PID=$!
    eventually test "/proc/$PID/exe" -ef "$(command -v sleep)"
    inside feed-core "$PUBLIC/app.core" "$PID"
    kill "$PID"
}

# describe USER MOUNT...: root's entry for the last stored core, with that user and those mounts.
describe() {
    inside python3 - "$CRASH_ID" "COREDUMP_FILENAME=$(stored_file)" "COREDUMP_UID=$1" \
        "COREDUMP_GID=$1" "COREDUMP_PROC_MOUNTINFO=$(printf '%s\n' "${@:2}")" <<'END'
import ctypes, sys
fields = [word for field in sys.argv[1:] for word in (b"%s", field.encode())]
vectors = (ctypes.c_void_p * len(fields))()
for i, field in enumerate(fields[1::2]):
    vectors[2 * i] = ctypes.cast(field, ctypes.c_void_p).value
    vectors[2 * i + 1] = len(field)
sys.exit(ctypes.CDLL("libsystemd.so.0").sd_journal_sendv(vectors, len(fields) // 2))
END
    inside journalctl --sync
}

# put FOLDER [PROGRAM]: puts the server under that root.
put() {
    inside install -D "$PUBLIC/${2:-kept/server}" "$1$SERVER"
}

# Which of the watcher's entries name the function that crashed.
assert_named() {
    assert_json 'map(.MESSAGE | test("#0 [^#]*log_in")) | map(if . then "yes" else "no" end) | join(" ")' "$*"
}

@test "the watcher has a process's user and groups, and no capability of a user namespace" {
    start_sandbox
    watch_once
    inside install -d -m 750 -o 700 -g 800 "$PUBLIC/app"
    put ''
    store_as --reuid 700 --regid 700 --clear-groups
    store_as --reuid 701 --regid 701 --groups 5,800
    store_as --reuid 701 --regid 701 --groups 5
    store_as --ruid 701 --euid 700 --regid 701 --clear-groups
    store_as --reuid 701 --regid 701 --clear-groups unshare --map-root-user
    store_as --clear-groups
    store_as --clear-groups --bounding-set -all --inh-caps -all
    watch_once --burst 20
    rm -r "$PUBLIC/app"
    assert_named yes yes no yes no yes no
    assert_json 'map(._UID) | unique' '["0"]'
}

@test "an entry that a user wrote has that user's rights, and no way to another's core" {
    start_sandbox
    store_as --reuid 700 --regid 700 --clear-groups
    local foreign file
    foreign=$(stored_file)
    store_as --reuid 2000 --regid 2000 --clear-groups
    watch_once
    inside install -d -m 700 "$PUBLIC/app"
    put ''
    for file in "$foreign" "$(stored_file)"; do
        printf '%s\n' "$CRASH_ID" "COREDUMP_FILENAME=$file" COREDUMP_UID=0 COREDUMP_GID=0 |
            inside setpriv --reuid 2000 --regid 2000 --clear-groups logger --journald
    done
    inside journalctl --sync
    watch_once
    rm -r "$PUBLIC/app"
    assert_json 'map(.FASTBT_RESULT) | join(" ")' 'failed not-clean'
    assert_contains "$(json 'first.MESSAGE')" 'its writer may not read the core'
    assert_named no no
}

@test "an entry from one of systemd-coredump's units is believed, whoever it ran as" {
    start_sandbox
    store_as --reuid 61234 --regid 61234 --clear-groups
    watch_once
    put ''
    # No unit runs here, so a library in front of libsystemd names one.
    mkdir front
    gcc -shared -x c /dev/null -o "$PWD/front/real.so"
    gcc -shared -fPIC "$PROGRAMS/journal_unit.c" -Wl,--no-as-needed "$PWD/front/real.so" -o front/libsystemd.so.0
    ln -sf "$(gcc -print-file-name=libsystemd.so.0)" front/real.so
    local unit file
    file=$(stored_file)
    for unit in systemd-coredump@0-1-0 systemd-coredumpd systemd-coredumpd-mine; do
        printf '%s\n' "$CRASH_ID" "COREDUMP_FILENAME=$file" COREDUMP_{UID,GID}=61234 |
            inside setpriv --reuid 61234 --regid 61234 --clear-groups logger --journald
        inside journalctl --sync
        UNIT=$unit.service LD_LIBRARY_PATH=$PWD/front watch_once
    done
    rm -r "$PUBLIC/app"
    assert_named yes yes no
}

@test "an overlay's layers are read from the top, with escapes, whiteouts and build ids" {
    start_sandbox
    store_as --clear-groups
    watch_once
    inside install -d -m 700 /run/store
    put '/run/store/a b:c'
    put /run/store/new other.build
    inside mkdir -p /run/store/empty "/run/store/gone$PUBLIC"
    inside mknod "/run/store/gone$PUBLIC/app" c 0 0
    local upper mount='9 1 0:999 / / rw - overlay none rw,lowerdir=/run/store/empty:/run/store/a\040b\134:c'
    for upper in gone new empty; do
        describe 700 "$mount,upperdir=/run/store/$upper"
    done
    watch_once --burst 20
    assert_named no no yes
    run_inside 0 coredump
    assert_contains "$output" ' log_in ('
}

@test "layers with relative names are in Docker's usual folder, or beside the container's files" {
    start_sandbox
    store_as --clear-groups
    watch_once
    inside sh -ec 'mkdir /run/kept; mount --bind /var/lib/systemd /run/kept; mount -t tmpfs tmpfs /var/lib
        mkdir /var/lib/systemd; mount --bind /run/kept /var/lib/systemd'
    put /var/lib/docker/overlay2/l/USUAL
    put /run/data/overlay2/l/MOVED other.build
    put /run/data/overlay2/top/diff
    local mount='9 1 0:999 / / rw - overlay none rw,upperdir=top/diff,lowerdir=l/REMOVED:l' name
    name="10 9 $(inside mountpoint --fs-devno /run) /data/containers/1/hostname /etc/hostname rw - tmpfs none rw"
    describe 700 "$mount/USUAL"
    describe 700 "$mount/MOVED"
    describe 700 "$mount/MOVED" "$name"
    watch_once --burst 20
    assert_named yes no yes
}

@test "a file that metacopy left without data is read from below, also under its old name" {
    start_sandbox
    store_as --clear-groups
    watch_once
    local change layers=lowerdir=/run/lower,upperdir=/run/upper,workdir=/run/work,metacopy=on
    for change in 'app/server chown 700 app/server' 'app/old mv app/old app/server' \
        'old/server mv old app' 'a/b/old mkdir app && mv a/b/old app/server'; do
        inside rm -rf /run/{lower,upper,work}
        inside mkdir -p /run/{upper,work,merged}
        inside install -D "$PUBLIC/kept/server" "/run/lower$PUBLIC/${change%% *}"
        inside mount -t overlay -o $layers overlay /run/merged
        inside env --chdir="/run/merged$PUBLIC" sh -ec "${change#* }"
        inside umount /run/merged
        describe 700 "9 1 0:999 / / rw - overlay none rw,$layers"
        run_inside 0 coredump --json
        assert_contains "$output" "\"/run/lower$PUBLIC/${change%% *}\""
        # The watcher's child cannot read the overlay's attributes.
        if [[ $change == *chown* ]]; then
            watch_once
            assert_named yes
        fi
    done
}

@test "a real root folder and a bind mount lead to the files" {
    start_sandbox
    watch_once
    inside install -d -m 700 /run/store
    inside mkdir -p '/run/store/my root'/{usr,"$PUBLIC/app"}
    inside install -D "$PUBLIC/kept/server" /run/store/volume/server
    inside cp -P /bin /lib* '/run/store/my root'
    # shellcheck disable=SC2016
    store_as --clear-groups unshare --mount sh -ec 'mount --bind "$1" "$1"; mount --bind /usr "$1/usr"
        mount --bind /run/store/volume "$1$2"; exec chroot --userspec 700:700 "$1" sleep 60' \
        sh '/run/store/my root' "$PUBLIC/app"
    watch_once
    assert_named yes
    run_inside 0 coredump --json
    assert_contains "$output" '"/run/store/volume/server"'
}

@test "each owner of crashes has a cache, and the oldest are removed" {
    start_sandbox
    watch_once
    put ''
    # A program this small is cached only when its third crash has it indexed.
    store_as --reuid 700 --regid 700 --clear-groups
    describe 700
    describe 700
    describe 701
    describe 701
    describe 701
    mkdir -p cache/owners/9-{1..15}
    touch -d yesterday cache/owners/9-1
    watch_once --burst 20 --cache-dir "$PWD/cache"
    rm -r "$PUBLIC/app"
    assert_equal "$(find cache -name '*.index' -printf '%U %h\n' | sed 's/-[^-]*$//' | sort -u)" \
        $'700 cache/owners/700\n701 cache/owners/701'
    assert_equal "$(stat -c %a cache/owners) $(find cache/owners/* -prune | wc -l)" '700 16'
    [[ ! -e cache/owners/9-1 ]]
}
