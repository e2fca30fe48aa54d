"""A gdb script: runs the program up to the signal that would kill it, and writes ./core."""

import re
from pathlib import Path

import gdb


def survives_signal() -> bool:
    """Whether the program has a handler for the signal that has just stopped it."""
    number = int(gdb.parse_and_eval("$_siginfo.si_signo"))
    status = Path(f"/proc/{gdb.selected_inferior().pid}/status").read_text(errors="replace")
    caught = int(re.findall(r"^SigCgt:\s*(\w+)", status, re.MULTILINE)[0], 16)
    return bool(caught >> (number - 1) & 1)


gdb.execute("set disable-randomization off")
gdb.execute("set auto-solib-add off")
gdb.execute("run")
while survives_signal():
    gdb.execute("continue")
# The core's command is the running program's name and gdb's arguments, which are still env's.
words = Path(f"/proc/{gdb.selected_inferior().pid}/cmdline").read_text(errors="replace").split("\0")
gdb.set_parameter("args", " ".join(words[1:-1]))
gdb.execute("gcore core")
gdb.execute("kill")
