#!/usr/bin/env bats
# Running Python, and scripts' commands, parameters, functions and events.
# shellcheck disable=SC2016

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    crash_sample gcc sample.c -O0
    export CORE=$PWD/core PROG=$PWD/prog
}

# assert_as_in_gdb ARGUMENT...: the same output from the line "start" on.
assert_as_in_gdb() {
    local arguments=(-batch -ex 'echo start\n' "$@" "$PROG" "$CORE")
    # Or else gdb's output would come after that of a later child.
    PYTHONUNBUFFERED=1 gdb -nx "${arguments[@]}" 2>/dev/null | sed -n '/^start$/,$p' >expected
    run_fastbt 0 "${arguments[@]}"
    assert_no_diff expected <(sed -n '/^start$/,$p' <<<"$output")
}

@test "commands, parameters and functions answer as in gdb" {
    assert_as_in_gdb -x "$BATS_TEST_DIRNAME/../programs/script_commands.py"
    assert_contains "$output" "logging enabled False"
}

@test "blocks keep their indentation, and output keeps its order" {
    echo 'print(__name__, __file__); 1 / 0' >throws.py
    cat >commands <<'END'
define twice
  python
import os
for i in range(2):
    if i:
        os.system("echo child")
    print(21)
  end
end
twice
source throws.py
python-interactive i + 1
END
    assert_as_in_gdb -x commands
    assert_contains "$output" $'21\nchild\n21\n__main__ throws.py\n2'
    assert_contains "$stderr" ZeroDivisionError
}

@test "a script that throws fails, and one that exits sets the status" {
    echo '1 / 0' >throws.py
    run_fastbt 1 -batch -x throws.py
    run_fastbt 7 -batch -ex 'python import sys; sys.exit(7)' -ex 'echo after'
    assert_empty "$output"
    run_fastbt 3 -batch -ex 'python gdb.execute("quit 3"); print("after")'
    assert_empty "$output"
}

@test "a script reads the lines after its own, and dont_repeat holds" {
    cat >once.py <<'END'
class Once(gdb.Command):
    def invoke(self, argument, from_tty):
        self.dont_repeat()
        print(f"<{input()}>")
Once("once", gdb.COMMAND_USER)
END
    run_fastbt 0 -q -x once.py <<<$'once\nanswer\n\necho done'
    assert_equal "$output" $'(gdb) <answer>\n(gdb) (gdb) done(gdb) '
}

@test "a core's text stays text" {
    run_fastbt 0 -batch -ex 'python print("a\033[2J\0b\tc")'
    assert_equal "$output" $'a\\033[2J\\000b\tc'
    run_fastbt 1 -batch -ex 'eval "python %s", "print(1)"'
    assert_empty "$output"
    assert_contains "$stderr" 'No Python is run'
}

@test "only an unwinder or a filter that would change a backtrace is warned of, and once" {
    cat >unused.py <<'END'
from gdb.FrameDecorator import FrameDecorator
from gdb.unwinder import Unwinder, register_unwinder
class Loud(FrameDecorator):
    def function(self): return str(super().function()).upper()
class Filter:
    enabled, priority = True, 1
    def __init__(self, name, wrap): self.name, self.wrap, gdb.frame_filters[name] = name, wrap, self
    def filter(self, frames): return map(self.wrap, frames)
class Claims(Unwinder):
    def __call__(self, frame):
        return frame.create_unwind_info(None) if self.name == "all" and frame.read_register("pc") else None
Filter("loud", Loud), Filter("plain", FrameDecorator)
register_unwinder(None, Claims("all")), register_unwinder(gdb.current_progspace(), Claims("none"))
END
    run_fastbt 0 -batch -x unused.py -ex bt -ex bt "$PROG" "$CORE"
    assert_equal "$(grep -o 'does not use the [^;]*' <<<"$stderr")" \
        $'does not use the unwinder "all"\ndoes not use the frame filter "loud"'
    run_fastbt 1 -batch -ex 'python from gdb.xmethod import *' -ex 'print main()' \
        -ex 'python register_xmethod_matcher(None, XMethodMatcher("m"))' -ex 'print main()' \
        -ex 'print main()' "$PROG" "$CORE"
    assert_equal "$(grep -c xmethods <<<"$stderr")" 1
}

@test "events tell of a run" {
    cat >events.py <<'END'
gdb.events.new_objfile.connect(lambda event: print("event file", event.new_objfile.filename))
gdb.events.stop.connect(lambda event: print("event", event.stop_signal))
gdb.events.exited.connect(lambda event: print("event exit", event.exit_code))
gdb.events.gdb_exiting.connect(lambda event: gdb.execute(f"echo event quit {event.exit_code}"))
END
    run_fastbt 4 -batch -x events.py -ex 'handle SIGUSR1 nopass' -ex run -ex continue -ex 'quit 4' \
        --args /bin/sh -c 'kill -USR1 $$; exit 9'
    assert_matches "$output" '^event file .*/libc.so'
    assert_equal "$(grep '^event [^f]' <<<"$output")" $'event SIGUSR1\nevent exit 9\nevent quit 4'
}

@test "Ctrl-C ends a script that loops, and only that one" {
    printf '%s\n' 'print("loop" + "ing")' 'while True: pass' >loops.py
    run -5 "$TOOLS/type_at_prompt.py" "$FASTBT" debug "$CORE" "$PROG" < <(printf '%s\n' \
        '(fastbt) ' 'source loops.py\n' looping '\x03' 'Quit\r\n(fastbt) ' '\x03' 'Quit\r\n(fastbt) ' \
        'python gdb.execute(f"quit {sum(range(3)) + 2}")\n')
    refute_contains "$output" Traceback
}

@test "without libpython one line names the package, and other commands work" {
    mkdir broken
    for minor in {9..30}; do : >"broken/libpython3.$minor.so.1.0"; done
    LD_LIBRARY_PATH=$PWD/broken run_fastbt 0 -batch -ex 'python print(1)' -ex 'echo after'
    assert_equal "$output" after
    assert_matches "$stderr" '^Python scripts need the package libpython3\.[0-9]+\.$'
    PYTHONHOME=$PWD run_fastbt 0 -batch -ex 'python print(1)' -ex 'echo after'
    assert_equal "$output" after
    PYTHONHOME=/usr run_fastbt 0 -batch -ex 'python print(1)'
    assert_equal "$output" 1
}

@test "a script runs as it is when its turn comes, and warns once" {
    echo 'print("before")' >changed.py
    echo 'print(1 is 1)' >warns.py
    run_fastbt 0 -batch -ex "shell sed -i s/before/after/ changed.py" -x changed.py "$PROG" "$CORE"
    assert_equal "${lines[-1]}" after
    run_fastbt 0 -batch -x warns.py "$PROG" "$CORE"
    assert_equal "$(grep -c SyntaxWarning <<<"$stderr") ${lines[-1]}" '1 True'
}
