#!/usr/bin/python3
"""type_at_prompt.py COMMAND...: runs it on a pseudo-terminal, and exits with its status.

Standard input has pairs of lines: text to wait for, then keys to type, with Python's escapes.
"""

import os
import pty
import select
import signal
import sys

PATIENCE_SECONDS = 30


def read_until(terminal, pid, text):
    """Reads to the end if `text` is None."""
    seen = b""
    while text is None or text not in seen:
        if not select.select([terminal], [], [], PATIENCE_SECONDS)[0]:
            os.kill(pid, signal.SIGKILL)
            sys.exit(f"waited in vain for {text!r} after {seen[-500:]!r}")
        try:
            part = os.read(terminal, 65536)
        except OSError:
            if text is None:
                return
            sys.exit(f"it ended without {text!r} after {seen[-500:]!r}")
        seen += part
        sys.stdout.buffer.write(part.replace(b"\r", b""))


def main():
    script = sys.stdin.buffer.read()
    lines = [line.decode("unicode_escape").encode() for line in script.splitlines()]
    pid, terminal = pty.fork()
    if not pid:
        settings = {"TERM": os.environ.get("PROMPT_TERM", "dumb"), "EDITRC": os.devnull}
        os.execvpe(sys.argv[1], sys.argv[1:], {**os.environ, **settings})
    for awaited, keys in zip(lines[::2], lines[1::2]):
        read_until(terminal, pid, awaited)
        os.write(terminal, keys)
    read_until(terminal, pid, None)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


if __name__ == "__main__":
    sys.exit(main())
