#!/usr/bin/env bats
# The place beneath helpers, users' rules, and which crashes are one bug.

load helpers

BUGS=(on_login compact load save recover rotate settle_first settle_second decide recurse
    migrate replicate route)

setup_file() {
    local bug
    cd "$BATS_FILE_TMPDIR"
    mkdir first second
    build g++ places.cc -O2
    ulimit -s 256
    for bug in "${BUGS[@]}"; do
        crash ./prog "$bug"
        mv core "first/$bug"
        crash ./prog "$bug" again
        mv core "second/$bug"
    done
    for bug in audit abort_batch weigh weigh_quietly; do
        crash ./prog "$bug"
        mv core "$bug"
    done
    strip -g prog -o symbols
    strip prog -o nameless
    export MADE=$PWD
}

# place_of ARGUMENT...
place_of() {
    "$FASTBT" --cache-dir "$MADE/cache" --json --thread 1 "$@" | jq -r .cause.place.function
}

# Triage would symbolize a report whose program it finds.
as_from_elsewhere() {
    sed "s|$MADE/prog|/elsewhere/prog|g"
}

# reports_of FOLDER EXECUTABLE
reports_of() {
    local bug
    for bug in "${BUGS[@]}"; do
        "$FASTBT" --cache-dir "$MADE/cache-$2" --json --no-args "$MADE/$1/$bug" "$MADE/$2" |
            as_from_elsewhere
    done
}

# assert_rows COUNT PATH...: each bug has one row, of COUNT crashes, with a line in its place.
assert_rows() {
    run_fastbt 0 triage --json "${@:2}"
    assert_json '.groups | map(.count) | [length, unique]' "[${#BUGS[@]},[$1]]"
    assert_json '.groups | all(.place | test("places.cc:[0-9]+$"))' true
}

@test "the place is the code that asked a helper to fail, but not the caller of code that decides" {
    local bug
    for bug in load recover decide; do
        assert_equal "$(place_of "$MADE/first/$bug")" "$bug"
    done
    assert_equal "$(place_of "$MADE/first/settle_second")" settle
    assert_equal "$(place_of "$MADE/first/recurse")" descend
    build clang++ places.cc -O0
    for bug in load recover decide; do
        crash ./prog "$bug"
        assert_equal "$(place_of core)" "$bug"
    done
}

@test "the cause quotes the constant that the helper was given" {
    run_fastbt 0 "$MADE/first/settle_second"
    assert_contains "$output" 'Cause: abort() was called: balance == 0 && level < 3 (SIGABRT'
    run_fastbt 0 "$MADE/first/settle_first" "$MADE/nameless"
    assert_contains "$output" 'Cause: abort() was called: balance >= 0 (SIGABRT'
    run_fastbt 0 "$MADE/first/decide"
    assert_contains "$output" 'Cause: abort() was called (SIGABRT'
}

@test "a helper that never returns is passed over with all that it calls, also without DWARF" {
    local program
    for program in prog symbols; do
        assert_matches "$(place_of "$MADE/first/migrate" "$MADE/$program")" '^migrate'
        assert_matches "$(place_of "$MADE/first/replicate" "$MADE/$program")" '^replicate'
        assert_matches "$(place_of "$MADE/abort_batch" "$MADE/$program")" '^abort_batch'
    done
}

@test "in stripped code, a helper was given a sentence, and a library's other failures are its caller's" {
    cat >library.c <<'END'
#include <stdlib.h>
volatile int level = 1;
void misuse(void) { abort(); }
static void finish(void) { if (level) abort(); }
static void halt(const char *why) { for (;;) finish(); }
void encode(int n) { n > 1 ? halt("no room left") : misuse(); }
END
    echo 'void encode(int); int main(int n, char **words) { encode(n); }' >main.c
    gcc -s -shared -fPIC -fno-plt library.c -o libcode.so -Wl,-soname,libcode.so
    gcc main.c -o prog -L. -lcode -Wl,-rpath,"$PWD"
    crash ./prog
    run_fastbt 0 --json core
    assert_json '.cause | [.place.function, .certainty]' '["misuse","likely"]'
    echo 'dependency library libcode.so' >rules
    run_fastbt 0 --json --rules rules core
    assert_json '.cause | [.failed_in.function, .place.function, .certainty]' '["misuse","main","proved"]'
    crash ./prog 2
    assert_equal "$(place_of core)" encode
}

@test "a place is proved by its instruction, a record or a rule, and is otherwise marked as likely" {
    local sure='.cause | "\(.place.function) \(.certainty) \(.reasons | join(","))"'
    run_fastbt 0 --json "$MADE/first/compact"
    assert_json "$sure" 'Counted::retain proved instruction'
    run_fastbt 0 --json "$MADE/first/settle_first"
    assert_json "$sure" 'settle proved check-record'
    run_fastbt 0 --json "$MADE/first/recover"
    assert_json "$sure" 'recover likely passed-helper'
    run_fastbt 0 --json "$MADE/audit"
    assert_json "$sure" 'escalate likely may-be-helper'
    echo 'reporter function escalate' >rules
    run_fastbt 0 --json --rules rules "$MADE/audit"
    assert_json "$sure" 'audit proved rule'

    run_fastbt 0 "$MADE/first/compact"
    refute_contains "$output" 'likely'
    run_fastbt 0 --verbose "$MADE/first/recover"
    assert_matches "$output" '^Place: recover .*\) \[likely\]$'
    assert_contains "$stderr" 'the place is only likely: the function that it called was taken for a helper'
    assert_matches "$stderr" '^fastbt: passed over frame [0-9]+, taken for a helper, as it was given a message$'
}

@test "helpers that fault on purpose, or only check, are passed over; a doubtful one splits its callers" {
    local bug signatures=()
    cat >main.c <<'END'
#include <stdlib.h>
#define KEEP __attribute__((noipa))
const char *volatile reason;
int *volatile counts;
KEEP _Noreturn void stop(const char *why) { reason = why; *(volatile int *)0 = 1; abort(); }
KEEP _Noreturn void serve(const char *name) { reason = name; *counts = 1; while (rand()) rand(); exit(0); }
KEEP void must(int holds) { if (!holds) abort(); }
KEEP void within(int size) { if (size > 1) abort(); }
KEEP void open_window(void) { stop("no display was found"); }
KEEP void start(void) { serve("the main loop"); }
KEEP void parse(void) { must(0); }
KEEP void pack(void) { within(2); }
KEEP void unpack(void) { within(3); }
KEEP void emit(const char *text) { reason = text; if (text) abort(); }
KEEP void note(const char *format) { emit(format + (reason != 0)); }
KEEP void configure(void) { note("cannot read %s"); }
KEEP void xfree(void *block) { free(block); }
KEEP void close_twice(void) { void *block = malloc(8); xfree(block); xfree(block); }
void (*const bugs[])(void) = {open_window, start, parse, pack, unpack, close_twice, configure};
int main(int count, char **words) { bugs[atoi(words[1])](); }
END
    gcc -g main.c -o prog
    crash ./prog 0
    run_fastbt 0 core
    assert_contains "$output" 'at offset 0x0, on purpose: no display was found (SIGSEGV'
    assert_contains "$output" 'Place: open_window at'
    crash ./prog 1
    assert_equal "$(place_of core)" serve
    crash ./prog 2
    assert_equal "$(place_of core)" parse
    crash ./prog 5
    assert_equal "$(place_of core)" close_twice
    crash ./prog 6
    echo 'reporter function emit' >rules
    assert_equal "$(place_of --rules rules core)" configure
    for bug in 3 4; do
        crash ./prog $bug
        run_fastbt 0 --json core
        assert_json '.cause | [.place.function, .certainty]' '["within","likely"]'
        signatures+=("$(json .signature)")
    done
    assert_equal "$(printf '%s\n' "${signatures[@]}" | sort -u | wc -l)" 2
}

@test "a failure inside a dependency has two places, which both sign it and are both stored" {
    local bug
    mkdir third_party
    cat >third_party/list.c <<'END'
int list_first(int *list) { return list[0]; }
int list_second(int *list) { return list[1]; }
int list_depth(int *list) { return list_depth(list) + 1; }
END
    cat >main.c <<'END'
int list_first(int *), list_second(int *), list_depth(int *);
int head(int count) { return count == 1 ? list_first(0) : list_second(0); }
int peek(void) { return list_first(0); }
int measure(void) { return list_depth(0); }
int main(int count, char **words) { return count < 3 ? head(count) : count == 3 ? peek() : measure(); }
END
    gcc -g -w main.c third_party/list.c -o prog
    for bug in '' 'a' 'a b'; do
        # shellcheck disable=SC2086
        crash ./prog $bug
        "$FASTBT" --json core >>reports
    done
    run_fastbt 0 core
    assert_contains "$output" $'Failed in: list_first at third_party/list.c:1 (frame 0)\nPlace: peek at main.c:3 (thread 1, frame 1)\n'
    run_fastbt 0 symbolize reports
    assert_contains "$output" $'Failed in: list_second at third_party/list.c:2 (frame 0)\nPlace: head at main.c:2 (thread 1, frame 1)\n'
    run_fastbt 0 triage --json reports
    assert_json '.groups | map("\(.place) \(.failed_in[:11]) \(.certainty)") | sort' \
        '["head at main.c:2 list_first  proved","head at main.c:2 list_second proved","peek at main.c:3 list_first  proved"]'

    crash prlimit --stack=262144 ./prog a b c
    run_fastbt 0 --json core
    assert_json '.cause | [.failed_in.function, .place.function, .place.level > 400]' '["list_depth","measure",true]'
}

@test "a library's function with a reserved name is no runtime's in a stored report either" {
    echo 'int __pool_size(int *pool) { return *pool; }' >library.c
    echo 'int __pool_size(int *); int main(void) { return __pool_size(0); }' >main.c
    gcc -shared -fPIC library.c -o libpool.so -Wl,-soname,libpool.so
    gcc -g main.c -o prog -L. -lpool -Wl,-rpath,"$PWD"
    echo 'dependency library libpool.so' >rules
    crash ./prog
    "$FASTBT" --json --rules rules core >whole
    jq -c '.signature_provisional = true' whole >marked
    run_fastbt 0 symbolize --json --rules rules marked
    assert_json '[.cause.failed_in.function, .signature]' "[\"__pool_size\",$(jq .signature whole)]"
}

@test "a function that left no frame is said to be lost, and stays so in a stored report" {
    cat >main.c <<'END'
#include <stdlib.h>
char *volatile block;
__attribute__((noipa)) void finish(void) { free(block); }
void (*volatile task)(void) = finish;
int main(int count, char **words) {
    free(block = malloc(8));
    count == 1 ? task() : count == 2 ? finish() : free(block);
    return 0;
}
END
    gcc -g -O2 main.c -o prog
    local unknown='[.cause.unknown, .cause.certainty, .signature_provisional]'
    crash ./prog
    run_fastbt 0 --json core
    assert_json "$unknown" '["tail-call","likely",true]'
    echo "$output" >report
    run_fastbt 3 symbolize report
    assert_contains "$output" 'Unknown: which function failed; it seems to have ended in a tail call'
    "$FASTBT" slim core -o slim
    cp prog whole
    split_debug prog "$(debug_path debug prog)"
    rm prog
    run_fastbt 0 --json --debug-dir debug slim
    assert_json "$unknown" '["tail-call","likely",true]'
    mv whole prog
    crash ./prog direct
    strip -g prog -o symbols
    run_fastbt 0 --json core symbols
    assert_json "$unknown" '["tail-call","likely",true]'
    crash ./prog by itself
    run_fastbt 0 --json core
    assert_json "$unknown" '[null,"proved",false]'
}

@test "a healthy process has no signature, and its reports still open" {
    sleep 60 3>&- &
    local live=$!
    "$FASTBT" --json -p $live >report || (($? == 3))
    kill $live
    assert_equal "$(jq -c '[.signature, .signature_provisional]' report)" '[null,false]'
    run_fastbt 0 symbolize report
    assert_contains "$output" 'Cause: none known'
    refute_contains "$output" Signature
    run_fastbt 0 triage --json report report "$MADE/audit"
    assert_json '.groups | map([.count, .signature == null])' '[[2,true],[1,false]]'
}

@test "a signal that a handler passed on was not asked for by the code that it interrupted" {
    cat >main.c <<'END'
#include <signal.h>
#include <unistd.h>
static void pass_on(int number) { signal(number, SIG_DFL); raise(number); }
static void await_failure(const char *why) {
    if (fork())
        for (;;) pause();
    usleep(50000), kill(getppid(), SIGSEGV), _exit(0);
}
int main(void) { sysv_signal(SIGSEGV, pass_on); await_failure("no work is left"); }
END
    gcc -g -D_GNU_SOURCE main.c -o prog
    crash ./prog
    run_fastbt 0 core
    assert_contains "$output" 'Cause: signal: Segmentation fault (SIGSEGV; a signal handler'
    assert_contains "$output" 'Place: await_failure at'
}

@test "a recursion is provisional if one of its functions has no name" {
    echo 'void go(void); static void hop(void) { go(); } void go(void) { hop(); }' >main.c
    echo 'int main(void) { go(); }' >>main.c
    gcc -s -rdynamic main.c -o prog
    crash prlimit --stack=262144 ./prog
    run_fastbt 0 --json --thread 1 core
    assert_json '[.cause.kind, .signature_provisional]' '["stack-overflow",true]'
}

@test "the cause quotes what was written just before the end, but not on another path to it" {
    run_fastbt 0 "$MADE/weigh" "$MADE/nameless"
    assert_contains "$output" 'Cause: abort() was called after the message: %d is too heavy (SIG'
    run_fastbt 0 "$MADE/weigh_quietly"
    assert_contains "$output" 'Cause: abort() was called (SIG'
    run_fastbt 0 "$MADE/first/route"
    assert_contains "$output" 'Cause: assertion failed: bug condition "level" matched at src/route.c:7 ('
}

@test "two bugs through one helper are two rows, and one bug from two callers is one" {
    assert_rows 2 "$MADE/first" "$MADE/second"
}

@test "a bug is one row whether a host had debug information, symbols or neither" {
    reports_of first prog >lines
    reports_of second symbols >with-symbols
    reports_of second nameless >without
    assert_rows 2 with-symbols lines
    assert_rows 2 lines without
    assert_rows 3 without with-symbols lines
}

@test "a signature made without names is marked as provisional" {
    run_fastbt 0 "$MADE/first/compact" "$MADE/nameless"
    assert_matches "${lines[-1]}" '^Signature: [0-9a-f]{16} \(provisional\)$'
    run_fastbt 0 --json "$MADE/first/compact" "$MADE/symbols"
    assert_json .signature_provisional false
    run_fastbt 0 --json "$MADE/first/compact" "$MADE/nameless"
    assert_json .signature_provisional true
    as_from_elsewhere <<<"$output" >report
    run_fastbt 0 triage report
    assert_contains "${lines[1]}" 'prog (provisional)  '
}

@test "a runtime is known by its soname, and code without DWARF in a static program is not one" {
    echo 'void fetch(void) { *(volatile int *)0 = 1; }' >library.c
    echo 'void fetch(void); int main(void) { fetch(); return 0; }' >main.c
    gcc -g -shared -fPIC library.c -o libc-client.so
    gcc -g main.c -o ld-server -L. -l:libc-client.so -Wl,-rpath,"$PWD"
    crash ./ld-server
    assert_equal "$(place_of core)" fetch
    gcc -c library.c
    gcc -g -static main.c library.o -o prog
    crash ./prog
    assert_equal "$(place_of core)" fetch
}

@test "a user's rules, from an option or the default file, in any line ending and case" {
    assert_equal "$(place_of "$MADE/audit")" escalate
    printf '\xef\xbb\xbf# Ours\r\n\r\n  Reporter\tFUNCTION  esc*te  # why\r\n' >'règles à nous'
    assert_equal "$(place_of --rules 'règles à nous' "$MADE/audit")" audit
    run_fastbt 0 triage --json --rules 'règles à nous' "$MADE/audit"
    assert_matches "$(json '.groups[0].place')" '^audit at '
    mkdir -p "$XDG_CONFIG_HOME/fastbt"
    printf '%s\n' 'assertion function escalate' 'own function give_out' >"$XDG_CONFIG_HOME/fastbt/rules"
    assert_equal "$(place_of "$MADE/audit")" audit
    assert_equal "$(place_of "$MADE/first/load")" give_out
}

@test "a bad rule gets its line's number and the reason" {
    printf '%s\n' 'reporter function fine' 'skip function x' '' 'runtime file x' 'own source' >rules
    run_fastbt 2 --rules rules "$MADE/audit"
    assert_contains "$stderr" "rules:2: 'skip' is not runtime, "
    assert_contains "$stderr" "rules:4: 'file' is not function, library or source"
    assert_contains "$stderr" 'rules:5: the pattern is missing'
    run_fastbt 2 --rules absent "$MADE/audit"
    assert_contains "$stderr" 'absent: No such file'
    run_fastbt 2 --rules /dev/zero "$MADE/audit"
    assert_contains "$stderr" '/dev/zero: it has over 16 MB'
    install -D rules "$XDG_CONFIG_HOME/fastbt/rules"
    run_fastbt 0 "$MADE/audit"
    assert_matches "$stderr" "warning: .*/fastbt/rules:2: 'skip'"
    assert_contains "$output" 'Place: escalate'
}

@test "Rust without DWARF: #[track_caller] names its caller, and a call through the GOT is no tail call" {
    cat >prog.rs <<'END'
#[track_caller] fn positive(n: usize) { if n < 9 { panic!("too small") } }
fn load(n: usize) { positive(n) }
fn main() {
    let n = std::env::args().count();
    if n == 1 { load(n) } else { unsafe { std::ffi::CStr::from_ptr(n as *const _) }; }
}
END
    rustc -C panic=abort prog.rs
    crash ./prog
    run_fastbt 0 --json core
    local place='[.cause.place.function, .cause.place.line, .cause.certainty, .signature]' first
    first=$(json "$place")
    assert_contains "$first" '["prog::load",2,"likely",'
    echo "${output//$PWD/\/elsewhere}" >report
    "$FASTBT" symbolize --json report >again || (($? == 3))
    assert_equal "$(jq -c "$place" again)" "$first"
    crash ./prog null
    run_fastbt 0 --json core
    assert_json '.cause | [.place.function, .unknown]' '["prog::main",null]'
}

@test "a function that only throws is one bug for all its callers, unless it is named for that" {
    local bug
    cat >main.cc <<'END'
#include <cstdlib>
void load(int id) { throw id; }
void throw_id(int id) { throw id; }
void first(int n) { n ? throw_id(n) : load(n); }
void second(int n) { n ? throw_id(n) : load(n); }
int main(int, char **words) { int n = atoi(words[1]); (n & 2 ? first : second)(n & 1); }
END
    g++ -g main.cc -o prog
    for bug in 0 1 2 3; do
        crash ./prog $bug
        "$FASTBT" --json core >>reports
    done
    run_fastbt 0 triage --json reports
    assert_json '.groups | map([.count, (.place | split(" ")[0])])' '[[2,"load"],[1,"throw_id"],[1,"throw_id"]]'
}

@test "a dependency's format is not quoted as if it were the message" {
    mkdir vendor
    echo '_Noreturn void die(const char *format, ...) { __builtin_abort(); }
void call(void) { die("attempt to %s a value", "call"); }' >vendor/vm.c
    echo 'void call(void); int main(void) { call(); }' >main.c
    gcc -g main.c vendor/vm.c -o prog
    crash ./prog
    run_fastbt 0 core
    assert_contains "$output" 'abort() was called with a message of the form: attempt to %s a value ('
}

@test "a call that two inlined functions share proves no place" {
    cat >shared.c <<'END'
#include <stdlib.h>
static void first(int n) { if (n == 1) abort(); }
static void second(int n) { if (n == 7) abort(); }
int main(int count, char **words) {
    first(count);
    second(atoi(words[0]));
}
END
    clang -g -O2 shared.c -o shared
    crash ./shared
    run_fastbt 0 --json core shared
    assert_json '.cause | [.place.function, .certainty]' '["main","likely"]'
}
