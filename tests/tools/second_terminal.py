#!/usr/bin/env python3
"""second_terminal.py DEBUGGER ARGUMENT...: drives a debugger as Eclipse does, by two terminals.

Each line of standard input is typed at the console, or after "mi " sent to the other terminal.
What each terminal shows is left in console.txt and mi.txt.
"""

import os
import pty
import select
import subprocess
import sys
import tty


def read_prompt(terminal: int) -> bytes:
    text = b""
    while not text.rstrip(b"\n").endswith(b"(gdb) "):
        if not select.select([terminal], [], [], 60)[0]:
            sys.exit(f"no prompt after {text!r}")
        text += os.read(terminal, 1)
    return text


def main() -> int:
    (console, their_console), (mi, their_mi) = pty.openpty(), pty.openpty()
    tty.setraw(their_mi)
    debugger = subprocess.Popen([*sys.argv[1:], "-ex", f"new-ui mi2 {os.ttyname(their_mi)}"],
                                stdin=their_console, stdout=their_console, stderr=their_console)
    try:
        shown = {console: read_prompt(console), mi: read_prompt(mi)}
        for line in sys.stdin:
            terminal = mi if line.startswith("mi ") else console
            os.write(terminal, line.removeprefix("mi ").encode())
            shown[terminal] += read_prompt(terminal)
        os.write(mi, b"-gdb-exit\n")
        status = debugger.wait(60)
    finally:
        debugger.kill()
    for name, terminal in ("console.txt", console), ("mi.txt", mi):
        with open(name, "wb") as file:
            file.write(shown[terminal])
    return status


if __name__ == "__main__":
    sys.exit(main())
