#!/usr/bin/env bats
# The message that a runtime made: each on a real crash, beside a near miss that must not get it.

load helpers

SANITIZER_OPTIONS=abort_on_error=1:disable_coredump=0:unmap_shadow_on_exit=1:symbolize=0
export ASAN_OPTIONS=$SANITIZER_OPTIONS TSAN_OPTIONS=$SANITIZER_OPTIONS UBSAN_OPTIONS=$SANITIZER_OPTIONS

# assert_cause KIND FUNCTION TEXT: of ./core. TEXT is a regular expression. Sets $signature.
assert_cause() {
    run_fastbt "${STATUS:-0}" --cache-dir "$BATS_FILE_TMPDIR/cache" --json --thread 1 core prog
    signature=$(json '.signature')
    output=$(json '"\(.cause.kind) \(.cause.place.function)\n\(.cause.text)"')
    assert_matches "${output#*$'\n'}" "$3"
    assert_equal "${output%%$'\n'*}" "$1 $2"
}

# another_bug KIND FUNCTION TEXT: the same, with another signature than the last.
another_bug() {
    local last=$signature
    assert_cause "$@"
    [[ $signature != "$last" ]] || fail "two bugs share the signature $last"
}

# assert_recorded FUNCTION SOURCE PATTERN: without its DWARF, ./prog's place is the line with PATTERN.
assert_recorded() {
    strip -g prog -o symbols
    assert_matches "$("$FASTBT" core symbols)" \
        "^Place: $1.* at .*$2:$(grep -n -m 1 "$3" "$PROGRAMS/$2" | cut -d: -f1) "
}

# assert_provisional true|false: of ./core.
assert_provisional() {
    run_fastbt 0 --cache-dir "$BATS_FILE_TMPDIR/cache" --json --thread 1 core prog
    assert_json .signature_provisional "$1"
}

needs_kernel_cores() {
    kernel_writes_cores_here || skip 'needs cores from the kernel'
}

@test "GLib's assertions and errors, but not the message of one that was survived" {
    # shellcheck disable=SC2046
    build gcc glib_checks.c -O1 $(pkgconf --cflags --libs glib-2.0)
    crash ./prog assert
    assert_cause assertion store '^assertion failed: \(row < 0\) \(SIG'
    assert_recorded store glib_checks.c 'row < 0'
    crash ./prog other
    another_bug assertion store '^assertion failed: \(row > 9\) \(SIG'
    crash ./prog compare
    another_bug assertion store ': \(row == 70\): \(2 == 70\) \(SIG'
    needs_kernel_cores
    crash ./prog error
    another_bug abort store '^fatal GLib message: row 2 is lost \(SIG'
    crash ./prog abort stale
    assert_cause abort store '^abort\(\) was called \(SIG'
}

@test "ASan's type of error, from either compiler, but not one that it recovered from" {
    local compiler
    needs_kernel_cores
    for compiler in gcc 'gcc -static-libasan' clang \
        "clang -shared-libasan -Wl,-rpath,$(dirname "$(clang -print-file-name=libclang_rt.asan-x86_64.so)")"; do
        $compiler -g -O1 -fsanitize=address -o prog "$PROGRAMS/sanitized.c"
        crash ./prog freed
        assert_cause sanitizer misuse '^AddressSanitizer: heap-use-after-free \('
        crash ./prog twice
        another_bug sanitizer misuse '^AddressSanitizer: double-free \('
    done
    build gcc sanitized.c -O1 -fsanitize=address -fsanitize-recover=address
    ASAN_OPTIONS+=:halt_on_error=0
    crash prlimit --core=100000000 ./prog past_end
    assert_contains "$(<crash.log)" heap-buffer-overflow
    assert_cause abort give_up '^abort\(\) was called \('
}

@test "UBSan's check and TSan's race, but not an abort of the program's own" {
    needs_kernel_cores
    build gcc sanitized.c -O1 -fsanitize=undefined -fno-sanitize-recover=all
    crash ./prog add
    assert_cause sanitizer compute '^UndefinedBehaviorSanitizer: add-overflow \('
    crash ./prog shift
    another_bug sanitizer compute ': shift-out-of-bounds \('
    assert_recorded compute sanitized.c ' << '
    crash ./prog nothing
    assert_cause abort give_up '^abort\(\) was called'
    build gcc sanitized.c -O1 -fsanitize=thread
    TSAN_OPTIONS+=:halt_on_error=1
    crash prlimit --core=100000000 setarch -R ./prog race
    assert_cause sanitizer count '^ThreadSanitizer: race \('
}

@test "the check behind a trap instruction, on each processor, but none for a plain trap" {
    local flags=(-O1 -fsanitize=undefined -fsanitize-trap=undefined) bits
    for bits in -m64 -m32; do
        build clang-19 sanitized.c "${flags[@]}" "$bits"
        crash ./prog add
        assert_cause sanitizer compute ': add-overflow, by a trap instruction'
        crash ./prog shift
        another_bug sanitizer compute ': shift-out-of-bounds, by a trap'
    done
    build clang-19 sanitized.c "${flags[@]}" --target=aarch64-linux-gnu -static
    crash_aarch64 ./prog shift
    assert_cause sanitizer compute ': shift-out-of-bounds, by a trap'
    build gcc sanitized.c -O1 -fsanitize=undefined -fsanitize-undefined-trap-on-error
    crash ./prog add
    assert_cause trap compute '^trap instruction, as from __builtin_trap'
}

@test "the text of a verbose trap, but not for a plain trap beside it" {
    clang++-19 -g -o prog -x c++ - <<'END'
void parse(int n)
{
    if (n == 1)
        __builtin_verbose_trap("bounds", "index too large");
    if (n == 2)
        __builtin_verbose_trap("bounds", "index too small");
    __builtin_trap();
}
int main(int argc, char **) { parse(argc); }
END
    crash ./prog
    assert_cause trap parse '^trap instruction: bounds: index too large \('
    crash ./prog 2
    another_bug trap parse ': index too small \('
    crash ./prog 2 3
    another_bug trap parse '^trap instruction, as from __builtin_trap \('
}

@test "the call that seccomp refused, in its own numbering, but not a SIGSYS that was sent" {
    needs_kernel_cores
    build gcc filtered.c -O1
    crash ./prog
    assert_cause seccomp ask '^seccomp refused system call 110, getppid \(SIGSYS'
    crash ./prog send
    assert_cause signal ask '^signal: Bad system call'
    build gcc filtered.c -O1 -m32 -idirafter /usr/include/x86_64-linux-gnu
    crash ./prog
    assert_cause seccomp ask '^seccomp refused system call 64, getppid \(SIGSYS'
}

@test "an assertion of newer glibc is heap corruption only if it is malloc's" {
    # __libc_fatal stores a message and aborts, as __libc_assert_fail does since glibc 2.37.
    gcc -g -o prog -x c - <<'END'
void __libc_fatal(const char *);
int main(int argc, char **argv) { __libc_fatal(argv[1]); }
END
    crash ./prog 'Fatal glibc error: malloc.c:2599 (sysmalloc): assertion failed: (old_top)'
    assert_cause heap-corruption main '^heap corruption: Fatal glibc error: malloc.c:2599 '
    crash ./prog 'Fatal glibc error: tpp.c:83 (__pthread_tpp_change_priority): assertion failed: 0'
    assert_cause abort main '^the C library aborted: Fatal glibc error: tpp.c:83 '
}

@test "the condition of a hardened C++ library, but none for an abort beside it" {
    local compiler
    for compiler in 'g++ -D_GLIBCXX_ASSERTIONS' \
        'clang++-19 -stdlib=libc++ -D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_DEBUG'; do
        $compiler -g -O1 -o prog -x c++ - <<'END'
#include <array>
#include <cstdlib>
std::array<int, 1> rows;
__attribute__((noinline)) int pick(int n)
{
    if (n > 1)
        abort();
    return rows[n];
}
int main(int argc, char **) { return pick(argc) + 1; }
END
        crash ./prog
        assert_cause assertion pick '^assertion failed: .*__n < (this->size\(\)|_Size)'
        crash ./prog 2
        assert_cause abort pick '^abort\(\) was called \('
    done
}

@test "the fatal message of glog and of Abseil, but not an error that was only logged" {
    build g++ loggers.cc -O1 -lglog -labsl_raw_logging_internal
    crash ./prog check
    assert_cause abort store '^fatal glog message: Check failed: row == 70 \(2 vs\. 70\) rows \(SIG'
    crash ./prog fatal
    another_bug abort store '^fatal glog message: lost row 2 \(SIG'
    assert_recorded store loggers.cc 'LOG(FATAL) <<'
    crash ./prog raw
    another_bug abort store '^fatal Abseil message: torn row 2 \(SIG'
    assert_recorded store loggers.cc 'torn row'
    crash ./prog abort
    assert_cause abort store '^abort\(\) was called \(SIG'
}

@test "the format of Qt, and the condition of Node.js and V8" {
    build g++ stand_ins.cc -O1 -l:libQt6Core.so.6
    crash ./prog qt
    assert_cause abort store ': lost row %d of %s \(SIG'
    crash ./prog node
    another_bug assertion store '^assertion failed: row < 9 \(SIG'
    crash ./prog v8
    another_bug abort store ': row > 0 \(SIG'
}

@test "a failure inside each allocator speaks of the heap, but not a fault beside it" {
    local library
    for library in libc.so.6 libtcmalloc_minimal.so.4 libjemalloc.so.2 libmimalloc.so.2; do
        echo $library
        build gcc heap.c -O1 -l:$library
        crash ./prog wild
        assert_matches "$("$FASTBT" core)" '^Cause: .*heap'
        crash ./prog null
        assert_cause null-pointer main '^null pointer dereference, at offset 0x2 \('
        assert_provisional false
    done
    build gcc heap.c -O1
    crash ./prog stale
    assert_matches "$("$FASTBT" core)" '^Cause: .*heap'
    assert_provisional true
    crash ./prog twice
    assert_cause heap-corruption release 'double free detected'
    assert_provisional false
}

@test "tcmalloc's message, and its fault after a write to freed memory" {
    build gcc heap.c -O1 -l:libtcmalloc_minimal.so.4
    crash ./prog stale
    assert_cause bad-address accept_all "inside the heap's allocator"
    assert_provisional true
    crash ./prog wild
    assert_cause heap-corruption release 'by tcmalloc: Attempt to free invalid pointer 0x12340010 \(SIG'
    strip -g prog -o symbols
    "$FASTBT" --json core symbols >report.json
    run_fastbt 0 symbolize --json --lib-dir . report.json
    assert_json '[.cause.kind, .signature]' "[\"heap-corruption\",\"$signature\"]"
}
