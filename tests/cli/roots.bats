#!/usr/bin/env bats
# Cores whose files are no longer where the process had them.

load plugins

# crash_in_root [FLAG...]: leaves the files under root/$APP, where $APP is their old folder.
crash_in_root() {
    APP=$(pwd -P)/app
    mkdir -p app/bin app/lib "root$(pwd -P)"
    build_host "$@"
    mv prog app/bin
    mv plugin.so app/lib
    crash app/bin/prog "open:$APP/lib/plugin.so"
    mv app "root$APP"
}

@test "--sysroot, set sysroot, --lib-dir, and a root inferred from the executable" {
    crash_in_root
    run_fastbt 3 core
    assert_chain "$ONCE" core --sysroot root
    assert_chain "$ONCE" core --sysroot "$PWD/root/"
    assert_chain "$ONCE" core "root$APP/bin/prog"
    assert_chain "$ONCE" core --lib-dir "root$APP/bin" --lib-dir "root$APP/lib"
    run_fastbt 0 -batch -iex 'set sysroot root' -ex bt "root$APP/bin/prog" core
    assert_contains "$output" ' in plugin_step (callback='
}

@test "links resolve inside the root: absolute ones, to folders, and those that climb too far" {
    crash_in_root
    mv "root$APP/lib" root/store
    ln -s /store "root$APP/lib"
    mv root/store/plugin.so root/real.so
    ln -s /alternative root/store/plugin.so
    ln -s ../../../real.so root/alternative
    assert_chain "$ONCE" core --sysroot root
    assert_chain "$ONCE" core "root$APP/bin/prog"

    ln -sf /alternative root/alternative
    run_fastbt 3 core --sysroot root
    assert_contains "$stderr" "missing: $APP/lib/plugin.so"
}

@test "a file outside the root is not used unless a build id proves it" {
    crash_in_root -Wl,--build-id=none
    mkdir -p app/lib
    mv "root$APP/lib/plugin.so" app/lib
    assert_state plugin.so missing core --sysroot root
    assert_state plugin.so missing core "root$APP/bin/prog"
    ln -s "$PWD/app/lib/plugin.so" "root$APP/lib/plugin.so"
    assert_state plugin.so missing core --sysroot root
}

@test "the root's debug files, by a build-id link and by debuglink" {
    crash_in_root
    local link program=root$APP/bin/prog plugin=root$APP/lib/plugin.so
    split_debug "$plugin" root/symbols/plugin.debug
    link=$(debug_path root/usr/lib/debug "$plugin")
    mkdir -p "$(dirname "$link")"
    ln -s /symbols/plugin.debug "$link"
    split_debug "$program" "root/usr/lib/debug$APP/bin/prog.debug"
    objcopy --add-gnu-debuglink="root/usr/lib/debug$APP/bin/prog.debug" "$program"
    assert_chain "$ONCE" core --sysroot root
    assert_chain "$ONCE" core "$program"
}

@test "the root's .dwo files" {
    mkdir objects
    cd objects
    build gcc chain.c -O2 -gsplit-dwarf
    cd ..
    mv objects/prog .
    crash ./prog
    mkdir -p "root$PWD"
    mv objects "root$PWD"
    assert_chain "$CHAIN" core prog --sysroot root
}

@test "a tree that was moved has its libraries where they were, relative to the executable" {
    local flag
    for flag in sha1 none; do
        build_host -Wl,--build-id=$flag
        mkdir -p mount/usr/{bin,lib}
        mv prog mount/usr/bin
        mv plugin.so mount/usr/lib
        crash mount/usr/bin/prog "open:$PWD/mount/usr/lib/plugin.so"
        mv mount $flag
        assert_chain "$ONCE" core $flag/usr/bin/prog
        mv $flag/usr/bin $flag/usr/renamed
    done
    assert_state plugin.so missing core none/usr/renamed/prog
}
