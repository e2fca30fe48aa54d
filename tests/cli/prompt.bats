#!/usr/bin/env bats
# fastbt debug, through a pseudo-terminal.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    crash_sample gcc sample.c -O2
    export CORE=$PWD/core PROG=$PWD/prog
}

# converse STATUS [AWAITED KEYS]...
converse() {
    run "-$1" "$TOOLS/type_at_prompt.py" "$FASTBT" debug "$CORE" "$PROG" < <(printf '%s\n' "${@:2}")
}

@test "the prompt opens at the crash's place, and Ctrl-D leaves" {
    local cause
    cause=$("$FASTBT" "$CORE" "$PROG" | grep -m1 '^Cause')
    converse 0 '(fastbt) ' 'frame\n' '\n(fastbt) ' '\x04'
    assert_contains "${output//$'\n    '/ }" "$cause" # it is wrapped to the terminal
    assert_matches "$output" '^#[1-9][0-9]* .* at .*sample.c:'
}

@test "Enter repeats, the arrow recalls, and Tab completes" {
    converse 7 '(fastbt) ' 'frame 0\n' '\n(fastbt) ' 'up\n' '\n(fastbt) ' '\n' \
        '\n(fastbt) ' '\x1b[A\n' '\n(fastbt) ' 'sho\tpri\tpret\t\n' \
        'is off.\r\n(fastbt) ' 'info s\t' 'sharedlibrary' '\x15quit 7\n'
    assert_matches "$output" '^#2 '
    assert_matches "$output" '^#3 '
}

@test "Ctrl-C ends a command, a line or a block, and not the program" {
    converse 5 '(fastbt) ' 'while 1\n' '>' 'echo again\\n\n' '\n >' 'end\n' 'again\r\nagain' '\x03' \
        'Quit\r\n(fastbt) ' 'quit 1' 'quit 1' '\x03' 'Quit\r\n(fastbt) ' 'if 1\n' '>' 'quit 2\n' \
        '\n >' '\x03' 'Quit\r\n(fastbt) ' 'quit 5\n'
}

@test "a compressed core answers as the plain one does" {
    local commands=$'info auxv\ntfaas info locals\nthread apply all bt full'
    zstd -q "$CORE" -o core.zst
    run_fastbt 0 debug core.zst "$PROG" <<<"$commands"
    assert_contains "$output" 'AT_EXECFN'
    assert_equal "$output" "$("$FASTBT" debug "$CORE" "$PROG" <<<"$commands")"
}

@test "without a core, no prompt" {
    run_fastbt 1 debug absent <<<'echo ran'
    assert_contains "$stderr" 'absent: No such file'
    assert_empty "$output"
}

@test "typed lines are recalled at the next prompt, from a private file" {
    local file=$XDG_STATE_HOME/fastbt/history
    "$FASTBT" debug "$CORE" "$PROG" <<<'echo piped'
    run -0 "$TOOLS/type_at_prompt.py" "$FASTBT" -batch -ex 'echo batch' "$PROG" "$CORE" </dev/null
    [[ ! -e $XDG_STATE_HOME ]]
    converse 0 '(fastbt) ' 'p 6 * 7\n' '42\r\n(fastbt) ' '\x04'
    assert_equal "$(stat -c %a "$file" "${file%/*}" | xargs)" '600 700'
    chmod 644 "$file"
    converse 0 '(fastbt) ' '\x1b[A\n' '42\r\n(fastbt) ' 'set history save off\n' \
        '\n(fastbt) ' 'p "secret"\n' '"secret"\r\n(fastbt) ' '\x04'
    assert_equal "$(<"$file")" $'p 6 * 7\nset history save off'
    assert_equal "$(stat -c %a "$file")" 600
}

@test "the history is bounded, and two prompts at once lose no line" {
    local file=$XDG_STATE_HOME/fastbt/history name i pids=()
    mkdir -p "${file%/*}"
    seq -f 'echo old %g' 30000 >"$file"
    for name in a b; do
        for i in {1..20}; do
            printf '%s\n' '\n(fastbt) ' "echo $name$i\\\\n\\n"
        done | cat - <(printf '%s\n' '\n(fastbt) ' '\x04') >"$name.keys"
        "$TOOLS/type_at_prompt.py" "$FASTBT" debug "$CORE" "$PROG" <"$name.keys" >"$name.out" 3>&- &
        pids+=($!)
    done
    for i in "${pids[@]}"; do wait "$i"; done
    (($(wc -c <"$file") <= 131072))
    assert_equal "$(grep -cE '^echo [ab][0-9]+\\n$' "$file")" 40
    assert_equal "$(grep -vE '^echo ([ab].*|old 2[0-9]{4})$' "$file")" 'echo old 30000'
}

@test "a link in the history's place is left alone" {
    mkdir -p "$XDG_STATE_HOME/fastbt"
    echo precious >other
    ln -s "$PWD/other" "$XDG_STATE_HOME/fastbt/history"
    converse 3 '(fastbt) ' 'quit 3\n'
    assert_equal "$(<other)" precious
}

@test "the prompt has colour, but not a pipe, a log, -batch or NO_COLOR" {
    export PROMPT_TERM=xterm
    local colored='#0 .*'$'\e''\[[0-9;]*m'
    converse 0 '(fastbt) ' 'bt 1\n' '#0' '| bt | cat >piped\n' '(fastbt) ' \
        'set logging enabled on\n' 'Copying' 'bt\n' '#1' 'quit\n'
    assert_matches "$output" "$colored"
    # libc's frame is faint as a whole, and the program's is not.
    assert_matches "$output" '^'$'\e''\[[0-9;]+m#0 '
    assert_matches "$output" '^#[1-9].*'$'\e''.*sample.c'
    # The place's function has one style in the summary and in its frame.
    assert_contains "$(grep '^#' <<<"$output")" "$(sed -n 's/^Place: \([^ ]*\) .*/\1/p' <<<"$output") ("
    assert_equal "$(<piped)" "$("$FASTBT" -batch -ex 'echo =\n' -ex bt "$PROG" "$CORE" | sed '1,/^=$/d')"
    assert_equal "$(grep '^#' gdb.txt)" "$(<piped)"
    NO_COLOR=1 converse 0 '(fastbt) ' 'bt 1\n' '#0' 'quit\n'
    assert_empty "$(grep -E "$colored" <<<"$output")"
    converse 0 '(fastbt) ' 'set style enabled off\n' '(fastbt) ' 'bt 1\n' '#0' 'quit\n'
    assert_empty "$(grep -E "$colored" <<<"$output")"
    run -0 "$TOOLS/type_at_prompt.py" "$FASTBT" -batch -ex bt "$PROG" "$CORE" </dev/null
    refute_contains "$output" $'\e'
}

@test "shell and pipe answer as gdb's do" {
    cat >commands <<'END'
p $_shell_exitcode
echo before\n
shell echo one; exit 3
p $_shell_exitcode
!kill -TERM $$
p $_shell_exitcode
p $_shell_exitsignal
|echo abc\n|tr a-z A-Z|rev
pipe -d XX p 1 | 2 XX cat; exit 4
p $_shell_exitcode
p $_shell_exitsignal
END
    local ask=(-batch -nx -x commands -ex 'pipe' -ex 'pipe -d' -ex '| p 1' -ex '| p 1 |' -ex '| | cat' -ex '!false')
    run_fastbt 0 "${ask[@]}"
    assert_equal "$output" "$(gdb "${ask[@]}" 2>errors)"
    assert_equal "$stderr" "$(<errors)"
    run_fastbt 0 -batch -ex '!yes | head -1'
    assert_empty "$stderr"
}

@test "a pipe takes the last command, may close early, and has only its command's output" {
    run_fastbt 0 debug "$CORE" "$PROG" <<'END'
p 40 + 2
| | sed s/^.*=/first/
| | sed s/^.*=/second/
define forever
while 1
echo again\n
end
end
| forever | head -1
thread apply 1 -s pipe echo quiet\n | sed s/^/piped-/
echo alive\n
END
    assert_empty "$stderr"
    assert_contains "$output" 'first 42'
    assert_contains "$output" 'second 42'
    assert_equal "$(grep -c again <<<"$output")" 1
    assert_matches "$output" '(^| )piped-quiet$'
    assert_contains "$output" alive
}

@test "a shell gets none of our files, and Ctrl-C ends only it" {
    # shellcheck disable=SC2016
    converse 6 '(fastbt) ' '!ls -l /proc/$$/fd >open; echo started; exec sleep 60\n' \
        'started\r\n' '\x03' '(fastbt) ' 'quit 4 + $_shell_exitsignal\n'
    refute_contains "$(<open)" "$CORE"
    refute_contains "$(<open)" "$PROG"
}

@test "text that eval inserts reaches no shell" {
    cat >commands <<'END'
define runs
shell touch $arg0
end
eval "%s", "shell touch ran"
eval "shell touch %s", "ran"
eval "%ctouch ran", '!'
eval "pipe echo | touch %s", "ran"
eval "runs %s", "ran"
eval "alias later = %s", "shell touch ran"
later
eval "run $(touch %s)", "ran"
eval "set args $(touch %s)", "ran"
eval "set exec-wrapper touch %s", "ran"
eval "set environment BASH_ENV %s", "ran"
eval "shell touch number%d", 7
END
    run_fastbt 0 debug "$CORE" "$PROG" <commands
    assert_equal "$(grep -c 'once eval has inserted' <<<"$stderr")" 10
    assert_equal "$(echo *)" 'commands number7'
}

@test "info crash gives the report's summary, and keeps the selected frame" {
    run_fastbt 0 -batch -ex 'frame 1' -ex 'info crash' -ex 'echo =\n' -ex frame "$PROG" "$CORE"
    assert_equal "$(sed -n '/^Cause/,/^Signature/p' <<<"$output")" \
        "$("$FASTBT" "$CORE" "$PROG" | sed -n '/^Cause/,/^Signature/p')"
    assert_matches "$(sed '1,/^=$/d' <<<"$output")" '^#1 '
    run_fastbt 1 -batch -ex 'info crash'
    assert_contains "$stderr" 'No core file'
}
