#!/usr/bin/env bats
# Python's values. PYTHONS names more interpreters than Debian's.

load helpers

PYTHON=/usr/bin/python3
export LC_ALL=C.UTF-8

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    crash "$PYTHON" "$PROGRAMS/python_values.py"
}

# ask_about_python COMMAND...: the answers, without addresses.
ask_about_python() {
    local options=() command
    for command; do options+=(-ex "$command"); done
    run_fastbt 0 -batch -iex 'set auto-load off' -ex 'echo ANSWERS\n' "${options[@]}" "$PYTHON" \
        "$BATS_FILE_TMPDIR/core"
    output=$(sed -E '1,/^ANSWERS/d; s/ at 0x[0-9a-f]+//g' <<<"$output")
}

assert_like_repr() {
    run_fastbt 0 --json --full "$1/core"
    assert_equal "$(json '.threads[0].frames[].python[]? | select(.function == "inner") |
        (.arguments + .locals)[] | "\(.name) = \(.value)"' | sort)" "$(sort "$1/expected")"
}

@test "a frame's variables are what repr makes of f_locals" {
    assert_like_repr "$BATS_FILE_TMPDIR"
    for python in ${PYTHONS-}; do
        echo "$python"
        crash "$python" "$PROGRAMS/python_values.py"
        assert_like_repr .
    done
}

@test "a report has the arguments, --full the locals, and --no-args neither" {
    run_fastbt 0 "$BATS_FILE_TMPDIR/core"
    assert_contains "$output" \
        " (path='/data/users.csv', captured=[...], flag=True, rest=(...), options={...})"$'\n'
    run_fastbt 0 --full "$BATS_FILE_TMPDIR/core"
    assert_contains "$output" $'\n      captured = [5]\n'
    assert_contains "$output" $'\n      LIMIT = 7\n'
    run_fastbt 0 --no-args "$BATS_FILE_TMPDIR/core"
    refute_contains "$output" users.csv
}

@test "py-print shows objects by class and attributes, within the limits" {
    ask_about_python py-up 'py-print '{point,slotted,ordered,pair,LIMIT,len} 'set print elements 3' \
        'py-print long' py-down 'py-print path' 'set print max-depth 1' 'py-print named'
    assert_equal "$(grep -v '^ ' <<<"$output")" \
        "local 'point' = <Point(x=1, y=[<Point(x=2, y=<Point object>)>])>
local 'slotted' = <Slotted(set=<Slotted object>)>
local 'ordered' = <collections.OrderedDict {'b': 2, 'a': 1}>
local 'pair' = <Pair (1, 2)>
global 'LIMIT' = 7
builtin 'len' = <built-in function len>
local 'long' = [0, 1, 2, ...]
local 'path' = '/da'...
local 'named' = {'b': 1, 'a': {...}}"
}

@test "py-locals and py-list are of the selected frame" {
    line=$(grep -n 'os.abort' "$PROGRAMS/python_values.py" | cut -d: -f1)
    ask_about_python py-locals py-list
    assert_contains "$output" $'\noptions = {\'key\': None}\n'
    assert_contains "$output" ">$line            os.abort()"
}

@test "a PyObject * is followed by its object, unless that was freed" {
    read -ra flags < <("$PYTHON-config" --embed --includes --ldflags | xargs)
    gcc -g -o prog "$PROGRAMS/python_objects.c" "${flags[@]}"
    crash ./prog
    run_fastbt 0 -batch -ex 'frame function main' -ex 'print row' \
        -ex 'print/r row' -ex 'print freed' ./prog core
    assert_equal "$(sed -En '/^[$]/{s/0x[0-9a-f]+/ADDRESS/g; p}' <<<"$output")" \
        "\$1 = (PyObject *) ADDRESS {'id': [7, 2.5]}
\$2 = (PyObject *) ADDRESS
\$3 = (PyObject *) ADDRESS <freed object at ADDRESS>"
}
