#!/usr/bin/env bats
# Indexes that serve everyone: beside a debug file, in the system's cache, and from dpkg's trigger.

load helpers

SYSTEM=/var/cache/fastbt-index
PACKAGE=$BATS_TEST_DIRNAME/../../cmd/package
NOBODY=(setpriv --reuid 65534 --regid 65534 --clear-groups)

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    crash_sample gcc sample.c -O2
    "$FASTBT" --no-cache --full core prog >expected
}

teardown() {
    if [[ -n ${HOLDER-} ]] && kill "$HOLDER"; then wait "$HOLDER" || true; fi
    if [[ -n ${PUBLIC-} ]]; then rm -rf "$PUBLIC"; fi
}

take_crash() {
    cp "$BATS_FILE_TMPDIR"/{core,prog,libsample.so} .
    chmod 644 core
    chmod 755 prog libsample.so
}

split_prog() {
    split_debug prog prog.debug
    objcopy --add-gnu-debuglink=prog.debug prog
    chmod 644 prog.debug
}

# assert_shared REGEX [WRAPPER...]: the report is unchanged, and this is said of a shared file.
assert_shared() {
    run -0 --separate-stderr "${@:2}" "$FASTBT" --verbose --full --lib-dir . core prog
    assert_equal "$output" "$(<"$BATS_FILE_TMPDIR/expected")"
    assert_matches "$stderr" "shared file .*$1"
}

# Goes to a folder that all may enter. `inside` has a /var/cache of its own.
start_machine() {
    if ((EUID != 0)) || ! unshare --mount true; then skip 'needs root and mount namespaces'; fi
    PUBLIC=$(mktemp -d)
    chmod 755 "$PUBLIC"
    cd "$PUBLIC"
    take_crash
    cp "$FASTBT" fastbt
    FASTBT=$PWD/fastbt
    mkfifo ready
    unshare --mount sh -c 'mount -t tmpfs -o mode=755 none /var/cache; echo $? >ready; exec sleep 300' 3>&- &
    HOLDER=$!
    assert_equal "$(<ready)" 0
}

inside() {
    nsenter --target "$HOLDER" --mount --wd="$PWD" "$@"
}

# overlay FOLDER: what is written there stays inside.
overlay() {
    inside mkdir -p "/var/cache/upper$1" "/var/cache/work$1"
    inside mount -t overlay -o "lowerdir=$1,upperdir=/var/cache/upper$1,workdir=/var/cache/work$1" none "$1"
}

@test "an index beside a program serves a copy, also once it is stripped" {
    take_crash
    run_fastbt 0 index --beside prog
    mkdir 'other place'
    cp core prog libsample.so prog.fastbt-* 'other place'
    cd 'other place'
    assert_shared 'place/prog.fastbt-index: used'
    assert_shared 'place/prog.fastbt-types: used'
    split_prog
    assert_shared 'place/prog.fastbt-index: used'
    run_fastbt 0 --verbose --no-cache core prog
    refute_contains "$stderr" 'shared file'
}

@test "a debug file alone is indexed for backtraces, with its own readers" {
    take_crash
    split_prog
    chmod 640 prog.debug
    run_fastbt 0 index --beside --backtrace-only prog.debug
    assert_equal "$(stat -c '%n %a' ./*.fastbt-*)" './prog.debug.fastbt-index 640'
    assert_shared 'prog.debug.fastbt-index: used'
    chmod o+w prog.debug.fastbt-index
    assert_shared 'index: passed over: another user can have written it'
}

@test "a stale or damaged shared index is passed over and left alone" {
    local before
    build gcc chain.c
    run_fastbt 0 index --beside prog
    take_crash
    assert_shared 'index: passed over: it was made from other files'
    run_fastbt 0 index --beside prog
    patch_bytes prog.fastbt-index 300 damage
    before=$(stat -c '%i %y %z' prog.fastbt-*)
    assert_shared 'index: used'
    assert_matches "$stderr" 'prog: damaged, and passed over'
    assert_equal "$(stat -c '%i %y %z' prog.fastbt-*)" "$before"
}

@test "all users read the system's cache, unless another can have written it" {
    start_machine
    split_prog
    (umask 077 && inside "$FASTBT" index --system prog.debug)
    assert_shared "$SYSTEM/.*index: used" inside "${NOBODY[@]}"
    assert_shared "$SYSTEM/.*types: used" inside env -u HOME -u XDG_CACHE_HOME
    run -0 inside "${NOBODY[@]}" "$FASTBT" index --system --list
    assert_matches "$output" "complete +$(build_id prog) +$PWD/prog.debug"
    run -1 inside "${NOBODY[@]}" "$FASTBT" index --system prog
    assert_contains "$output" 'needs root'
    inside chmod o+w $SYSTEM
    assert_shared 'index: passed over: another user' inside
    inside chmod o-w $SYSTEM
    inside chown 65534 "$SYSTEM/$(build_id prog).index"
    assert_shared 'index: passed over: another user' inside
    inside "$FASTBT" index --system --clear
    assert_equal "$(inside ls $SYSTEM)" lock
}

@test "an index beside a file is trusted from that file's owner only" {
    start_machine
    run_fastbt 0 index --beside prog
    chown 65534 prog.fastbt-*
    assert_shared 'index: passed over: another user'
    chown 65534 prog
    assert_shared 'index: used'
}

@test "the system's cache takes nothing from a private file or folder" {
    start_machine
    mkdir -m 700 private
    cp prog private
    chmod 750 prog
    for file in prog private/prog; do
        run -1 inside "$FASTBT" index --system $file
        assert_contains "$output" 'not every user may read'
    done
    assert_equal "$(inside ls $SYSTEM)" lock
}

@test "a partial index and restart points of one's own do not hide complete shared ones" {
    local libc
    libc=$(gcc -print-file-name=libc.so.6)
    start_machine
    inside "$FASTBT" core prog >/dev/null
    run_fastbt 0 index --list
    assert_matches "$output" "partial +$(build_id "$libc")"
    inside "$FASTBT" index --system --backtrace-only "$libc"
    assert_shared "$(build_id "$libc").index: used" inside
    assert_matches "$stderr" "$(build_id "$libc").points: used"
}

@test "dpkg's trigger is off at first, follows debug packages, and is purged" {
    local id try debug=usr/lib/debug/.build-id
    id=$(build_id "$(gcc -print-file-name=libc.so.6)")
    start_machine
    mkdir -p {tool,symbols}/DEBIAN tool/usr/bin "symbols/$debug/${id:0:2}"
    cp fastbt tool/usr/bin
    cp "$PACKAGE"/{postinst,postrm,triggers} tool/DEBIAN
    cp {,symbols}"/$debug/${id:0:2}/${id:2}.debug"
    for name in tool symbols; do
        printf '%s\n' "Package: $name" 'Version: 1' 'Architecture: all' 'Maintainer: none' \
            'Description: none' >$name/DEBIAN/control
        dpkg-deb -Znone --build $name
    done
    overlay /etc
    overlay /usr
    for folder in /$debug /var/lib /run; do inside mount -t tmpfs -o mode=755 none "$folder"; done
    inside mkdir /var/lib/dpkg
    local dpkg=(inside env PATH="$PATH:/usr/sbin:/sbin" dpkg --log=/dev/null)
    "${dpkg[@]}" --install tool.deb
    "${dpkg[@]}" --install symbols.deb
    "${dpkg[@]}" --remove symbols
    inside test ! -e $SYSTEM
    inside install -D /dev/null /etc/fastbt/index-debug-packages
    "${dpkg[@]}" --install symbols.deb
    for ((try = 0; try < 600; try++)); do inside test -e "$SYSTEM/$id.points" && break || sleep 0.1; done
    assert_shared "$id.index: used" inside
    "${dpkg[@]}" --remove symbols
    for ((try = 0; try < 600; try++)); do [[ $(inside ls $SYSTEM) == lock ]] && break || sleep 0.1; done
    assert_equal "$(inside ls $SYSTEM)" lock
    "${dpkg[@]}" --purge tool
    inside test ! -e $SYSTEM -a ! -e /etc/fastbt/index-debug-packages
}
