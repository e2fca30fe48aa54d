#!/usr/bin/env bats
# `fastbt addr2line`, against binutils' and LLVM's.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    build gcc chain.c -O2
    mv prog chain
    build_sample g++ sample.cc -O2
}

C_PROGRAM=$BATS_FILE_TMPDIR/chain CXX_PROGRAM=$BATS_FILE_TMPDIR/prog

# addresses_in FILE REGEX: every address of the functions whose symbols match.
addresses_in() {
    local start size address
    nm --print-size "$1" | grep -E " [tTW] ($2)$" | while read -r start size _; do
        for ((address = 0x$start; address < 0x$start + 0x$size; address++)); do
            printf '0x%x\n' "$address"
        done
    done | grep .
}

address_of() {
    addresses_in "$C_PROGRAM" "$1" | head -n 1
}

# assert_like PEER FILE [OPTION...]: the same answers for ./addresses.
assert_like() {
    echo "$*"
    "$1" -e "${@:2}" <addresses >expected
    run_fastbt 0 addr2line -e "${@:2}" <addresses
    assert_no_diff expected - <<<"$output"
}

@test "each option gives binutils' text" {
    local options
    addresses_in "$C_PROGRAM" 'main|serve|store_row' >addresses
    assert_like addr2line "$C_PROGRAM"
    for options in -a -f -i -s -p -fi -fp -ap -ip -afi -afips; do
        assert_like addr2line "$C_PROGRAM" "$options"
    done
    assert_contains "$output" '(inlined by) store_row'
    assert_like addr2line "$C_PROGRAM" --addresses --functions --inlines --pretty-print --basenames
}

@test "C++ names, mangled and demangled, are llvm-addr2line's" {
    addresses_in "$CXX_PROGRAM" '_ZN7storage6commit.*|_ZN6Worker3run.*' >addresses
    assert_like llvm-addr2line "$CXX_PROGRAM" -fis
    assert_like llvm-addr2line "$CXX_PROGRAM" -fisC
    assert_contains "$output" 'Worker::run(void*)'
}

@test "an address outside the code, and a stripped file" {
    printf '%s\n' 0 0xffffff >addresses
    assert_like addr2line "$C_PROGRAM" -afi
    assert_like addr2line "$C_PROGRAM" -afip
    strip -o bare "$C_PROGRAM"
    address_of serve >>addresses
    assert_like addr2line bare -af
}

@test "a complete index gives the same answers" {
    addresses_in "$CXX_PROGRAM" '.*' >addresses
    "$FASTBT" addr2line --no-cache -afi -e "$CXX_PROGRAM" <addresses >expected
    run_fastbt 0 index "$CXX_PROGRAM"
    run_fastbt 0 addr2line --verbose -afi -e "$CXX_PROGRAM" <addresses
    assert_matches "$stderr" 'index of .*: loaded'
    assert_no_diff expected - <<<"$output"
}

@test "many addresses in any order get the answers that each gets in a sorted list" {
    addresses_in "$CXX_PROGRAM" '.*' | sort -u >sorted
    # More than are looked up at once.
    awk '{ all[NR] = $0 } END { for (i = 0; i < 140000; i++) print all[i * 7919 % NR + 1] }' \
        sorted >addresses
    "$FASTBT" addr2line -afpC -e "$CXX_PROGRAM" <sorted >answers
    paste sorted answers >known
    awk -F '\t' 'NR == FNR { answer[$1] = $2; next } { print answer[$1] }' known addresses >expected
    run_fastbt 0 index "$CXX_PROGRAM"
    "$FASTBT" addr2line -afpC -e "$CXX_PROGRAM" <addresses | cmp expected -
}

@test "a damaged index gives the same answers" {
    local index size offset
    addresses_in "$CXX_PROGRAM" '.*' >addresses
    "$FASTBT" addr2line --no-cache -afiC -e "$CXX_PROGRAM" <addresses >expected
    run_fastbt 0 index --backtrace-only "$CXX_PROGRAM"
    index=$XDG_CACHE_HOME/fastbt/$(build_id "$CXX_PROGRAM").index
    size=$(stat -c %s "$index")
    cp "$index" sound
    for offset in $((size / 4)) $((size / 2)) $((size * 3 / 4)); do
        cp sound "$index"
        patch_bytes "$index" "$offset" 'damage'
        "$FASTBT" addr2line -afiC -e "$CXX_PROGRAM" <addresses | cmp expected -
    done
}

@test "through a link named addr2line, with operands and the default a.out" {
    local operands=("$(address_of serve)" "$(address_of main)")
    ln -s "$FASTBT" addr2line
    cp "$C_PROGRAM" a.out
    assert_equal "$(./addr2line -f "${operands[@]}")" "$(addr2line -f "${operands[@]}")"
}

@test "each line is answered while the input is still open" {
    local name answer server
    mkfifo questions answers
    "$FASTBT" addr2line -fp -e "$C_PROGRAM" <questions >answers 3>&- &
    server=$!
    for name in serve main; do
        address_of "$name"
        read -r -t 30 answer
        assert_matches "$answer" "^$name at .*chain.c:[0-9]+"
    done >questions <answers
    wait "$server"
}

@test "CRLF, blank lines, upper case, 0X, no prefix and no last newline" {
    local address
    address=$(addresses_in "$CXX_PROGRAM" main | grep -m 1 '[a-f]')
    printf '%s\r\n\r\n\n%s\n  %s\n%s' "$address" "${address^^}" "${address#0x}" "$address" >input
    run_fastbt 0 addr2line -af -e "$CXX_PROGRAM" <input
    assert_equal "$output" "$(addr2line -af -e "$CXX_PROGRAM" "$address"{,,,})"
}

@test "a missing file is refused" {
    assert_refused absent 'no such file' addr2line -e absent 0x1000
}

@test "folded code has one function's name and that function's line, with or without an index" {
    local compiler addresses cold
    for compiler in 'gcc -fno-ipa-icf' clang; do
        # shellcheck disable=SC2086
        $compiler -g -O2 -ffunction-sections -fuse-ld=gold -Wl,--icf=all,--build-id -o prog \
            "$PROGRAMS/folded.c"
        addresses=$(addresses_in prog '.*')
        cold=$("$FASTBT" addr2line --no-cache -afi -e prog <<<"$addresses")
        "$FASTBT" index prog
        assert_equal "$cold" "$("$FASTBT" addr2line -afi -e prog <<<"$addresses")"
    done
}

@test "a symbol of a section that is not loaded names no address" {
    printf '%s\n' '.section .note.unloaded, ""' 'sized: .zero 65536' '.size sized, 65536' \
        '.section .note.GNU-stack, ""' >unloaded.s
    gcc -o prog "$PROGRAMS/chain.c" unloaded.s
    # perf ends each question with a comma, and waits for this answer to it.
    run_fastbt 0 addr2line -e prog -i -f <<<,
    assert_equal "$output" $'??\n??:0'
}

@test "perf's comma is unknown even where address 0 has code, and so is a symbol without lines" {
    printf '%s\n' 'int first(int *p) { return *p; }' >first.c
    printf '%s\n' '.globl bare' 'bare: nop' '.size bare, 1' '.type bare, @function' >bare.s
    gcc -g -c first.c
    gcc -nostdlib -static -Wl,-Ttext=0,-e,first,-z,noexecstack -o prog first.o bare.s
    local bare zero=0x0000000000000000
    bare=$(nm prog | awk '$3 == "bare" { print $1 }')
    run_fastbt 0 addr2line -e prog -f 0
    assert_contains "$output" first
    run_fastbt 0 addr2line -e prog -aif < <(printf '%s\n' , "$bare" ,)
    assert_equal "$output" "$(printf '%s\n??\n??:0\n' $zero "0x$bare" $zero)"
}

@test "a file that is not read is refused, but a pipe's questions still get answers" {
    gcc -g -c -o module.ko "$PROGRAMS/chain.c"
    run_fastbt 1 addr2line -e module.ko -if < <(printf '%s\n' 10 ,)
    assert_equal "$output" $'??\n??:0\n??\n??:0'
    assert_contains "$stderr" 'not an executable or shared library'
    assert_refused module.ko 'not an executable' addr2line -e module.ko 10
}

@test "pprof's end mark gets one unknown place" {
    address_of serve >addresses
    echo ffffffffffffffff >>addresses
    assert_like addr2line "$C_PROGRAM" -aif
}

@test "perf script finds the lines and inlined calls through the link that it finds through llvm's" {
    local tool
    g++ -g -O2 -fno-omit-frame-pointer -x c++ -o prog - <<'END'
#include <map>
int main() { std::map<int, int> counts; for (int i = 0; i < 2000000; i++) counts[i % 999]++; }
END
    perf record --quiet --no-buildid-cache -g -e cpu-clock:u -F 999 ./prog || skip 'perf may not sample here'
    mkdir ours theirs
    ln -s "$FASTBT" ours/addr2line
    ln -s "$(command -v llvm-addr2line-19)" theirs/addr2line
    # Of a symbol's aliases, each picks its own, and perf calls a frame inlined if it is not perf's.
    for tool in ours theirs; do
        PATH=$PWD/$tool:$PATH timeout 60 perf script --inline -F ip,sym,srcline >samples
        awk '/^  [^ ]/ { print $1 }' samples >"$tool/places"
    done
    assert_contains "$(<ours/places)" stl_tree.h:
    assert_no_diff theirs/places ours/places
}
