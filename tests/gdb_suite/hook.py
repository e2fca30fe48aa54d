"""The part of record.py that runs inside gdb.

At every prompt it looks at the command that just ran. If that only read, it goes to the journal in
$GDB_SUITE_OUT with its answer. The first one after any change of the program also saves the state:
the executable and, if it runs, a core.
"""

import json
import os
import re
from typing import Any

import gdb

MOST_STATES = 24
MOST_MEMORY = 200 << 20
READS = re.compile(
    r"(p|print|inspect|output|printf|call|pt|ptype|whatis|x|bt|backtrace|where|f|frame|up|down|l"
    r"|list|disas\w*|thread apply|faas|taas|tfaas|find|demangle|i(nfo?)? +(ar\w*|lo\w*|f|frame"
    r"|sym\w*|li\w*|sc\w*|vtbl|r|reg\w*|all-reg\w*|float|vector|ad\w*|s|stack|source|types?|fu\w*"
    r"|va\w*|macros?|common|modules?|threads))(?![\w.-])")
MOVES = re.compile(r"(f|frame|up|down|select-frame)\b")
PREPARES = re.compile(r"(select-frame|up-silently|down-silently|set +(var(iable)? +)?\$\w+ *=)")
SETTINGS = re.compile(
    r"(dir(ectory)?\b|set +(p|pr\w*|lang\w*|(input-|output-)?radix|listsize|backtrace"
    r"|filename-display|max-value-size|disassembly-flavor|(host-|target-|target-wide-)?charset"
    r"|case-sensitive|check|overload-resolution|fortran|opaque-type-resolution|substitute-path"
    r"|directories)\b)")
EVENTS = ("cont", "stop", "exited", "memory_changed", "register_changed", "inferior_call",
          "new_objfile", "clear_objfiles")


def quietly(command: str) -> str:
    return str(gdb.execute(command, to_string=True))


def selection() -> tuple[int, int]:
    """The selected thread and frame."""
    try:
        return gdb.selected_thread().global_num, gdb.selected_frame().level()
    except (gdb.error, AttributeError):
        return 0, 0


def can_dump(inferior: Any) -> bool:
    if any(thread.is_running() for thread in inferior.threads()):
        return False
    if inferior.connection.type != "native":
        return True
    with open(f"/proc/{inferior.pid}/statm") as sizes:
        return int(sizes.read().split()[0]) * os.sysconf("SC_PAGE_SIZE") <= MOST_MEMORY


class Recorder:
    def __init__(self, out: str) -> None:
        self.out = out
        self.number = 0
        self.changed = False
        self.saved = False
        self.selected = (0, 0)
        self.settings: list[str] = []
        self.pending: list[str] = []
        self.journal = open(f"{out}/journal", "a", buffering=1)
        self.live = open(f"{out}/live.{os.getpid()}", "rb")
        gdb.execute("set history size unlimited")
        for name in EVENTS:
            getattr(gdb.events, name).connect(self.on_change)
        gdb.events.before_prompt.connect(self.on_prompt)

    def on_change(self, _event: Any) -> None:
        self.changed = True

    def write(self, **entry: Any) -> None:
        self.journal.write(json.dumps(entry) + "\n")

    def last_command(self) -> str:
        """The line typed since the last prompt; nothing if there was none, or a block of them."""
        found = re.findall(r"^ *(\d+)  (.*)$", quietly("show commands"), re.M)
        if not found:
            return ""
        before, self.number = self.number, int(found[-1][0])
        return str(found[-1][1]).strip() if self.number == before + 1 else ""

    def save(self) -> bool:
        count = sum(name.endswith(".state") for name in os.listdir(self.out))
        if count >= MOST_STATES:
            return False
        stem = f"{self.out}/{count}"
        program, inferior = gdb.current_progspace().filename, gdb.selected_inferior()
        if inferior.pid:
            if not program or not can_dump(inferior):
                return False
            quietly(f"gcore {stem}.core")
        open(f"{stem}.state", "w").close()
        if program:
            os.link(program, f"{stem}.exe")  # The test may build another under the same name.
        self.write(state=count, program=program, core=bool(inferior.pid),
                   threads=len(inferior.threads()))
        level = self.selected[1]
        for command in self.settings + ([f"select-frame {level}"] if level else []) + self.pending:
            self.write(command=command)
        self.pending = []
        return True

    def note_question(self, command: str, answer: str) -> None:
        self.saved = self.saved or self.save()
        if not self.saved:
            return
        self.write(command=command, live=answer)
        thread, level = selection()
        if MOVES.match(command) and thread:  # So that a failure here costs only one answer.
            self.write(command=f"select-frame {level}")

    def note(self, command: str, answer: str) -> None:
        if self.changed or selection()[0] != self.selected[0]:
            self.saved, self.pending = False, []
        elif READS.match(command):
            self.note_question(command, answer)
        elif SETTINGS.match(command):
            self.settings = [other for other in self.settings if other != command] + [command]
            if self.saved:
                self.write(command=command)
        elif PREPARES.match(command):
            if self.saved:
                self.write(command=command)
            elif "$" in command:
                self.pending.append(command)

    def on_prompt(self) -> None:
        try:
            gdb.flush()
            self.note(self.last_command(), self.live.read().decode(errors="backslashreplace"))
        except (gdb.error, OSError, UnicodeError):
            self.saved = False
        self.live.read()
        self.changed, self.selected = False, selection()


gdb_suite_recorder = Recorder(os.environ["GDB_SUITE_OUT"])
