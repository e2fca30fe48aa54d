#!/usr/bin/env bats
# Scripts' printers, and which scripts are run unasked.
# shellcheck disable=SC2016 # the dollars are gdb's

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    build g++ script_printers.cc -O0 -DWITH_SECTION
    crash ./prog
    export HERE=$PWD SCRIPT=$BATS_TEST_DIRNAME/../programs/script_printers.py
    local name
    for name in prog-gdb named climbed; do
        echo "print('RAN $name', gdb.current_objfile().filename)" >"$name.py"
    done
    printf '%s\n' 'echo RAN commands\n' >prog-gdb.gdb
}

# scripted_answers TOOL COMMAND...
scripted_answers() {
    local commands=("${@:2}")
    "$1" -nx -batch -x "$SCRIPT" -ex 'echo START\n' "${commands[@]/#/--ex=}" "$HERE/prog" "$HERE/core" \
        2>errors | sed '1,/^START$/d'
}

@test "a script's printers give gdb's text, nested in built-in ones and around them" {
    local commands=(bt 'info args' 'info locals' 'bt full 1' 'p shapes[0]@11' 'p/x shapes[1]' 'p/r scene'
        'p/x handle' 'p reference' 'p letters' 'p derived' 'p mode' 'p -pretty -- shapes[9]@2'
        'p -max-depth 0 -- shapes[2]' 'p -elements 2 -- shapes[1]' 'p -elements 2 -- shapes[3]'
        'p -array-indexes -- shapes[10]' 'whatis shapes' 'ptype shape' 'whatis box' 'ptype Scene' 'whatis draw'
        'whatis/r box' 'disable type-printer shape' 'whatis box' 'python print(gdb.parse_and_eval("scene"))'
        'python print(gdb.default_visualizer(gdb.parse_and_eval("bag.numbers")).to_string())'
        'python printers.subprinters[0].enabled = False' 'bt 1' 'p list' 'bt -past-main 2' up 'bt 1' 'p (Handle)1')
    scripted_answers gdb "${commands[@]}" >expected
    assert_contains "$(<expected)" 'bag = {numbers = std::vector of length 2, capacity 2 = {4, 5}, label = "tools"}'
    scripted_answers "$FASTBT" "${commands[@]}" | assert_no_diff expected -
}

@test "a global lookup that throws on libstdc++'s classes does not hide their printers" {
    local commands=('python gdb.pretty_printers.append(lambda value: 1 / ("std::" not in str(value.type)) and None)'
        'python print(gdb.default_visualizer(gdb.parse_and_eval("bag.numbers")).to_string())' 'p bag.numbers')
    scripted_answers "$FASTBT" "${commands[@]}" | assert_no_diff <(printf '%s\n' 'std::vector of length 2, capacity 2' \
        '$1 = std::vector of length 2, capacity 2 = {4, 5}') -
    refute_contains "$(<errors)" ZeroDivisionError
}

@test "a printer that fails costs only its value" {
    scripted_answers "$FASTBT" 'p shapes[12]@5' 'p shapes[18]@2' >answer
    local failed='<error reading variable:'
    assert_contains "$(<answer)" "{$failed no heading>, Shape = {kind = 13, $failed no more>}, \
$failed Cannot access memory at address 0x0>, ..., $failed A printer cannot run that command.>}"
    assert_contains "$(<answer)" '[31m, {kind = 19, name = '
    refute_contains "$(<answer)" $'\e'
    assert_contains "$(<errors)" "Python Exception <class 'ValueError'>: no heading"
}

@test "Ctrl-C ends a printer that loops, and the next one works" {
    run -7 "$TOOLS/type_at_prompt.py" "$FASTBT" debug "$HERE/core" "$HERE/prog" < <(printf '%s\n' \
        '(fastbt) ' "source $SCRIPT\\n" '\n(fastbt) ' 'p shapes[17]\n' LOOPING '\x03' 'Quit\r\n(fastbt) ' \
        'p handle\n' '= handle 3' 'quit 7\n')
    refute_contains "$output" 'Python Exception'
}

@test "printers are listed and switched by name, apart from the built-in ones" {
    scripted_answers "$FASTBT" 'disable pretty-printer global drawing;Bag' 'info pretty-printer global draw' 'p bag' \
        'disable pretty-printer global builtin' 'p shape' 'p bag.label' >answer
    assert_contains "$(<answer)" $'1 printer disabled\n4 of 5 printers enabled\nglobal pretty-printers:
  drawing\n    Bag [disabled]\n    Mode\n    Shape\n$1 = {numbers = std::vector'
    assert_contains "$(<answer)" $'$2 = Shape = {kind = 0, text = un"quoted}\n$3 = {'
}

# ran OPTION...: the scripts that say that they ran.
ran() {
    (cd "$HERE" && "$FASTBT" "$@" prog core 2>&1) | awk '$1 == "RAN" { print $2 }' | xargs
}

@test "a program's own scripts run only where the safe path allows, and only for gdb's commands" {
    local allow="add-auto-load-safe-path $HERE" all='commands prog-gdb named climbed inner'
    assert_empty "$(ran -batch -ex bt)"
    assert_empty "$(ran -batch -iex "add-auto-load-safe-path $HERE/pro" -ex bt)"
    assert_equal "$(ran -batch -iex "$allow" -ex bt -ex bt)" "$all"
    assert_equal "$(ran -batch -iex "$allow/na*" -ex bt)" named
    assert_equal "$(ran -batch -iex "$allow" -iex 'set auto-load python-scripts off' -ex bt)" commands
    assert_empty "$(ran -batch -iex "$allow" -iex 'set auto-load off' -ex bt)"
    assert_empty "$(ran -batch -iex "$allow")"
    mkdir -p "debug$HERE"
    echo 'print("RAN filed")' >"debug$HERE/prog-gdb.py"
    mv "$HERE/prog-gdb.py" .
    assert_equal "$(ran -batch -iex "set debug-file-directory $PWD/debug" -ex bt)" filed
    assert_empty "$(ran -batch -iex "set debug-file-directory $PWD/debug")"
    assert_empty "$(ran --debug-dir "$PWD/debug" -batch -ex bt)"
    mv prog-gdb.py "$HERE"
    run_fastbt 0 -batch -ex 'info auto-load python-scripts' "$HERE/prog" "$HERE/core"
    assert_contains "$output" "No      $HERE/prog-gdb.py"
    assert_contains "$output" 'Builtin /usr/share/gdb/auto-load/'
}

@test "a library's script is found in the folders, and registers with that library" {
    local library
    library=$(realpath "$(g++ -print-file-name=libgcc_s.so.1)")
    mkdir -p "debug${library%/*}"
    echo 'print("RAN", gdb.current_objfile().filename.split("/")[-1])' >"debug$library-gdb.py"
    assert_equal "$(ran -batch -iex "set debug-file-directory $PWD/debug" -ex 'core-file core' -ex bt)" libgcc_s.so.1
}

@test "libc's and libstdc++'s scripts do not start Python" {
    run_fastbt 0 -batch -ex 'p bag' -ex 'shell cat /proc/$PPID/maps' "$HERE/prog" "$HERE/core"
    assert_contains "$output" /libc.so
    refute_contains "$output" libpython
}

@test "--script gives a plain report a script's printers, and keeps its output apart" {
    echo 'print("noise")' >noisy.py
    "$FASTBT" --script "$SCRIPT" --script noisy.py --full "$HERE/core" "$HERE/prog" >report 2>errors
    assert_contains "$(<report)" 'draw (shape=Shape = {...}, reference=Shape = {...}, handle=handle 3,'
    assert_equal "$(<errors)" noise
    "$FASTBT" --script "$SCRIPT" --script noisy.py --json "$HERE/core" "$HERE/prog" | python3 -m json.tool >report
    assert_contains "$(<report)" '"handle 3"'
    echo 'raise ValueError' >broken.py
    run_fastbt 1 --script broken.py "$HERE/core" "$HERE/prog"
}
