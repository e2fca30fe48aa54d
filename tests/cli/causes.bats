#!/usr/bin/env bats
# The summary: each cause on a real crash, beside a near miss that must not be given it.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    build gcc causes.c -O1 -fstack-protector-strong
    mv prog causes
    build gcc hangs.c -O1
    mv prog hangs
    export CAUSES=$PWD/causes HANGS=$PWD/hangs
}

# assert_summary KIND FUNCTION TEXT: of ./core. TEXT is a regular expression.
assert_summary() {
    run_fastbt "${STATUS:-0}" --cache-dir "$BATS_FILE_TMPDIR/cache" --json --thread 1 core
    output=$(json '"\(.cause.kind) \(.cause.place.function)\n\(.cause.text)"')
    assert_equal "${output%%$'\n'*}" "$1 $2"
    assert_matches "${output#*$'\n'}" "$3"
}

# assert_bug BUG KIND TEXT [HOW]: for a bug of causes.c, which lies in the function of its name.
assert_bug() {
    crash "$CAUSES" "$1" "${4-}"
    assert_summary "$2" "$1" "$3"
}

@test "the report ends with the cause, the place, its source and the signature" {
    local line
    line=$(grep -n 'return nobody->quota' "$PROGRAMS/causes.c" | cut -d: -f1)
    crash "$CAUSES" null
    run_fastbt 0 core
    assert_equal "${lines[-8]}" \
        'Cause: null pointer dereference, at offset 0x18 (SIGSEGV, SEGV_MAPERR, address 0x18)'
    assert_equal "${lines[-7]}" "Place: null at $PROGRAMS/causes.c:$line (thread 1, frame 0)"
    assert_matches "${lines[-4]}" "^> +$line \| +return nobody->quota;$"
    assert_matches "${lines[-1]}" '^Signature: [0-9a-f]{16}$'
    run_fastbt 0 -batch -ex 'thread apply all bt' "$CAUSES" core
    refute_contains "$output" Cause:
}

@test "without the source file, the place stands alone" {
    cp "$PROGRAMS/causes.c" .
    gcc -g -o prog causes.c
    rm causes.c
    crash ./prog null
    run_fastbt 0 core
    assert_matches "${lines[-3]}" '^Place: null at causes.c:[0-9]+ '
    assert_equal "${lines[-2]}" 'Why: nobody is null'
}

@test "a source file that is newer than the program gets gdb's warning, and no line in the summary" {
    local warning='warning: Source file is more recent than executable.'
    cp "$PROGRAMS/causes.c" .
    gcc -g -o prog causes.c
    crash ./prog null
    run_fastbt 0 -batch -ex list prog core
    refute_contains "$stderr" "$warning"
    touch -d '-1 day' prog
    run_fastbt 0 core
    assert_equal "${lines[-3]}" "$warning"
    assert_matches "${lines[-4]}" '^Place: null '
    run_fastbt 0 -batch -ex list -ex frame prog core
    assert_equal "$stderr" "$warning"
    assert_equal "$(gdb -nx -batch -ex list -ex frame prog core 2>&1 | grep 'more recent')" "$warning"
    assert_contains "$output" 'nobody->quota'
}

@test "a null pointer, but not a wild one, nor a SIGSEGV without an address" {
    assert_bug null null-pointer 'at offset 0x18 '
    assert_bug wild bad-address '^access to unmapped memory .*address 0x12340018\)$'
    assert_bug not_canonical bad-address '^general protection fault.*\(SIGSEGV, SI_KERNEL\)$'
    assert_bug raise_segv signal '\(SIGSEGV, raised by the process itself\)$'
}

@test "a stack overflow, but not a fault deep in a recursion" {
    crash "$CAUSES" recurse
    run_fastbt 0 --brief core
    assert_contains "$output" 'Cause: stack overflow, by recursion in ping, pong (SIGSEGV'
    assert_bug big_frame stack-overflow '^stack overflow, by one huge frame, of at least [0-9]+ KB \('
    crash "$CAUSES" deep_null
    assert_summary null-pointer null 0x18
}

@test "a huge frame above or below a recursion is to blame, but not one that a runaway one meets" {
    cat >frames.c <<'END'
#define KEEP __attribute__((noipa)) int
#define TAKE(size) volatile char bytes[size]; bytes[0] = 0
KEEP decode(int size) { TAKE(size); return bytes[0]; }
KEEP walk(int depth, int size) { TAKE(1000); return decode(depth ? 1 : size) + (depth ? walk(depth - 1, size) : 0) + bytes[0]; }
KEEP load(void) { TAKE(900 << 10); return walk(200, 1) + bytes[0]; }
int main(int count, char **words) { return count == 1 ? walk(5, 16 << 20) : count == 2 ? load() : walk(900, 300 << 10); }
END
    local flags
    for flags in -O0 '-O2 -fstack-clash-protection'; do
        # shellcheck disable=SC2086
        gcc -g $flags -o prog frames.c
        crash prlimit --stack=1048576 ./prog
        assert_summary stack-overflow decode '^stack overflow, by one huge frame'
        crash prlimit --stack=1048576 ./prog 2 3
        assert_summary stack-overflow walk '^stack overflow, by recursion in walk '
        crash prlimit --stack=1048576 ./prog 2
        assert_summary stack-overflow load 'one huge frame, of at least 900 KB'
    done
    local whole
    whole=$("$FASTBT" --json core | jq -c '[.signature, .cause.text, .cause.place.function]')
    split_debug prog "$(debug_path debug prog)"
    "$FASTBT" --json core >report.json
    run_fastbt 0 symbolize --json --debug-dir debug report.json
    assert_json '[.signature, .cause.text, .cause.place.function]' "$whole"
}

@test "a jump to a bad address" {
    assert_bug call_null bad-jump 'bad address, 0x0:'
    assert_bug call_data bad-jump 'where there is no code .*SEGV_ACCERR'
    assert_bug call_not_canonical bad-jump 'bad address, 0x8000000000000000,'
}

@test "a write to read-only memory, but not a read of a guard page" {
    assert_bug write_constant read-only "^write to read-only memory <table\+4> of $CAUSES "
    assert_bug read_protected bad-address '^access to protected memory'
}

@test "a division by zero, but not the overflow that raises the same fault" {
    assert_bug divide division-by-zero '\(SIGFPE, FPE_INTDIV, '
    assert_bug divide_smallest division-overflow 'does not fit'
    # Unoptimised, clang divides by an operand in memory, on a page that the kernel does not dump.
    build clang causes.c -O0 -Dvolatile=
    crash ./prog divide
    assert_summary division-by-zero divide zero
    crash ./prog divide_smallest
    assert_summary division-overflow divide_smallest fit
}

@test "a mapped file cut short, but not a SIGBUS that was raised" {
    assert_bug read_cut_file file-cut-short "$PWD/data has no page at offset 4096 "
    assert_bug raise_bus signal '^signal: Bus error'
}

@test "glibc's abort messages, but not one that the program survived" {
    assert_bug check_balance assertion "check_balance: Assertion .balance >= 0' failed"
    assert_bug free_twice heap-corruption 'free\(\): double free detected'
    assert_bug overrun buffer-overflow '\*\*\* buffer overflow detected'
    assert_bug smash stack-smashing '\*\*\* stack smashing detected'
    cp "$CAUSES" prog
    assert_like_gdb
    assert_bug give_up abort '^abort\(\) was called'
    assert_bug abort_after_survived_assertion abort '^abort\(\) was called'
    assert_bug trap trap '^trap instruction'
}

@test "who sent the signal" {
    crash "$CAUSES" killed
    assert_summary signal killed "\(SIGABRT, sent by pid $(grep -Ex '[0-9]+' crash.log), uid $UID\)"
}

@test "beneath a crash handler of any style, the original fault" {
    local style
    for style in abort abort-info raise raise-info raise-nodefer raise-stack; do
        assert_bug null null-pointer 'address 0x18; a signal handler ended' "handler-$style"
    done
    assert_bug divide division-by-zero 'process with SIGABRT' handler-abort
    assert_bug read_cut_file file-cut-short SIGBUS handler-abort
    assert_bug write_constant read-only SEGV_ACCERR handler-abort
    assert_bug big_frame stack-overflow handler handler-abort-stack
    assert_bug check_balance assertion 'balance >= 0' handler-raise-nodefer
}

@test "a bug in the handler of another signal is not blamed on an older fault" {
    crash "$CAUSES" alarm_after_survived_fault
    assert_summary assertion on_alarm 'SIGALRM. failed. \(SIGABRT, raised by the process itself\)$'
}

@test "a deadlock, but not a slow holder, a timed wait, a condition, or another thread's fault" {
    local mode
    for mode in deadlock robust; do
        crash "$HANGS" "$mode"
        run_fastbt 0 core
        assert_matches "$output" '^Cause: deadlock: .*in audit holds ledger and waits for accounts'
        assert_matches "$output" '^Cause: .* in transfer holds accounts and waits for ledger'
    done
    crash "$HANGS" self
    assert_summary deadlock transfer 'holds accounts and waits for accounts'
    for mode in slow timed pool; do
        crash "$HANGS" "$mode"
        assert_summary abort main '^abort'
    done
    crash "$HANGS" fault
    assert_summary null-pointer main 0x0
}

# assert_thrown HOW TEXT: the cause that throws.cc gives.
assert_thrown() {
    crash ./prog "$1"
    assert_summary exception load_tenant "^uncaught exception $2 \(SIGABRT"
}

@test "an uncaught exception's type and what(), but no text that what() would not give" {
    local flags
    for flags in -O0 '-O2 -static-libstdc++'; do
        # shellcheck disable=SC2086
        build g++ throws.cc $flags
        assert_thrown plain 'std::runtime_error: tenant 4711 has no quota'
        assert_thrown member 'billing::Member: a message that is too long for the string itself'
        assert_thrown literal "billing::Literal: the override's text"
        assert_thrown computed 'billing::Computed'
    done
    assert_thrown mixed 'billing::Mixed: second base \\033\[31m'
    assert_thrown int 'int: -42'
    assert_thrown text 'char const\*: plain text'
    assert_thrown at 'std::out_of_range: vector::_M_range_check: .*'
    assert_thrown handler 'std::runtime_error: tenant 4711 has no quota'
    crash ./prog future
    assert_summary exception main 'runtime_error: tenant 4711'
    crash ./prog caught
    assert_summary abort main '^abort'
    crash ./prog terminate
    assert_summary terminate main '^std::terminate was called \('
}

# assert_ending HOW KIND FUNCTION TEXT: the cause that terminations.cc gives.
assert_ending() {
    echo "$1"
    crash ./prog "$1"
    assert_summary "${@:2}"
}

# assert_provisional true|false: of ./core.
assert_provisional() {
    run_fastbt 0 --cache-dir "$BATS_FILE_TMPDIR/cache" --json --thread 1 core
    assert_json .signature_provisional "$1"
}

@test "a noexcept function is named, and its exception is not called uncaught" {
    local compiler stopped='^exception std::runtime_error reached noexcept function'
    for compiler in 'g++ -O0' 'g++ -O2'; do
        # shellcheck disable=SC2086
        compile_once prog $compiler -g -pthread "$PROGRAMS/terminations.cc"
        assert_ending noexcept exception write_block "$stopped flush_all: disk full \("
        assert_provisional false
        assert_ending cleanup exception flush_all "$stopped flush_all: disk full \("
        assert_provisional true
        assert_ending unwinding exception write_block "$stopped Journal::~Journal: disk full; another exception was unwinding"
    done
    assert_ending unmatched terminate flush_or_retry 'may have reached a noexcept function \('
    assert_ending cancelled terminate write_block 'pthread_exit reached noexcept function flush_all \('
    for compiler in 'clang++-19 -O0' 'clang++-19 -O2 -stdlib=libc++'; do
        # shellcheck disable=SC2086
        compile_once prog $compiler -g -pthread "$PROGRAMS/terminations.cc"
        assert_ending noexcept exception flush_all "$stopped flush_all: disk full \("
        assert_provisional true
        assert_ending unwinding exception Journal::~Journal "$stopped Journal::~Journal: disk full; another"
    done
}

@test "a rethrown or nested exception, and a thread that was never joined" {
    local compiler how inner='std::runtime_error: disk full \('
    for compiler in 'g++ -O2' 'clang++-19 -O2 -stdlib=libc++'; do
        # shellcheck disable=SC2086
        compile_once prog $compiler -g -pthread "$PROGRAMS/terminations.cc"
        for how in rethrown pointer; do
            assert_ending $how exception save "^uncaught exception $inner"
            assert_provisional true
        done
        assert_ending nested exception save "<std::logic_error>: not saved; nested in it is $inner"
        assert_ending handling exception save ": not saved; thrown while handling $inner"
        assert_provisional false
        assert_ending joinable terminate start_worker '^a std::thread was destroyed before it was joined or detached \('
        assert_provisional false
        assert_ending bare terminate main 'no exception to rethrow \('
    done
    compile_once prog g++ -O2 -g -pthread "$PROGRAMS/terminations.cc"
    assert_ending either terminate start_either '^a std::thread was destroyed'
    assert_provisional true
}

@test "a failure during exit, in a static destructor, or while another thread exits" {
    compile_once prog g++ -O2 -g -pthread "$PROGRAMS/terminations.cc"
    assert_ending atexit null-pointer poll_queue '0x0; during exit \('
    assert_ending background terminate null 'detached; in a static destructor, during exit \('
    assert_provisional true
    assert_ending exiting null-pointer poll_queue '0x0; while thread 2 was in exit \('
    compile_once prog g++ -O0 -g -pthread "$PROGRAMS/terminations.cc"
    assert_ending static null-pointer poll_queue '0x0; in a static destructor, during exit \('
}

@test "a lambda is named and signed with its function, not with the one that runs it" {
    local level signatures=()
    for level in -O0 -O2; do
        compile_once prog g++ $level -g -pthread "$PROGRAMS/terminations.cc"
        assert_ending reader null-pointer 'make_reader::{lambda}::operator()' '0x0 \('
        signatures+=("$("$FASTBT" core | tail -n 1)")
        assert_ending writer null-pointer 'make_writer::{lambda}::operator()' '0x0 \('
        signatures+=("$("$FASTBT" core | tail -n 1)")
    done
    assert_equal "$(printf '%s\n' "${signatures[@]}" | sort -u | wc -l)" 2
}

@test "a Rust panic's Location gives the line, without debug information too, with each rustc" {
    local compiler compilers flags line
    line=$(grep -n 'shards\[how' "$PROGRAMS/panics.rs" | cut -d: -f1)
    compilers=$(realpath -s "$(command -v rustc)" /usr/bin/rustc | uniq)
    for compiler in ${compilers:?}; do
        for flags in -O -g; do
            "$compiler" $flags -C panic=abort -o prog "$PROGRAMS/panics.rs"
            crash ./prog index
            assert_matches "$("$FASTBT" core)" "^Place: panics::find_shard at .*panics.rs:$line "
        done
        strip prog -o stripped
        assert_matches "$("$FASTBT" core stripped)" "^Place: .* at .*panics.rs:$line "
        crash ./prog resumed
        assert_summary panic panics::find_shard '^Rust panic, resumed'
        assert_provisional true
    done
}

@test "an assertion's own record gives the line where there is no debug information" {
    local line
    line=$(grep -n 'assert(balance' "$PROGRAMS/causes.c" | cut -d: -f1)
    strip -g "$CAUSES" -o prog
    crash ./prog check_balance
    assert_matches "$("$FASTBT" core)" "^Place: check_balance at .*causes.c:$line "
}

@test "a Rust panic's message, but not one that was caught" {
    rustc -O -C panic=abort -o prog "$PROGRAMS/panics.rs"
    crash ./prog index
    assert_summary panic panics::find_shard 'out of bounds: the len is 3 but the index is 5 \('
    crash ./prog literal
    assert_summary panic panics::find_shard ': no shard is left \('
    # Without this feature, Debian 12's rustc lets a panic unwind through an extern "C" function.
    rustc_with c_unwind -o prog "$PROGRAMS/panics.rs"
    crash ./prog caught
    assert_summary abort panics::find_shard '^abort'
    crash ./prog callback
    if [[ $(nm prog) == *panic_no_unwind* ]]; then
        assert_summary panic panics::on_request '^Rust panic: panic in a function that cannot unwind'
    else
        assert_summary panic panics::on_request '^Rust panic, whose message is lost, unwound to a function'
    fi
}

@test "with no debug information for libc: static, and i386" {
    local flags
    for flags in -static -m32; do
        build gcc causes.c -O1 "$flags"
        crash ./prog free_twice
        assert_summary heap-corruption free_twice 'double free'
        crash ./prog check_balance
        assert_summary assertion check_balance 'balance >= 0'
        crash ./prog null handler-abort
        assert_summary null-pointer null 0x18
        build gcc hangs.c -O1 "$flags"
        crash ./prog deadlock
        run_fastbt 0 core
        assert_matches "$output" '^Cause: deadlock: .* holds ledger'
    done
}

@test "a compressed and a slim core keep the cause" {
    crash "$CAUSES" check_balance
    "$FASTBT" slim core -o slim
    zstd -q core -o packed
    mv slim core
    assert_summary assertion check_balance 'balance >= 0'
    mv packed core
    assert_summary assertion check_balance 'balance >= 0'
}

@test "a slim core keeps a cause that rests on the bounds of memory" {
    cat >bounds.c <<'END'
#include <pthread.h>
#include <sys/mman.h>
void *misaligned(void *unused) { typedef int vector __attribute__((vector_size(16)));
    static vector pair[2]; char *volatile odd = (char *)pair + 1; *(volatile vector *)odd = pair[1]; return unused; }
void *sealed(void *unused) { *(char *)mmap(0, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1; return unused; }
int main(int count, char **words) { pthread_t thread;
    pthread_create(&thread, 0, count > 1 ? sealed : misaligned, 0); return pthread_join(thread, 0); }
END
    gcc -g -O1 -pthread -o prog bounds.c
    crash ./prog
    "$FASTBT" slim core -o slim
    "$FASTBT" slim slim -o slimmer
    mv slimmer core
    assert_summary bad-address misaligned '^general protection fault'
    crash ./prog sealed
    "$FASTBT" slim core -o other
    mv other core
    assert_summary read-only sealed 'read-only'
}

@test "--brief shows a pool once, and the odd thread and the crashing one last" {
    crash "$HANGS" pool
    run_fastbt 0 --brief core
    ((${#lines[@]} < 60))
    assert_matches "$(grep -E '^(Thread|[0-9]+ threads)' <<<"$output" | paste -s -d ' ')" \
        '^200 threads \([-0-9, ]+\): Thread [0-9]+ \([^:]+: Thread 1 \([^:]+:$'
    assert_equal "$(grep -Eo ' (worker \(\.\.\.\)|flusher \(unused=)' <<<"$output" | paste -s -d '')" \
        ' worker (...) flusher (unused='
}

@test "--brief folds recursion, and every frame is either shown or counted" {
    local bug all
    for bug in deep_null irregular; do
        crash "$CAUSES" "$bug"
        all=$("$FASTBT" core | grep '^#')
        run_fastbt 0 --brief core
        ((${#lines[@]} < 30))
        assert_matches "$output" '^ +\.\.\. frames .*: (the 1 frame above, 49.. more times|29. calls of wander)$'
        # shellcheck disable=SC2016
        assert_equal "$(grep '^#' <<<"$output")" \
            "$(sed "$(awk '/\.\.\. frames/ { print $3 + 1 "," $5 + 1 "d" }' <<<"$output")" <<<"$all")"
    done
}

@test "the place is never in a compiler's own header" {
    printf '%s\n' '#include <emmintrin.h>' '__m128i *volatile row;' \
        'int main(void) { return _mm_movemask_epi8(_mm_load_si128(row)); }' >vector.c
    gcc -g -O1 -o prog vector.c
    crash ./prog
    assert_contains "$("$FASTBT" core)" emmintrin.h
    assert_summary null-pointer main '^null pointer'
}

@test "a call of a pure virtual method" {
    printf '%s\n' 'struct Base { Base() { start(); } void start() { run(); } virtual void run() = 0; };' \
        'struct Job : Base { void run() override {} };' 'int main() { Job job; }' >pure.cc
    g++ -g -o prog pure.cc
    crash ./prog
    assert_summary terminate Base::start '^a pure virtual method was called'
}

@test "an exception of 32-bit libc++abi" {
    local how
    build gcc llvm_exception.c -m32
    for how in '' dependent; do
        crash ./prog $how
        run_fastbt 0 core prog
        assert_contains "$output" 'Cause: uncaught exception int: 42 '
    done
}
