#!/usr/bin/env bats
# Python's frames. PYTHONS names more interpreters than Debian's, each with its headers.

load helpers

PYTHON=/usr/bin/python3
read -ra ALL_PYTHONS <<<"$PYTHON ${PYTHONS-}"

# build_for PYTHON SOURCE OUTPUT [FLAG...]
build_for() {
    gcc -g -O1 -fPIC -I"$("$1" -c 'import sysconfig; print(sysconfig.get_path("include"))')" \
        -o "$3" "$PROGRAMS/$2" "${@:4}"
}

prepare() {
    build_for "$1" python_extension.c extension.so -shared
    cp "$PROGRAMS/python_stacks.py" 'my äpp.py'
}

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    prepare "$PYTHON"
    crash "$PYTHON" 'my äpp.py' fault
}

teardown() {
    [[ -z ${pid-} ]] || { kill -KILL "$pid" && wait "$pid"; } 2>/dev/null || true
}

use_shared_crash() {
    ln -s "$BATS_FILE_TMPDIR"/{core,expected,extension.so} .
    cp "$BATS_FILE_TMPDIR/my äpp.py" .
}

# run_json ARGUMENT...: without the system's debug files, which only take time here.
run_json() {
    run_fastbt 0 --json --no-args "$@"
}

assert_like_traceback() {
    assert_equal "$(json '[.threads[] | {key: "\(.lwp)", value: [.frames[].python[]? | [.function, .file, .line]]}] |
        from_entries')" "$(jq -c . expected)"
}

# The failed thread's Python functions, and the extension's among them.
mixed_functions() {
    json '[.threads[0].frames[] | (.python[]? | .function // "lost"),
        (select(.function == "call_back" or .function == "run_apart") | .function)] | join(" ")'
}

assert_placed() {
    assert_json '[.threads[].frames[] | select(.python) | .function // "_PyEval_EvalFrameDefault" |
        sub("[.].*"; "")] | unique' '["_PyEval_EvalFrameDefault"]'
    assert_contains "$(mixed_functions)" 'descend <lambda> call_back apply_batch serve'
}

@test "the table of offsets agrees with each version's headers" {
    for python in "${ALL_PYTHONS[@]}"; do
        build_for "$python" python_layout.c layout.so -shared -I"$TOOLS/../.." \
            "$TOOLS"/../../{cmd/engine/runtime/python/layout.c,core/base/cursor.c}
        assert_equal "$python $("$python" -c 'import ctypes
print(ctypes.PyDLL("./layout.so").count_differences())')" "$python 0"
    done
}

@test "frames are traceback's, each under the native frame that runs it" {
    for python in "${ALL_PYTHONS[@]}"; do
        echo "$python"
        prepare "$python"
        crash "$python" 'my äpp.py' fault
        run_json core
        assert_like_traceback
        assert_placed
        assert_json '[.threads[] | select(.holds_gil).number]' '[1]'
    done
}

@test "a program that embeds Python, as a library or stripped and static" {
    cp "$PROGRAMS/python_stacks.py" .
    read -ra libraries < <("$PYTHON-config" --embed --ldflags)
    build_for "$PYTHON" python_extension.c prog -DEMBED "${libraries[@]}"
    crash ./prog python_stacks.py fault
    run_json core
    assert_like_traceback
    assert_placed
    assert_json '.cause.python.in_signature' false

    # Debian's archive of 3.14 lacks the code of the hash functions, which the script does not call.
    build_for "$PYTHON" python_extension.c prog -DEMBED -s -no-pie -rdynamic \
        -Wl,--unresolved-symbols=ignore-all \
        "$("$PYTHON-config" --configdir)"/libpython3.*[0-9].a -lm -lz -lexpat
    crash ./prog python_stacks.py fault
    run_json core
    assert_like_traceback
}

@test "a stack ends at the function that starts a greenlet" {
    build_for "$PYTHON" python_extension.c _greenlet.so -shared -Dcall_back=inner_bootstrap \
        -DPyInit_extension=PyInit__greenlet
    crash "$PYTHON" -c 'import _greenlet; _greenlet.call_back(lambda: _greenlet.fault(0))'
    run_json core
    assert_json '.threads[0] | "\(.frames[-1].function) \(.end)"' 'inner_bootstrap outermost'
}

@test "a subinterpreter's frames lie within those of its caller" {
    for python in "${ALL_PYTHONS[@]}"; do
        # 3.9's are not read, and ctypes does not load in a free-threaded subinterpreter.
        [[ $("$python" -VV) != *@(' 3.9.'|free-threading)* ]] || continue
        prepare "$python"
        crash "$python" 'my äpp.py' apart
        run_json core
        assert_contains "$python $(mixed_functions)" "$python string_at apart <module> run_apart store_row"
    done
}

@test "the report, --brief and py-bt show them, and bt stays gdb's" {
    use_shared_crash
    line=$(grep -n 'extension.fault' 'my äpp.py' | cut -d: -f1)
    frame="store_row at $BATS_FILE_TMPDIR/my äpp.py:$line"
    run_fastbt 0 --no-args core
    assert_contains "$output" $'\n'"    $frame"$'\n'
    assert_contains "$output" $'\n'"Python: $frame"$'\n'
    assert_contains "$output" $'):\n    (holds the GIL)\n#0  '

    run_fastbt 0 --brief core
    assert_equal "$(grep -c '^2 threads' <<<"$output") $(grep -c '^    wait_for_' <<<"$output")" '1 2'
    assert_contains "$output" '... the line above, 6 more times'

    run_fastbt 0 -batch -ex bt "$PYTHON" core
    refute_contains "$output" store_row
    run_fastbt 0 -batch -ex py-bt "$PYTHON" core
    assert_contains "$output" "Traceback (most recent call first):
  File \"$BATS_FILE_TMPDIR/my äpp.py\", line $line, in store_row
    extension.fault(write_expected())"
    run_fastbt 0 -batch -ex 'frame function call_back' -ex py-bt "$PYTHON" core
    assert_matches "$(grep -m 1 File <<<"$output")" 'in apply_batch$'
}

@test "slim and compressed cores, and stored reports, keep them" {
    use_shared_crash
    "$FASTBT" slim core -o slim
    zstd -q -1 <core >core.zst
    for core in slim core.zst; do
        run_json "$core"
        assert_like_traceback
    done
    echo "$output" >report.json
    run_fastbt 0 symbolize --json report.json
    assert_like_traceback
    assert_json .cause.python "$(jq -c .cause.python report.json)"
}

@test "crashes in the interpreter are told apart by the script's own function" {
    printf '%s\n' 'import ctypes, sys' 'def load(): ctypes.string_at(8)' 'def save(): ctypes.string_at(8)' \
        'def retry(): load()' 'globals()[sys.argv[1]]()' >app.py
    for function in load save retry; do
        crash "$PYTHON" app.py "$function"
        run_json core
        echo "$output" >"$function.json"
    done
    assert_json '.cause.python | [.function, .caller, .in_signature]' '["string_at","load in app.py",true]'
    assert_json .signature "$(jq -r .signature load.json)"
    [[ $(json .signature) != "$(jq -r .signature save.json)" ]]
    run_fastbt 0 triage --json {load,save,retry}.json
    assert_json '[.groups[] | [.count, .python]]' '[[2,"load in app.py"],[1,"save in app.py"]]'
}

@test "a fatal error's message, also from the heap or beneath a helper that is given only a name" {
    crash "$PYTHON" -c 'import ctypes; ctypes.pythonapi.Py_FatalError(b"a torn cache")'
    run_fastbt 0 --json core
    assert_matches "$(json .cause.text)" '^abort\(\) was called: a torn cache \(SIG'
    crash "$PYTHON" -c 'import ctypes; ctypes.CDLL(None).PyThreadState_Get()'
    run_fastbt 0 --json core
    assert_matches "$(json .cause.text)" ': the function must be called with the GIL held'
}

@test "debug files that come later keep the script's part of a signature" {
    mkdir lib-dynload
    cd lib-dynload
    prepare "$PYTHON"
    crash "$PYTHON" 'my äpp.py' fault
    run_json core
    signature=$(json .signature)
    assert_json .cause.python.in_signature true
    split_debug extension.so "$(debug_path debug extension.so)"
    run_json core
    assert_json .signature_provisional true
    echo "$output" >report.json
    run_fastbt 0 symbolize --json --debug-dir debug report.json
    assert_json .signature "$signature"
}

@test "damage costs only the frames that it touches" {
    use_shared_crash
    crash "$PYTHON" 'my äpp.py' spoil-cycle
    run_json core
    # Since 3.12 a thread's frames are one chain. Before, each call of the loop had its own.
    if "$PYTHON" -c 'import sys; exit(sys.version_info >= (3, 12))'; then
        assert_matches "$(mixed_functions)" '^store_row lost .* call_back apply_batch serve'
    else
        assert_json '[.threads[0].python_unplaced[].function]' '["store_row",null]'
    fi
    for damage in {code,name,beginning}:'lost __init__' {lines,instruction}:'store_row __init__'; do
        crash "$PYTHON" 'my äpp.py' "spoil-${damage%:*}"
        run_json core
        assert_matches "$(mixed_functions)" "^${damage#*:}.* call_back apply_batch serve"
        assert_json .cause.python.line null
    done
    crash "$PYTHON" 'my äpp.py' spoil-threads
    run_json core
    assert_json '[.cause.python.caller, .cause.python.in_signature]' '["",false]'
    assert_json '[.threads[] | .python_unplaced[]?.function]' '[null]'
    assert_json '[.threads[].frames[].python[]? | select(.function == "park")] | length' 3
}

@test "fields that have moved give no frames, rather than wrong ones" {
    use_shared_crash
    crash "$PYTHON" 'my äpp.py' spoil-layout
    run_json core
    assert_contains "$stderr" 'lays out its objects unlike Python 3.'
    assert_json '[.threads[].frames[].python[]? | .function] | unique' '[null]'
    assert_json '[.cause.python.caller, .cause.python.in_signature]' '["",false]'
    crash "$PYTHON" 'my äpp.py' spoil-head
    run_json core
    assert_json '[.threads[] | .python_unplaced[]?.function]' '[null,null,null,null]'
}

@test "an unknown version gets one line, and a provisional signature" {
    printf '%s\n' 'char _PyRuntime[1024] = "x"; const long Py_Version = 0x036300f0;' \
        'int _PyEval_EvalFrameDefault(void) { return *(volatile int *)8; }' \
        'int main(void) { return _PyEval_EvalFrameDefault(); }' | gcc -g -rdynamic -x c -o prog -
    crash ./prog
    run_fastbt 0 core prog
    assert_equal "$(wc -l <<<"$stderr")" 1
    assert_contains "$stderr" 'is Python 3.99, so no Python frames are shown'
    assert_matches "$output" 'Signature: [0-9a-f]+ \(provisional\)'
}

@test "a running process's frames are from the moment of its native ones" {
    for python in "${ALL_PYTHONS[@]}"; do
        prepare "$python"
        rm -f said
        "$python" 'my äpp.py' run >said 3>&- &
        pid=$!
        timeout 20 bash -c 'until [[ -s said ]]; do sleep 0.01; done'
        run_fastbt 0 --json --no-args -p "$pid"
        assert_json '[.threads[].frames[].python[]? | select(.function == "park")] | length' 3
        run_fastbt 0 --samples 40 --interval 2 --folded -p "$pid"
        assert_matches "$output" ';store_row \(.*;call_back;.*;through_p[io]ng \(.*;p[io]ng \('
        assert_empty "$(grep -E 'through_ping.*;pong|through_pong.*;ping' <<<"$output")"
        assert_empty "$(grep through_p <<<"$output" | grep -v 'store_row.*;call_back;.*through_p')"
        teardown
    done
}

@test "the script's own line is the place beneath an installed package, and signs it" {
    mkdir -p site-packages/peek bin
    printf '%s\n' 'import ctypes' 'def at(address): ctypes.string_at(address)' >site-packages/peek/__init__.py
    printf '%s\n' 'import peek, sys' 'def load(): peek.at(8)' 'def save(): peek.at(8)' \
        'globals()[sys.argv[1]]()' >app.py
    for function in save load; do
        PYTHONPATH=site-packages crash "$PYTHON" app.py "$function"
        "$FASTBT" --json core >"$function.json"
    done
    run_fastbt 0 triage --json {load,save}.json
    assert_json '.groups | length' 2
    run_fastbt 0 --no-args core
    assert_matches "$output" '^Failed in: .*_ctypes'
    assert_matches "$output" '^Place: load at .*app.py:2 \(thread 1, Python\)$'
    summary=$(sed -n '/^Failed in:/,$p' <<<"$output")
    "$FASTBT" symbolize load.json >again || (($? == 3))
    assert_contains "$(<again)" "$summary"

    # An installed program is its own package, and not the launcher.
    mkdir site-packages/app
    mv app.py site-packages/app/__init__.py
    echo 'import app' >bin/start
    PYTHONPATH=site-packages crash "$PYTHON" bin/start save
    run_json core
    assert_json '.cause.python | [.own.function, .caller]' '["save","at in __init__.py"]'
}

@test "an installed extension fails for the script that calls it" {
    mkdir site-packages
    build_for "$PYTHON" python_extension.c site-packages/extension.so -shared
    printf '%s\n' 'import extension' 'def load(): extension.fault(0)' 'load()' >app.py
    PYTHONPATH=site-packages crash "$PYTHON" app.py
    run_fastbt 0 --no-args core
    assert_matches "$output" '^Failed in: .*python_extension.c'
    assert_matches "$output" '^Place: load at .*app.py:2 \(thread 1, Python\) \[likely\]$'
    run_json core
    assert_json .cause.python.in_signature true
}

@test "the only thread, aborted from outside while it waits for another, is a hang" {
    # shellcheck disable=SC2016
    printf '%s\n' 'import os, queue' 'def collect(): queue.Queue().get()' \
        'os.system("(until grep -q futex /proc/$PPID/wchan || [ $((n += 1)) = 20 ]; do sleep .1; done; kill -ABRT $PPID) &")' \
        'collect()' >app.py
    crash "$PYTHON" app.py
    run_fastbt 0 --no-args core
    assert_matches "$output" '^Cause: possible hang: 1 thread waits in Queue.get at app.py:2'
    assert_matches "$output" '^Place: collect at .*app.py:2 '
    refute_contains "$output" 'Failed in:'
}
