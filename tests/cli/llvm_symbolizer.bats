#!/usr/bin/env bats
# The link named llvm-symbolizer, against LLVM 19's.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    ln -s "$FASTBT" llvm-symbolizer
    ln -s "$FASTBT" llvm-addr2line-19
    build gcc symbolized.cc -O2 -fno-exceptions
    mv prog by-gcc
    # LLVM never shortens a file's name that the line table has in full, as from another tree.
    install -D "$PROGRAMS/symbolized.cc" source/symbolized.cc
    PROGRAMS=$PWD/source build clang-19 symbolized.cc -O1 -fno-exceptions
    mv prog by-clang
}

LINK=$BATS_FILE_TMPDIR/llvm-symbolizer
BY_GCC=$BATS_FILE_TMPDIR/by-gcc BY_CLANG=$BATS_FILE_TMPDIR/by-clang

# for_symbols KIND FILE TYPES: every third address of the symbols that have one of nm's TYPES.
for_symbols() {
    nm --print-size --radix=d "$2" | awk -v kind="$1" -v types="[$3]" '
        NF == 4 && $3 ~ types { for (at = 0; at < $2 + 0; at += 3) printf "%s 0x%x\n", kind, $1 + at }' | grep .
}

# assert_like_llvm OPTION...: the same answers for ./requests, which are left in ./answers.
assert_like_llvm() {
    echo "$*"
    llvm-symbolizer-19 "$@" <requests >expected
    "$LINK" "$@" <requests >answers
    assert_no_diff expected answers
}

@test "code has LLVM's names, lines and columns, from gcc's DWARF and clang's" {
    local program
    for program in "$BY_GCC" "$BY_CLANG"; do
        for_symbols CODE "$program" tTW >requests
        assert_like_llvm -e "$program"
        assert_contains "$(<answers)" "int store::each<int>(int)::'lambda'(int)::operator()(int) const"
        assert_matches "$(<answers)" 'symbolized.cc:[1-9][0-9]*:[1-9]'
    done
}

@test "options and styles are LLVM's" {
    local options
    for_symbols CODE "$BY_CLANG" tTW >requests
    for options in '-ap --no-demangle' '--output-style=GNU --no-inlines -s' '-f=short --relativenames' \
        '--inlining=false -demangle=false --default-arch=x86_64' --verbose --output-style=JSON; do
        # shellcheck disable=SC2086
        assert_like_llvm --obj="$BY_CLANG" $options
    done
    assert_no_diff <(llvm-addr2line-19 -afie "$BY_CLANG" main 1150) \
        <("$BATS_FILE_TMPDIR/llvm-addr2line-19" -afie "$BY_CLANG" main 1150)
    assert_no_diff <(llvm-symbolizer-19 --output-style=JSON -e "$BY_CLANG" main 0x1150) \
        <("$LINK" --output-style=JSON -e "$BY_CLANG" main 0x1150)
}

@test "DATA and FRAME tell of variables, with HWASan's tags" {
    local offset
    clang-19 -g -O1 -fno-exceptions --target=aarch64-linux-gnu -fsanitize=hwaddress -fPIC -c "$PROGRAMS/symbolized.cc"
    ld.lld -shared symbolized.o -o tagged
    for_symbols FRAME tagged tTW >requests
    llvm-symbolizer-19 -e tagged <requests >expected
    "$LINK" -e tagged <requests >answers
    # LLVM has no offset for an inlined call's variable that is placed by the frame's register.
    offset=$(llvm-dwarfdump-19 --debug-info tagged | grep -B2 '"grid"' | sed -n 's/.*DW_OP_breg29 W29\(-[0-9]*\).*/\1/p' | uniq)
    assert_no_diff <(sed "s/^?? 60 /$offset 60 /" expected) answers
    assert_contains "$(<answers)" "$offset 60 128"
    for_symbols DATA "$BY_CLANG" bBdD >requests
    for_symbols FRAME "$BY_CLANG" tTW >>requests
    assert_like_llvm -e "$BY_CLANG" --output-style=JSON
    assert_like_llvm -e "$BY_CLANG"
    assert_matches "$(xargs <answers)" 'store::totals [0-9]+ 16 [^ ]*symbolized.cc:6 '
    # The padding after a variable is not its own, though a label starts where the variable does.
    nm --radix=d "$BY_CLANG" | awk '$3 ~ /^completed/ { print "DATA", $1 + 1 }' >requests
    assert_like_llvm -e "$BY_CLANG"
    assert_equal "$(head -n 1 answers)" '??'
}

@test "every line gets one answer, whatever it names" {
    mkfifo pipe
    cp "$BY_GCC" 'with space'
    printf '%s\n' 'CODE "absent" 0x1' 'DATA pipe 0x1' "FRAME $PROGRAMS/symbolized.cc 1" '' 'CODE "open' \
        'BUILDID:zz 1' '"with space" 0xffffffffffffffff' '"with space" main' >requests
    "$LINK" <requests >answers 2>errors
    assert_equal "$(grep -c '^$' answers) $(grep -c '^main$' answers)" '8 1'
    assert_contains "$(<errors)" 'absent: No such file'
    run_fastbt 0 llvm-symbolizer --help
    assert_contains "$output" 'Usage: llvm-symbolizer'
    "$LINK" --output-style=JSON <requests >answers
    assert_equal "$(jq -c '.Error != null' answers | xargs)" 'true true true true true true false false'
}

# report SYMBOLIZER ARGUMENT: the lines of ./prog's report that a symbolizer fills in.
report() {
    local options=external_symbolizer_path=$1:print_stacktrace=1
    ASAN_OPTIONS=$options TSAN_OPTIONS=$options UBSAN_OPTIONS=$options setarch -R ./prog "$2" 2>&1 |
        grep -E '^ +#|^SUMMARY|Location is' | sed -E 's/0x[0-9a-f]{12}//g'
}

@test "sanitizers' reports are those that LLVM's symbolizer gives" {
    local pair
    for pair in address:freed thread:race undefined:shift; do
        build clang sanitized.c -O1 -fsanitize="${pair%:*}"
        report "$(command -v llvm-symbolizer-19)" "${pair#*:}" >expected || true
        report "$LINK" "${pair#*:}" >actual || true
        # Either thread may come first in a race.
        assert_no_diff <(sort expected) <(sort actual)
        assert_matches "$(<actual)" 'main .*sanitized.c:[0-9]+:[0-9]+'
    done
}
