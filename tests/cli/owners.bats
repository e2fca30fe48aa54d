#!/usr/bin/env bats
# Whose code each frame is: the program's, a dependency's or the runtime's.

load helpers

# list_owners: sets $output to "OWNER EVIDENCE FUNCTION" for each frame of ./core's first thread.
list_owners() {
    "${FASTBT%/*}/tests/client" findings owners core
    output=$(<findings)
}

# assert_owners PATTERN...: each starts a line of that list.
assert_owners() {
    local pattern
    list_owners
    for pattern; do assert_matches "$output" "^$pattern"; done
}

# A call from main through the program's library, a vendored file and a header into GLib.
write_project() {
    mkdir -p src include third_party/tiny
    echo '#include <glib.h>
static inline int peek(GHashTable *table) { return g_hash_table_size(table); }' >include/peek.h
    echo '#include "../../include/peek.h"
int tiny(void) { return peek((void *)8); }' >third_party/tiny/tiny.c
    echo 'int tiny(void); int serve(void) { return tiny(); }' >src/serve.c
    echo 'int serve(void); int main(void) { return serve(); }' >src/main.c
}

build_project() {
    # shellcheck disable=SC2046
    gcc -g -shared -fPIC src/serve.c third_party/tiny/tiny.c -o libserve.so \
        $(pkgconf --cflags --libs glib-2.0)
    gcc -g src/main.c -o prog -L. -lserve -Wl,-rpath,"$PWD"
}

@test "a system library and a vendored tree are dependencies, in whatever folder it was built" {
    local folder
    for folder in plain 'vendor/my äpp' opt/third_party; do
        mkdir -p "$BATS_TEST_TMPDIR/$folder"
        cd "$BATS_TEST_TMPDIR/$folder"
        write_project
        build_project
        crash ./prog
        list_owners
        assert_equal "$output" 'dependency system-library g_hash_table_size
program not-installed peek
dependency vendored tiny
program not-installed serve
program executable main'
    done
}

@test "an installed header is a dependency's, and one of the C or C++ library is the runtime's" {
    echo '#include <boost/intrusive_ptr.hpp>
#include <functional>
struct Row {};
void intrusive_ptr_add_ref(Row *) { __builtin_trap(); }
void intrusive_ptr_release(Row *) {}
int main() { Row row; std::invoke([&] { boost::intrusive_ptr<Row> held(&row); }); }' >main.cc
    g++ -g -std=c++17 main.cc -o prog
    crash ./prog
    assert_owners 'program executable intrusive_ptr_add_ref' 'runtime rule std::invoke' \
        'dependency installed-header boost::intrusive_ptr'
}

@test "code without DWARF is a dependency's if a dependency or another namespace calls it" {
    mkdir vendor
    echo 'void grow(int *at) { *at = 1; } void touch(void) { grow(0); }' >archive.c
    echo 'void touch(void); static void add(void) { touch(); }' >vendor/list.h
    echo '#include "vendor/list.h"
int main(int count, char **words) { count > 1 ? add() : touch(); }' >main.c
    gcc -c archive.c
    gcc -g main.c archive.o -o prog
    crash ./prog add
    assert_owners 'dependency archive grow' 'dependency archive touch' 'dependency vendored add'
    crash ./prog
    assert_owners 'program no-source grow'
    echo 'namespace db { void put() { __builtin_trap(); } }' >archive.cc
    echo 'namespace db { void put(); void save() { put(); } }
int main(int count, char **) { count > 1 ? db::save() : db::put(); }' >main.cc
    g++ -c archive.cc
    g++ -g main.cc archive.o -o prog
    crash ./prog
    assert_owners 'dependency archive db::put'
    crash ./prog save
    assert_owners 'program no-source db::put'
}

@test "an installed program owns its libraries and plug-ins, and hosts a plug-in from elsewhere" {
    mkdir -p usr/bin usr/lib/other
    echo 'void store(int *at) { *at = 1; }' >store.c
    echo 'void store(int *); void run(void) { store(0); }' >plugin.c
    echo '#include <dlfcn.h>
int main(int n, char **words) { ((void (*)(void))dlsym(dlopen(words[1], RTLD_NOW), "run"))(); }' >main.c
    gcc -shared -fPIC store.c -o usr/lib/libshop-common.so
    gcc -shared -fPIC plugin.c -o plugin.so
    cp plugin.so usr/lib/other/
    gcc main.c -o usr/bin/shopd -Wl,--no-as-needed -Lusr/lib -lshop-common -Wl,-rpath,"$PWD/usr/lib"
    crash usr/bin/shopd usr/lib/other/plugin.so
    assert_owners 'program same-package store' 'program same-package run' 'program executable main'
    crash usr/bin/shopd ./plugin.so
    assert_owners 'dependency host store' 'program extension run' 'dependency host main'
}

@test "Python works for an extension that calls it, but not while it runs a script for one" {
    echo 'void *PyObject_Repr(void *); int PyRun_SimpleString(const char *);
void show(void) { PyObject_Repr((void *)8); }
void script(void) { PyRun_SimpleString("import os; os.abort()"); }' >native.c
    gcc -g -shared -fPIC native.c -o libnative.so
    crash /usr/bin/python3 -S -c 'import ctypes; ctypes.PyDLL("./libnative.so").show()'
    assert_owners 'dependency host PyObject_Repr' 'program extension show'
    crash /usr/bin/python3 -S -c 'import ctypes; ctypes.PyDLL("./libnative.so").script()'
    assert_owners 'program executable _PyEval_EvalFrameDefault' 'program extension script'
}

@test "a sanitizer that was linked in is the runtime, also where it has no names" {
    local compiler
    kernel_writes_cores_here || skip 'needs cores from the kernel'
    echo 'int total(int a, int b) { return a + b; }
int main(int count, char **words) { return total(2147483647, count); }' >main.c
    for compiler in clang 'clang -s -rdynamic' 'gcc -static-libubsan'; do
        $compiler -g -fsanitize=undefined main.c -o prog
        crash UBSAN_OPTIONS=abort_on_error=1:halt_on_error=1:disable_coredump=0:symbolize=0 ./prog
        list_owners
        assert_equal "$(grep -m1 -v ^runtime <<<"$output")" 'program executable total'
    done
}

@test "a crate from a registry is a dependency, with or without DWARF, and one beside main's is not" {
    local fetched=$PWD/cargo/registry/src/index/row-store-1.2.0/src debug
    mkdir -p "$fetched"
    echo '#[inline(never)] pub fn fetch(n: usize) -> u8 { let rows = vec![1u8]; rows[n] }' >"$fetched/lib.rs"
    echo '#[inline(never)] pub fn load(n: usize) -> u8 { row_store::fetch(n) + 1 }' >member.rs
    echo 'fn main() { member::load(std::env::args().count()); }' >prog.rs
    for debug in 2 0; do
        local rustc=(rustc --edition 2018 -C panic=abort -C debuginfo="$debug" -L .)
        "${rustc[@]}" --crate-type rlib --crate-name row_store "$fetched/lib.rs"
        "${rustc[@]}" --crate-type rlib --extern row_store member.rs
        "${rustc[@]}" --extern member prog.rs
        crash ./prog
        list_owners
        assert_matches "$(grep -v ^runtime <<<"$output" | head -n 2 | paste -s)" \
            '^dependency package-manager row_store::fetch.*program [a-z-]+ member::load'
    done
    echo '#[inline(always)] pub fn fetch(n: usize) -> u8 { assert!(n == 0); 1 }' >"$fetched/lib.rs"
    echo 'fn main() { row_store::fetch(std::env::args().count()); }' >prog.rs
    "${rustc[@]}" --crate-type rlib --crate-name row_store "$fetched/lib.rs"
    "${rustc[@]}" --extern row_store prog.rs
    crash ./prog
    run_fastbt 0 --json core
    assert_json '.cause.place | [.function, .file]' '["prog::main",null]'
}

@test "Go's standard library and other modules are dependencies, also without paths or symbols" {
    mkdir -p cart vendor/example.org/pad
    printf 'module shop\ngo 1.18\nrequire example.org/pad v1.0.0\n' >go.mod
    printf '# example.org/pad v1.0.0\n## explicit\nexample.org/pad\n' >vendor/modules.txt
    echo 'package pad; import "math/bits"
func Left(n uint32) uint32 { q, _ := bits.Div32(1, 1, n); return q }' >vendor/example.org/pad/pad.go
    echo 'package cart; import "example.org/pad"; func Show() uint32 { return pad.Left(0) }' >cart/cart.go
    echo 'package main; import "shop/cart"; func main() { println(cart.Show()) }' >main.go
    GOCACHE=$PWD/go-cache CGO_ENABLED=0 GOPROXY=off go build -buildvcs=false -trimpath -ldflags=-s -o prog
    crash GOTRACEBACK=crash ./prog
    assert_owners 'dependency standard-library math/bits.Div' 'dependency other-module example.org/pad.Left' \
        'program main-module shop/cart.Show' 'runtime language runtime.main'
}

@test "a rule says what is the program's, and what is a dependency" {
    write_project
    build_project
    crash ./prog
    run_fastbt 0 core
    assert_matches "$output" '^Place: peek '
    echo 'dependency source */include/peek.h' >rules
    run_fastbt 0 --rules rules core
    assert_matches "$output" '^Place: serve '
    echo 'own source */third_party/*.c' >>rules
    run_fastbt 0 --rules rules core
    assert_matches "$output" '^Place: tiny '
    echo 'own library libglib-2.0.so*' >rules
    run_fastbt 0 --rules rules core
    assert_matches "$output" '^Place: g_hash_table_size '
}

@test "a slim core, and a stripped program's report once it is symbolized, have the core's owners" {
    local summary='[.cause.failed_in.function, .cause.place.function, .signature]' whole
    mkdir -p vendor/shop
    cd vendor/shop
    write_project
    echo '#include <glib.h>
int tiny(void) { return g_hash_table_size((void *)8); }' >third_party/tiny/tiny.c
    # shellcheck disable=SC2046
    gcc -g src/*.c third_party/tiny/tiny.c -o ../../prog $(pkgconf --cflags --libs glib-2.0)
    cd ../..
    crash ./prog
    run_fastbt 0 --json core
    assert_json .cause.place.function serve
    whole=$(json "$summary")
    run_fastbt 0 slim core -o slim
    run_fastbt 0 --json slim
    assert_json "$summary" "$whole"
    split_debug prog "$(debug_path debug prog)"
    "$FASTBT" --json core >report
    rm prog
    run_fastbt 0 symbolize --json --debug-dir debug report
    assert_json "$summary" "$whole"
}

@test "the reporters of GLib and Abseil are passed over" {
    local way
    echo '#include <absl/status/statusor.h>
#include <glib.h>
int main(int, char **words) {
    if (*words[1] == 97) g_malloc(1UL << 62);
    if (*words[1] == 114) g_realloc(0, 1UL << 62);
    if (*words[1] == 99) g_return_val_if_fail(!words, 1);
    return absl::StatusOr<int>(absl::NotFoundError("row")).value();
}' >main.cc
    # shellcheck disable=SC2046
    g++ -g -w main.cc -o prog $(pkgconf --cflags --libs glib-2.0 absl_statusor)
    for way in allocate reallocate check status; do
        crash G_DEBUG=fatal-criticals ./prog "$way"
        run_fastbt 0 --json core
        assert_json '[.cause.failed_in.function, .cause.place.function]' '[null,"main"]'
    done
}

@test "a header of the host's prefix, or of a versioned folder, is a dependency's" {
    mkdir -p host/{bin,include} sdk/include/rows-2.0 own/include app
    echo 'static inline int first(int *row) { __asm__ volatile("nop"); return *(volatile int *)row; }' |
        tee host/include/row.h sdk/include/rows-2.0/row.h >own/include/row.h
    echo '#include <row.h>
int *volatile row; int run(void) {
    int *at = row;
    return first(at) + 1; }' >app/run.c
    echo 'int run(void); int main(void) { return run(); }' >app/main.c
    gcc -g -O1 -I"$PWD/own/include" app/*.c -o app/prog
    crash app/prog
    assert_owners 'program executable first'
    gcc -g -O1 -I"$PWD/sdk/include/rows-2.0" app/*.c -o app/prog
    crash app/prog
    assert_owners 'dependency other-prefix first' 'program executable run'
    gcc -g -shared -fPIC -I"$PWD/host/include" app/run.c -o app/librun.so
    gcc app/main.c -o host/bin/prog -Lapp -lrun -Wl,-rpath,"$PWD/app"
    crash host/bin/prog
    assert_owners 'dependency installed-header first' 'program [a-z-]+ run'
}
