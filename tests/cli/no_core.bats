#!/usr/bin/env bats
# gdb's commands on a program's file alone, and with no file at all.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    cp "$PROGRAMS/linespecs.cc" .
    g++ -g -o prog linespecs.cc
    export PROG=$PWD/prog
}

# assert_answers COMMAND...: gdb's output and errors.
assert_answers() {
    gdb -nx -batch "${@/#/--ex=}" "$PROG" >expected 2>expected_errors
    run_fastbt 0 -batch "${@/#/--ex=}" "$PROG"
    assert_no_diff <(printf '%s\n' "$(<expected)") - <<<"$output"
    assert_equal "errors: $stderr" "errors: $(<expected_errors)"
}

@test "types, initial values and code come from the file" {
    assert_answers 'ptype/o conn' 'print first' 'print unset' 'print *chosen' 'print hidden' \
        'print *(int *)0' 'print sizeof(net::port)' bt 'info symbol &first' 'x/3i same<int>' \
        'info variables -n ^[fhu]' 'info functions -t char send'
    assert_contains "$output" '"north"'
    run_fastbt 1 -batch -ex 'print own' "$PROG"
    assert_contains "$stderr" 'without registers'
}

@test "a linespec names any file, function, overload or label" {
    assert_answers list list 'list -' 'set listsize 2' 'list send' 'list port::send(int)' \
        'list send(const char *) const' 'list -qualified send' 'list net::port::operator()' \
        'list same' 'list same<char>' 'list main:done' 'list hidden' "list 'linespecs.cc':3,+2" \
        'list -source linespecs.cc -line 20' 'list 1,send' 'list absent.cc:1' 'list main:absent' \
        'search calls' 'reverse-search port' 'info line linespecs.cc:21' 'x/i' 'info line 24' \
        'info line 999' 'info scope 21' 'info scope send(int)' 'info sources'
    assert_contains "$output" 'symbol: "net::port::send(char const*) const"'
}

@test "a pointer that is left for the loader has its initial value" {
    g++ -g -pie -fPIE -fuse-ld=lld -o prog "$PROGRAMS/linespecs.cc"
    run_fastbt 0 -batch -ex 'file prog' -ex 'printf "%s %d", chosen->peer, chosen == &first'
    assert_equal "$output" 'north 1'
}

@test "an expression needs no program" {
    run_fastbt 1 -batch -ex 'print 1 + 2' -ex 'list main'
    assert_equal "$output" "\$1 = 3"
    assert_contains "$stderr" 'No symbol table is loaded.'
}

@test "an object file is read as if it were linked at 0" {
    cat >unit.c <<'EOF'
struct pair { char a; long b; } Both = {1, 2};
int *const where = (int *)&Both.b, shared;
extern int unbounded[];
int first(int n) { return n + unbounded[0]; }
EOF
    gcc -g -fcommon -fno-pic -c unit.c
    PROG=unit.o assert_answers 'print Both' 'print &Both' 'print first' 'info line first' \
        'info types .' 'printf "%+p", 0' 'printf "%0s", 0' 'printf "%#u", 0' 'printf "%010d\n", 1'
    run_fastbt 1 -batch -ex 'print *where' -ex 'set case-sensitive off' -ex 'print BOTH.b' \
        -ex 'print shared' -ex 'print sizeof unbounded' unit.o
    assert_equal "$output" $'$1 = 2\n$2 = 2\n$3 = <optimized out>'
}

@test "without a frame, names are those of the listed file" {
    echo 'typedef int T; static T own = 1; int main(void) { return own; }' >one.c
    echo 'typedef char T; static T own = 2; int other(void) { return own; }' >two.c
    gcc -g -o prog one.c two.c
    PROG=prog assert_answers 'list other' 'ptype T' 'print own' 'list main' 'ptype T' 'print own'
    assert_contains "$output" 'type = char'
}

@test "a location may call another, or take a variable's value" {
    gcc -c "$PROGRAMS/called_locations.s"
    run_fastbt 0 -batch -ex 'print second' -ex 'print halved' -ex 'print endless' called_locations.o
    assert_equal "$output" $'$1 = 22\n$2 = -16\n$3 = <optimized out>'
}

@test "char and long double are the processor's own" {
    local case
    echo 'char c; long double d; int main(void) { return 0; }' >types.c
    for case in 'gcc -56 16' 'aarch64-linux-gnu-gcc 200 16' 'arm-linux-gnueabihf-gcc 200 8'; do
        "${case%% *}" -g -o prog types.c
        run_fastbt 0 -batch -ex 'printf "%d %d", (char) 200, sizeof(long double)' prog
        assert_equal "$output" "${case#* }"
    done
}
