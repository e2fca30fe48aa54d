#!/usr/bin/env bats
# Other projects' gdb scripts, unchanged, against gdb's text on real cores. Debian 12's packages are
# downloaded and unpacked, not installed. SCRIPTS_DIR keeps them, the cores and both texts.

load ../cli/helpers

# shellcheck source=tests/bench/debian.sh
source "$BATS_TEST_DIRNAME/../bench/debian.sh"

# enter NAME: goes to the folder of a set, where make_NAME leaves prog and core.
enter() {
    mkdir -p "${SCRIPTS_DIR:-$BATS_FILE_TMPDIR}/$1"
    cd "${SCRIPTS_DIR:-$BATS_FILE_TMPDIR}/$1" || return
    [[ -e core ]] || "make_$1"
}

# ask DEBUGGER COMMAND...: with the options in $OPTIONS. sed's script $EXCEPT takes out known differences.
ask() {
    local commands=("${@:2}")
    PYTHONHASHSEED=0 PYTHONDONTWRITEBYTECODE=1 "$1" -nx -batch "${OPTIONS[@]}" -ex 'echo START\n' \
        "${commands[@]/#/--ex=}" prog core 2>"${1##*/}.errors" | sed -E -e '1,/^START$/d' -e "${EXCEPT-}"
}

# assert_like_gdb PROOF COMMAND...: gdb's text has the proof that the script ran.
assert_like_gdb() {
    ask gdb "${@:2}" >gdb.txt
    assert_contains "$(<gdb.txt)" "$1"
    ask "$FASTBT" "${@:2}" >fastbt.txt
    assert_no_diff gdb.txt fastbt.txt
}

LOCALS=('frame function hold' 'info args' 'info locals')

make_eigen() {
    unpack_source eigen3
    build g++ scripted/eigen.cc -Isource
    crash ./prog
}

@test "Eigen" {
    enter eigen
    OPTIONS=(-x source/debug/gdb/printers.py -ex 'python register_eigen_printers(None)')
    assert_like_gdb 'Eigen::Matrix<double,2,3,ColMajor>' "${LOCALS[@]}" 'print *point' 'print/x by_rows' \
        'print/r rotation' 'set print pretty' 'print body' 'print corners'
}

make_json() {
    unpack_source nlohmann-json3
    build g++ scripted/json.cc -Isource/include
    crash ./prog
}

@test "nlohmann's JSON, which hands its parts to libstdc++'s printers" {
    enter json
    OPTIONS=(-x source/tools/gdb_pretty_printer/nlohmann-json.py)
    assert_like_gdb '["name"] = "Ann"' "${LOCALS[@]}" 'set print pretty' 'print request'
}

make_qt() {
    unpack kdevelop-data qtbase5-dev libqt5core5a libdouble-conversion3 libpcre2-16-0
    local headers libraries
    headers=$(echo root/usr/include/*/qt5)
    libraries=$(echo "$PWD"/root/usr/lib/*-linux-gnu)
    build g++ scripted/qt.cc -fPIC -I"$headers" -I"$headers/QtCore" -L"$libraries" -lQt5Core \
        -Wl,--disable-new-dtags,-rpath,"$libraries"
    crash ./prog
}

@test "KDevelop's printers for Qt" {
    enter qt
    OPTIONS=(-ex 'python import sys; sys.path.insert(0, "root/usr/share/kdevgdb/printers")'
        -x root/usr/share/kdevgdb/printers/gdbinit)
    assert_like_gdb '["Ann"] = 31' "${LOCALS[@]}" 'set print pretty' 'print ages' 'print mixed' \
        'set print elements 2' 'print numbers' 'print title'
}

make_creator() {
    (enter qt)
    unpack qtcreator-data
    ln -s ../qt/prog ../qt/core .
}

@test "Qt Creator's dumpers" {
    enter creator
    # They call a function that Python 3.11 removed.
    OPTIONS=(-ex 'python import inspect; inspect.getargspec = inspect.getfullargspec'
        -ex 'python import sys; sys.path.insert(0, "root/usr/share/qtcreator/debugger")'
        -ex 'python from gdbbridge import *' -ex 'python theDumper.loadDumpers({})')
    EXCEPT='s/,timings=.*//; s/\{iname=/\n&/g; s/frame=\{/\n&/g'
    assert_like_gdb 'valueencoded="utf16"' 'frame function hold' 'python theDumper.fetchStack({"limit": 9})' \
        'python shown = ["local." + name for name in "words numbers points reals ages names set mixed text".split()]' \
        'python theDumper.fetchVariables({"fancy": 1, "autoderef": 1, "dyntype": 1, "expanded": shown})'
}

make_llvm() {
    download_source llvm-toolchain-14
    tar -xf apt/*.orig.tar.xz --strip-components=1 --wildcards '*/llvm/utils/gdb-scripts' '*/libcxx/utils/gdb'
    rm -r apt
    unpack llvm-14-dev libc++-14-dev libc++1-14 libc++abi-14-dev libc++abi1-14 libunwind-14
    build g++ scripted/llvm.cc -Iroot/usr/include/llvm-14 -Iroot/usr/include/llvm-c-14 -l:libLLVM-14.so.1
    crash ./prog
}

@test "LLVM" {
    enter llvm
    OPTIONS=(-x llvm/utils/gdb-scripts/prettyprinters.py)
    EXCEPT='/ printers enabled$/d' # gdb counts libstdc++'s
    assert_like_gdb 'llvm::SmallVector of Size 3' "${LOCALS[@]}" 'info pretty-printer global LLVM' \
        'disable pretty-printer global LLVMSupport;llvm::StringRef' 'print name'
}

make_libcxx() {
    (enter llvm)
    local home=$PWD/../llvm/root/usr/lib/llvm-14
    build clang++-14 standard.cc -std=c++20 -fstandalone-debug -nostdinc++ -nostdlib++ -I"$home/include/c++/v1" \
        -L"$home/lib" -l:libc++.so.1 -l:libc++abi.so.1 -Wl,--disable-new-dtags,-rpath,"$home/lib"
    crash ./prog
}

@test "libc++, whose printers wait for an event" {
    enter libcxx
    OPTIONS=(-iex 'source ../llvm/libcxx/utils/gdb/libcxx/printers.py' -iex 'python register_libcxx_printer_loader()')
    # Where the script has no printer, or fails, a built-in printer shows more than gdb.
    EXCEPT='/^(slice|fixed|line|(no_)?forward|no_map|in_(vector|flags|deque|list|forward)|nowhere|triple) = /d
        /^(nothing|something|maybe|either|\w+_any|counter|(no_)?path|file|root|folder) = /d'
    assert_like_gdb 'std::map with' 'frame function settle' 'info args' 'info locals'
}

make_switch() {
    unpack openvswitch-source
    tar -xf root/usr/src/openvswitch/openvswitch.tar.gz
    touch openvswitch/include/openvswitch/version.h
    build gcc scripted/switch.c -Iopenvswitch/include -iquote openvswitch/lib
    crash ./prog
}

@test "Open vSwitch's commands" {
    enter switch
    OPTIONS=(-x openvswitch/utilities/gdb/ovs_gdb.py)
    assert_like_gdb 'dropped' 'ovs_dump_ovs_list &list' "ovs_dump_ovs_list &list 'struct port' in_list dump" \
        "ovs_dump_hmap &map 'struct port' in_map dump" 'ovs_dump_simap &counters' 'ovs_dump_bridge' \
        'ovs_dump_hmap' 'help ovs_dump_simap' 'complete ovs_dump_dp_'
}

make_go() {
    GOPROXY=off go build -gcflags='-N -l' -o prog "$PROGRAMS/scripted/goroutines.go"
    crash GOMAXPROCS=1 ./prog
}

@test "Go's runtime, from .debug_gdb_scripts" {
    enter go
    OPTIONS=(-iex "add-auto-load-safe-path $(realpath "$(go env GOROOT)/src")")
    EXCEPT='s/<go\.itab\./</' # gdb drops this part of a symbol
    # The script has no printer for interfaces, so the built-in one shows them.
    EXCEPT+='; /^(any|failure) = /d; s/any=.*\) at /) at /'
    # shellcheck disable=SC2016 # gdb's functions
    assert_like_gdb '["Ann"] = 31' 'frame function main.hold' 'info args' 'print $len(numbers)' \
        'print $cap(queue)' 'print $dtype(any)' 'iface failure' 'info goroutines'
}

make_rust() {
    /usr/bin/rustc -g -o prog "$PROGRAMS/collections.rs"
    crash ./prog
}

@test "Rust's printers, from .debug_gdb_scripts" {
    enter rust
    export PYTHONPATH=/usr/lib/rustlib/etc
    OPTIONS=(--directory="$PYTHONPATH" -iex "add-auto-load-safe-path $PYTHONPATH")
    # As above.
    EXCEPT='/^((os|odd|path)_ref|reader|writer|boxed_text|unit\w+) = /d'
    assert_like_gdb 'VecDeque(size=4)' 'frame function collections::settle' 'info args' 'info locals'
}

make_glibc() {
    build g++ locks.cc
    crash ./prog
}

@test "glibc's locks" {
    enter glibc
    OPTIONS=(-x "$(echo /usr/share/gdb/auto-load/lib/*-linux-gnu/libc.so.6-gdb.py)")
    assert_like_gdb 'Type = Adaptive, Status = Destroyed' 'print destroyed' 'print theirs._M_mutex' \
        'print c_'{recursive,robust,orphan,inherits,protects,condition,read,written} \
        'print c_'{mutex,condition,rwlock}_attributes 'info pretty-printer global glibc'
}

make_drkonqi() {
    unpack drkonqi
    build g++ scripted/handled.cc -O2
    crash ./prog
}

@test "DrKonqi's preamble, and the frames and images of its report" {
    enter drkonqi
    unset DRKONQI_WITH_SENTRY # which would send a report
    OPTIONS=(-x root/usr/share/drkonqi/gdb/preamble.py)
    assert_like_gdb 'KCRASH_INFO_MESSAGE' 'python print_preamble()' \
        'python for image in SentryImages().to_list(): print(image)' \
        'python threads = [SentryThread(t, False).to_dict() for t in gdb.selected_inferior().threads()]' \
        'python print(json.dumps(threads, indent=0))'
}

make_hotspot() {
    unpack openjdk-17-jre-headless openjdk-17-dbg
    ln -s root/usr/lib/jvm/java-17-openjdk-*/bin/java prog
    crash_interrupted FAULT_AT_MALLOC=5000 ./prog -Xmx32m -Xshare:off -Xint -XX:+UseSerialGC \
        -XX:+SuppressFatalErrorMessage -version
}

@test "OpenJDK's readers of its code cache and methods" {
    enter hotspot
    OPTIONS=(-iex 'set debug-file-directory debug' -x "$(find root -name libjvm.so-gdb.py)")
    assert_like_gdb 'Interpreter' 'python FrameConstants.class_init(); print(FrameConstants.sender_sp_offset())' \
        'python code = gdb.parse_and_eval("(long) AbstractInterpreter::_code->_stub_buffer")' \
        'python print(CodeCache.inrange(code), CodeCache.findblob(code)["_name"].string())' \
        'python method = Method(gdb.parse_and_eval("vmClasses::_klasses[0]->_methods->_data[1]"))' \
        'python print(method.get_name(), method.get_klass_path(), method.get_line(0))'
}

make_isl() {
    unpack libisl-dev libgmp-dev
    gcc -g -o prog -Iroot/usr/include -x c - -l:libisl.so.23 <<<'#include <isl/set.h>
        int main(void) { isl_set *set = isl_set_read_from_str(isl_ctx_alloc(), "{ [1] }"); abort(); }'
    crash ./prog
}

@test "isl's command, from the auto-load folder" {
    enter isl
    assert_like_gdb 'No isl printer' 'islprint 1' 'frame 4' 'islprint &set' 'help islprint'
}
