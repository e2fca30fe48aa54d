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

# download_source PACKAGE: puts its archives in apt/, whether or not apt is set up for sources.
download_source() {
    local mirror options
    # shellcheck disable=SC2016 # apt expands it
    mirror=$(apt-get indextargets --format '$(REPO_URI) $(RELEASE)' 'Label: Debian' | sed -n 1p)
    mkdir -p apt/lists/partial
    echo "deb-src $mirror main" >apt/sources.list
    options=(-qq -o APT::Sandbox::User="$(id -un)" -o Dir::Cache="$PWD/apt"
        -o Dir::Etc::SourceList="$PWD/apt/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o Dir::State::Lists="$PWD/apt/lists")
    apt-get "${options[@]}" update
    (cd apt && apt-get "${options[@]}" source --download-only "$1")
}

# unpack_source PACKAGE: puts its source in source/.
unpack_source() {
    download_source "$1"
    dpkg-source --no-check --no-copy --extract apt/*.dsc source >/dev/null
    rm -r apt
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
