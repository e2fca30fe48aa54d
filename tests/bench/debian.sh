# shellcheck shell=bash
# For the recipes that crash one of Debian's own programs.

# shellcheck source=tests/tools/crash.sh
source "$(dirname "${BASH_SOURCE[0]}")/../tools/crash.sh"

# unpack PACKAGE...: puts packages under root/ instead of installing them; debug/ has their DWARF.
unpack() {
    local package
    apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@"
    for package in ./*.deb; do
        dpkg-deb --extract "$package" root
        rm "$package"
    done
    ln -s root/usr/lib/debug debug
}

# crash_interrupted NAME=VALUE... COMMAND...: crashes a program where interrupt.c is told to.
crash_interrupted() {
    gcc -g -O2 -shared -fPIC -o interrupt.so "$PROGRAMS/interrupt.c"
    crash LD_PRELOAD="$PWD/interrupt.so" "$@"
}

# uncompress_debug_file FILE: puts FILE's debug file in debug-plain/, as a local build leaves it.
uncompress_debug_file() {
    local plain
    plain=$(debug_path debug-plain "$1")
    mkdir -p "$(dirname "$plain")"
    eu-elfcompress --quiet --type=none --output="$plain" "$(debug_path debug "$1")"
}
