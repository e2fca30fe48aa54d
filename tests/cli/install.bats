#!/usr/bin/env bats
# A fresh clone, built and installed as a packager would, and what it installs. That build has no
# sanitizer.
# bats file_tags=no-asan

load helpers

mapfile -t SUBCOMMANDS < <(subcommands)

# make_in_clone ARGUMENT...: without the variables of the make that runs the tests.
make_in_clone() {
    env -i PATH="$PATH" make --no-print-directory -C "$BATS_FILE_TMPDIR/fresh clone" "$@"
}

# Compiling everything again would take a minute, and the linter and the sanitizers' builds do that
# with clang. So the clone compiles one file for each rule, and is given the other objects.
copy_objects_to_clone() {
    mkdir 'fresh clone/build'
    cp -r "${FASTBT%/*}/obj" 'fresh clone/build'
    find 'fresh clone/build' -name '*.d' -delete
    rm 'fresh clone'/build/obj/{cmd/cli/main,cmd/python/module,builtin_rules,python_tables}.o
}

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    export ROOT=$BATS_TEST_DIRNAME/../.. INSTALLED="$PWD/my préfix" CORE=$PWD/core
    # The working tree is committed to a repository of its own, so that edits are tested too.
    local git=(git -c core.compression=0 --git-dir=origin --work-tree="$ROOT"
        -c user.name=test -c user.email=test@localhost)
    git init --quiet --bare origin
    "${git[@]}" add --all
    "${git[@]}" commit --quiet --message=test
    git clone --quiet origin 'fresh clone'
    copy_objects_to_clone
    make_in_clone -j2 install PREFIX="$INSTALLED" CC=clang CFLAGS='-O0 -frecord-command-line' \
        CPPFLAGS=-DPACKAGED LDFLAGS=-Wl,-z,now >build.log 2>&1 || fail "$(<build.log)"
    crash_chain -O2
}

assert_prints_backtrace() {
    FASTBT=$1 run_fastbt 0 "$CORE"
    assert_equal "$(crashed_functions)" "$CHAIN"
}

sources_in() (
    cd "$1" && find core dwarf index cmd -type f -not -path '*/__pycache__/*' | sort
)

# Every long option that the program takes, but for gdb's spellings.
long_options() {
    grep -Eoh '\{"[a-z0-9-]+", \w+_argument' --exclude=backtrace.c "$ROOT"/cmd/cli/*.[ch] |
        sed -E 's/^\{"([^"]+)".*/--\1/' | sort -u
}

# bash_offers WORD...: the completions of the last word.
bash_offers() (
    # shellcheck source=cmd/package/completion.bash
    source "$INSTALLED/share/bash-completion/completions/fastbt"
    COMP_WORDS=(fastbt "$@") COMP_CWORD=$#
    # compopt fails outside a real completion.
    _fastbt fastbt "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" 2>/dev/null || true
    echo "${COMPREPLY[@]}"
)

# packages_with FILE...: those that have these libraries. Each start of dpkg-query is slow.
packages_with() {
    dpkg-query --search "${@/#/*/$(gcc -print-multiarch)/}" | cut -d : -f 1
}

# package_of NAME...: this release's packages of the libraries that -lNAME leads to.
package_of() {
    local name files=()
    for name; do
        files+=("$(basename "$(realpath "$(gcc -print-file-name="lib$name.so")")")")
    done
    packages_with "${files[@]}"
}

zsh_completes() {
    TERM=dumb timeout 30 zsh -f "$TOOLS/complete.zsh" "$INSTALLED/share/zsh/site-functions" "$1"
}

@test "the clone has every file that the build reads" {
    assert_no_diff <(sources_in "$ROOT") <(sources_in "$BATS_FILE_TMPDIR/fresh clone")
}

@test "the installed program prints a backtrace" {
    assert_prints_backtrace "$INSTALLED/bin/fastbt"
}

@test "the packager's compiler and flags are used, with no warning and no -Werror" {
    run -0 readelf --dynamic --string-dump=.GCC.command.line "$INSTALLED/bin/fastbt"
    assert_matches "$output" 'clang .*-D PACKAGED .*-O0'
    assert_contains "$output" BIND_NOW
    refute_contains "$(<"$BATS_FILE_TMPDIR/build.log")" -Werror
    refute_contains "$(<"$BATS_FILE_TMPDIR/build.log")" warning:
}

@test "the unit starts the program where it was installed" {
    run -0 systemd-analyze verify "$INSTALLED/lib/systemd/system/fastbt-watch.service"
    assert_empty "$output"
    assert_contains "$(<"$INSTALLED/lib/systemd/system/fastbt-watch.service")" \
        "ExecStart=\"$INSTALLED/bin/fastbt\" watch"
}

@test "DESTDIR stages the files, and uninstall removes them all" {
    make_in_clone install DESTDIR="$PWD/a stage" PREFIX=/opt/x
    assert_equal "$(cd 'a stage/opt/x' && find . -type f -printf '%m %P\n' | sort -k2)" \
        '755 bin/fastbt
644 lib/systemd/system/fastbt-watch.service
644 share/bash-completion/completions/fastbt
644 share/man/man1/fastbt.1
644 share/zsh/site-functions/_fastbt'
    refute_contains "$(cat 'a stage'/opt/x/lib/systemd/system/*)" 'a stage'
    assert_equal "$(cd 'a stage/opt/x' && find . -type l -printf '%P %l\n' | sort)" \
        "$(printf 'lib/fastbt/bin/%s ../../../bin/fastbt\n' addr2line gdb gstack llvm-symbolizer)"
    make_in_clone uninstall DESTDIR="$PWD/a stage" PREFIX=/opt/x
    assert_empty "$(find 'a stage' -not -type d)"
}

@test "the package names its libraries, installs, prints a backtrace and purges" {
    local version package depends sonames needed library
    make_in_clone deb DPKG_DEB_COMPRESSOR_TYPE=none
    version=$("$FASTBT" --version)
    package="$BATS_FILE_TMPDIR/fresh clone/build/${version/ /_}_$(dpkg --print-architecture).deb"
    local dpkg=(env PATH="$PATH:/usr/sbin:/sbin" dpkg --root="$PWD/root" --log=/dev/null
        '--force-depends,script-chrootless,not-root')
    mkdir -p root/var/lib/dpkg
    "${dpkg[@]}" --install "$package"
    assert_prints_backtrace root/usr/bin/fastbt
    if guide_works_here; then assert_guide_runs "$PWD/root/usr/bin/fastbt" root/usr/share/doc/fastbt; fi
    assert_contains "$(root/usr/lib/fastbt/bin/addr2line --help)" 'fastbt addr2line'
    depends=$(dpkg-deb --field "$package" Depends)
    mapfile -t sonames < <(objdump -p root/usr/bin/fastbt | awk '$1 == "NEEDED" { print $2 }')
    needed=$(packages_with "${sonames[@]:?}")
    for library in ${needed:?}; do
        assert_contains "$depends" "$library ("
    done
    assert_contains "$depends" "$(package_of seccomp)"
    assert_equal "$(dpkg-deb --field "$package" Recommends | tr -d ,)" \
        "$(package_of bz2 capstone debuginfod dw edit "python$(pkg-config --modversion python3)" systemd | xargs)"
    assert_contains "$(dpkg-deb --field "$package" Static-Built-Using)" 'libiberty (= '
    assert_contains "$(<root/usr/lib/systemd/system/fastbt-watch.service)" 'ExecStart="/usr/bin/fastbt" watch'
    "${dpkg[@]}" --purge fastbt
    assert_empty "$(find root -not -type d -not -path 'root/var/lib/dpkg/*')"
}

@test "the manual renders cleanly, and it and both completions know every option" {
    local word subcommand offered options
    run -0 --separate-stderr man --warnings --local-file "$INSTALLED/share/man/man1/fastbt.1"
    assert_empty "$stderr"
    offered=$(bash_offers '' && for subcommand in "${SUBCOMMANDS[@]:?}"; do bash_offers "$subcommand" --; done)
    options=$(long_options)
    assert_contains "$options" --cursor-file
    for word in $options "${SUBCOMMANDS[@]}"; do
        assert_contains "$output" "$word"
        assert_contains "$offered" "$word"
        assert_contains "$(<"$INSTALLED/share/zsh/site-functions/_fastbt")" "$word"
    done
}

@test "bash offers subcommands, values, and only options that the subcommand takes" {
    local subcommand option options
    touch inspired
    assert_equal "$(bash_offers ins)" 'inspired inspect'
    assert_equal "$(bash_offers --unwind = c)" cfi
    assert_equal "$(bash_offers index --l)" '--lib-dir --list'
    for subcommand in "${SUBCOMMANDS[@]:?}"; do
        options=$(bash_offers "$subcommand" --)
        for option in ${options:?}; do
            # An option with a value takes the first --help, and may refuse it.
            output=$("$FASTBT" "$subcommand" "$option" --help --help 2>&1) || (($? == 2))
            refute_contains "$output" 'unknown option'
        done
    done
}

@test "zsh completes subcommands, options, values and files" {
    touch core.1234
    assert_equal "$(zsh_completes 'fastbt tri')" 'fastbt triage'
    assert_equal "$(zsh_completes 'fastbt watch --on')" 'fastbt watch --once'
    assert_equal "$(zsh_completes 'fastbt --color=ne')" 'fastbt --color=never'
    assert_equal "$(zsh_completes 'fastbt slim core.')" 'fastbt slim core.1234'
}
