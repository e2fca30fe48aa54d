#!/usr/bin/env bats
# GDB/MI: its records and streams, and the commands about threads, frames, memory, code and files.
# shellcheck disable=SC2016

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    g++ -g -pthread -o prog "$PROGRAMS/browsed.cc"
    crash ./prog
}

teardown() {
    if [[ -n ${waiter-} ]]; then kill "$waiter"; fi
}

PROG=$BATS_FILE_TMPDIR/prog CORE=$BATS_FILE_TMPDIR/core

# The output syntax of gdb's manual.
GRAMMAR='(?(DEFINE)(?<string>"(?:[ !#-\[\]-~]++|\\[ntr"\\]|\\[0-7]{3})*+")(?<result>[\w-]+=(?&value))'
GRAMMAR+='(?<value>(?&string)|\{(?:(?&result)(?:,(?&result))*)?\}'
GRAMMAR+='|\[(?:(?&value)(?:,(?&value))*|(?&result)(?:,(?&result))*)?\]))'
GRAMMAR+='^(?:\(gdb\) |[~&](?&string)|\d*[\^=*][a-z-]+(?:,(?&result))*)$'

# serve ARGUMENT... <REQUESTS: sets $output, every line of which must be a record.
serve() {
    run_fastbt 0 "$@"
    assert_empty "$stderr"
    assert_empty "$(grep -avP "$GRAMMAR" <<<"$output")"
}

# send REQUEST...: about the core. Their tokens count from 1.
send() {
    serve --interpreter=mi "$PROG" "$CORE" < <(printf '%s\n' "$@" | nl -w 1 -s '')
}

# reply TOKEN
reply() {
    sed -n "s/^$1^//p" <<<"$output"
}

@test "replies are gdb's" {
    printf '%s\n' -thread-info -list-thread-groups -stack-list-frames "-file-exec-and-symbols \"$PROG\"" \
        -file-list-exec-source-file "-target-select core $CORE" -thread-info '-thread-info 2' \
        '-thread-info 9' -thread-list-ids '-list-thread-groups i1' -list-thread-groups \
        -stack-list-frames '-stack-list-frames 1 1' '-stack-list-frames 30 40' -stack-info-depth \
        '-stack-info-depth 2' '-stack-info-frame --thread 1 --frame 2' -stack-info-frame \
        '-stack-select-frame 1' -stack-info-frame '-stack-info-frame --thread 2' -stack-info-frame \
        '-thread-select 2' -stack-info-frame '-thread-select 1' '-stack-info-frame --thread 7' \
        '-interpreter-exec console "up" "p nothing"' -stack-info-frame '-data-list-register-names 0 7 16' \
        '-data-list-register-values x 6 7 16' '-data-list-register-values --thread 1 --frame 2 N 7 16' \
        '-data-list-register-values r 0' '-data-list-register-values x 9999' \
        '-data-read-memory-bytes -o 1 &counter 3' '-data-read-memory-bytes 0 4' \
        '-data-read-memory &counter x 2 2 1 .' '-data-read-memory &counter d 1 1 4' \
        '-data-disassemble -s $pc -e "$pc + 8" -- 0' '-data-disassemble -s $pc -e "$pc + 8" -- 2' \
        '-data-disassemble -a work -- 5' '-data-disassemble -f browsed.cc -l 22 -n 3 -- 0' \
        '-symbol-info-variables --name ^forged$' '-symbol-info-types --name ^point$' \
        '-file-list-exec-source-files --basename ^browsed' '-gdb-set print elements 7' \
        '-gdb-show print elements' '-gdb-show prompt' -environment-pwd '-environment-directory /tmp' \
        '-complete "info thr"' '-info-gdb-mi-command thread-info' -list-target-features -exec-next \
        '-gdb-set stop-on-solib-events 1' '-gdb-set dprintf-style call' -trace-status \
        -no-such-command -gdb-exit | nl -w 1 -s '' >requests
    gdb -nx -i=mi <requests 2>/dev/null | grep '^[0-9]' >expected
    serve -nx -i=mi <requests
    assert_no_diff expected <(grep '^[0-9]' <<<"$output")
}

@test "loading and selecting are announced" {
    serve -i mi2 <<<"1-target-select core $CORE
2-interpreter-exec console \"thread 2\"
3-thread-select 1
4-target-detach"
    assert_equal "$(grep -oE '^(=thread[a-z-]*,id="\w+"|[0-9]\^\w+)' <<<"$output" | paste -s -d ' ')" \
        '=thread-group-added,id="i1" =thread-group-started,id="i1" =thread-created,id="1"'\
' =thread-created,id="2" 1^connected =thread-selected,id="2" 2^done 3^done =thread-exited,id="1"'\
' =thread-exited,id="2" =thread-group-exited,id="i1" 4^done'
    assert_matches "$output" '^=library-loaded,id="[^"]*/libc.so.6"'
}

@test "console commands write to the streams, and children cannot touch the protocol" {
    send 'print/x counter' 'print nothing' '-interpreter-exec console "shell cat; echo ^done"' \
        'python print(6 * 7)' '-gdb-show architecture' 'show architecture'
    assert_contains "$output" $'&"print/x counter\\n"\n~"$1 = 0x1020304\\n"\n1^done'
    assert_equal "$(reply 2)" 'error,msg="No symbol \"nothing\" in current context."'
    assert_contains "$output" $'~"^done\\n"\n3^done'
    assert_contains "$output" $'~"42\\n"\n4^done'
    assert_contains "$output" '(currently \"i386:x86-64\")'
    serve -i=mi3 <<<$'define twice\nprint 2 * $arg0\nend\n1twice 4'
    assert_contains "$output" $'~"$1 = 8\\n"\n1^done'
}

@test "text from the core stays text" {
    send 'printf "%s", forged' '-stack-select-frame 1' '-thread-select 1' 'frame 1'
    assert_contains "$output" 'forged=\\\"1\\\"\\n(gdb) \\n\\033[2J'
    assert_equal "$(grep -c '^[0-9]*^' <<<"$output")" 4
    assert_equal "$(grep -c '^(gdb)' <<<"$output")" 5
}

@test "what would run or change the process is refused, and the client carries on" {
    send '-break-insert -f main' -exec-run -exec-continue '-data-write-memory-bytes &counter 00' \
        '-catch-throw' -break-list '-data-read-memory-bytes &counter 4'
    assert_equal "$(grep -c '^[1-5]^error,msg="[^"]*"$' <<<"$output")" 5
    assert_contains "$(reply 6)" 'nr_rows="0"'
    assert_contains "$(reply 7)" 'contents="04030201"'
}

@test "a malformed or oversized line gets an error, and the next is served" {
    {
        printf '1-stack-list-frames "open\n2-thread-info\0\n3-stack-info-depth --thread 1 --thread 1\n'
        printf '4-stack-info-frame --frame -1\n5-data-read-memory-bytes 0 99999999999\n6-%s\n' $'\xff'
        printf '7-data-read-memory 0 x 8 9223372036854775807 2\n8-data-disassemble -s 0 -e -1 -- 0\n9-complete '
        head -c 5000000 /dev/zero | tr '\0' x
        printf '\r\n10-stack-info-depth\r\n11-stack-info-depth 1'
    } >requests
    serve -i=mi "$PROG" "$CORE" <requests
    assert_equal "$(grep -o '^[0-9]*^[a-z]*' <<<"$output" | paste -s -d ' ')" "$(echo {1..9}^error {10,11}^done)"
    assert_contains "$(reply 9)" 'longer than the limit'
    assert_equal "$(reply 10)" 'done,depth="3"'
}

@test "pages of a deep stack add up to the whole" {
    build gcc recursion.c -O2
    crash ./prog 700
    PROG=prog CORE=core send -stack-list-frames '-stack-list-frames '{0\ 499,500\ 649,650\ 700,701\ 720}
    assert_contains "$(reply 3)" 'frame={level="649"'
    assert_equal "$(reply '[234]' | grep -o 'frame={[^}]*}')" "$(reply 1 | grep -o 'frame={[^}]*}')"
    assert_contains "$(reply 5)" 'Not enough frames'
}

@test "memory is given as far as it can be read" {
    send 'info proc mappings'
    local start
    start=$(grep -m 1 -oE '0x[0-9a-f]{8,}.*/prog' <<<"$(grep -v ' at \|#0' <<<"$output")" | cut -d ' ' -f 1)
    send "-data-read-memory-bytes -o -5 $start 9"
    assert_matches "$(reply 1)" '^done,memory=\[\{begin="\w+",offset="0x0+5",end="\w+",contents="7f454c46"\}\]$'
}

@test "a frame's full name follows the source's new place" {
    mkdir 'new place'
    cp "$PROGRAMS/browsed.cc" 'new place'
    send "-gdb-set substitute-path $PROGRAMS /nowhere" -stack-info-frame '-environment-directory "new place"' \
        -stack-info-frame "-data-disassemble -f \"$PWD/new place/browsed.cc\" -l 22 -n 1 -- 0"
    assert_contains "$(reply 5)" 'func-name="_Z4work'
    assert_contains "$(reply 2)" 'fullname="/nowhere/browsed.cc"'
    assert_contains "$(reply 4)" "fullname=\"$(pwd -P)/new place/browsed.cc\""
}

@test "a container's children can be counted before they are listed" {
    send -enable-pretty-printing '-var-create --thread 1 --frame 2 a * primes' -enable-child-counts \
        '-var-create --thread 1 --frame 2 b * primes'
    assert_contains "$(reply 2)" 'numchild="0"'
    assert_contains "$(reply 4)" 'numchild="3"'
}

@test "Fortran's modules are listed as gdb lists them" {
    printf '%s\n' 'module grid' 'real :: cells(3)' contains 'subroutine clear' 'cells = 0' 'end subroutine' \
        'end module' 'use grid' 'call clear' end >grid.f90
    gfortran -g -o grid grid.f90
    printf '%s\n' 1-symbol-info-modules 2-symbol-info-module-functions \
        '3-symbol-info-module-variables --module grid' >requests
    serve -i=mi grid <requests
    assert_no_diff <(gdb -nx -i=mi grid <requests | grep '^[0-9]') <(grep '^[0-9]' <<<"$output")
}

@test "a process is attached to, said to be stopped, and let go" {
    mkfifo ready
    "$PROG" wait >ready 3>&- &
    waiter=$!
    read -r <ready
    serve -i=mi <<<"1-target-attach $waiter
2-thread-info 2
3-exec-continue
4-target-detach"
    assert_matches "$(grep -A 1 '^1^done$' <<<"$output")" '^\*stopped,frame=.*,thread-id="1",stopped-threads="all"$'
    assert_matches "$(reply 2)" 'name="prog",frame=\{level="0",addr="\w+",func="spin"'
    assert_contains "$(reply 3)" 'only reads a process'
    assert_equal "$(reply 4)" 'done'
    assert_matches "$(cat "/proc/$waiter/status")" '^TracerPid:\s0$'
}

@test "SIGINT cancels a request, and the next is served" {
    serve -i=mi <<<$'1-interpreter-exec console "shell kill -INT $PPID"\n2print 5'
    assert_equal "$(reply 1)" 'error,msg="Quit"'
    assert_contains "$output" $'~"$1 = 5\\n"\n2^done'
}

@test "new-ui serves another terminal beside the prompt" {
    printf '%s\n' "mi 1-target-select core $CORE" 'frame 2' 'mi 2-stack-info-frame' \
        'mi 3-interpreter-exec console "print 11"' 'server print 22' 'new-ui mi /dev/null' |
        "$TOOLS/second_terminal.py" "$FASTBT" --interpreter=console -q
    assert_matches "$(cat mi.txt)" '^=thread-selected,id="1",frame=\{level="2"'
    assert_matches "$(cat mi.txt)" '^2\^done,frame=\{level="2",addr="\w+",func="main"'
    assert_contains "$(cat mi.txt)" '~"$1 = 11\n"'
    assert_contains "$(cat console.txt)" '$2 = 22'
    assert_contains "$(cat console.txt)" '/dev/null is not a terminal'
    refute_contains "$(cat console.txt)" '= 11'
}

@test "under the name gdb, the version is one that clients can parse" {
    ln -s "$FASTBT" gdb
    assert_matches "$(./gdb --version | head -n 1)" '^GNU gdb \(fastbt [0-9.]+\) 13\.1$'
    assert_matches "$("$FASTBT" --version)" '^fastbt [0-9.]+$'
    run_fastbt 2 --interpreter=mi1
}
