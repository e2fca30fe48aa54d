"""Runs inside gdb: answers each question in a fork of its own, as if it were the only one."""

import json
import os
import time
from pathlib import Path

import gdb


def file_positions() -> dict[int, int]:
    """A fork shares them, so it would move them under the next one."""
    return {int(link.name): os.lseek(int(link.name), 0, os.SEEK_CUR)
            for link in list(Path("/proc/self/fd").iterdir()) if link.is_file()}


def answer(commands: list[str], path: Path) -> None:
    start = time.monotonic()
    texts = [gdb.execute(command, to_string=True) for command in commands]
    path.write_text(json.dumps({"seconds": time.monotonic() - start, "text": texts[-1]}))


def answer_each(folder: str) -> None:
    """Reads FOLDER/questions. Writes when the core was loaded, and a file for each answer."""
    Path(folder, "loaded").write_text(str(time.monotonic()))
    # This waits for the threads that finish gdb's index, which a fork would not have.
    gdb.lookup_global_symbol("no_such_name")
    positions = file_positions()
    for number, commands in enumerate(json.loads(Path(folder, "questions").read_text())):
        if not os.fork():
            try:
                answer(commands, Path(folder, str(number)))
            finally:
                os._exit(0)
        os.wait()
        for descriptor, position in positions.items():
            os.lseek(descriptor, position, os.SEEK_SET)
