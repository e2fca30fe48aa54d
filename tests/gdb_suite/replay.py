"""A recorded state is a program, perhaps a core, and steps. This asks them of gdb or of fastbt."""

import fnmatch
import hashlib
import os
import re
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]

REPLAY_SECONDS = 20
NO_SYSTEM_DEBUG_FILES = "set debug-file-directory /nonexistent"


class Answer(NamedTuple):
    out: str
    err: str

    @property
    def failed(self) -> bool:
        return any(not line.lower().startswith("warning:")
                   for line in self.err.splitlines() if line)


def digest(test: str) -> bytes:
    return hashlib.sha256(test.encode()).digest()


def is_chosen(test: str, patterns: list[str]) -> bool:
    names = test, test.split("/")[0]
    return not patterns or any(fnmatch.fnmatch(name, each) for each in patterns for name in names)


def environment(**more: str) -> dict[str, str]:
    return {**os.environ, "LC_ALL": "C.UTF-8", "DEBUGINFOD_URLS": "", "TERM": "dumb", **more}


def plain(text: str) -> str:
    """Without the numbers of kept values, which one missing answer would shift."""
    return re.sub(r"(?m)^\$\d+ = ", "$ = ", text.replace("\r", "")).strip()


def replay(tool: str, state: Json, core: Path | None) -> tuple[list[Answer], str]:
    """The answer to each step that the tool finished, and how it ended if one is left."""
    line = [tool, "-batch", "-nx", "-iex", NO_SYSTEM_DEBUG_FILES]
    line += [word for setting in state["start"] for word in ("-iex", setting)]
    for command in [step["command"] for step in state["steps"]] + ["echo"]:
        # One mark in each stream: the second is an unknown command.
        line += ["-ex", "echo @next@", "-ex", "next-answer", "-ex", command]
    line += [str(path) for path in (state["program"], core) if path]
    try:
        done = subprocess.run(line, stdin=subprocess.DEVNULL, capture_output=True,
                              timeout=REPLAY_SECONDS, cwd=state["cwd"], env=environment())
        out, err, ending = done.stdout, done.stderr, f"exit status {done.returncode}"
    except subprocess.TimeoutExpired as late:
        out, err, ending = late.stdout or b"", late.stderr or b"", "hang"
    outs = out.decode(errors="backslashreplace").split("@next@")
    errs = re.split(r'.*"next-answer".*\n', err.decode(errors="backslashreplace"))
    refused_to_start = len(outs) == 1 and re.fullmatch(r"exit status [12]", ending)
    if refused_to_start:
        return [Answer("", errs[0] or ending)] * len(state["steps"]), ""
    answers = [Answer(*pair) for pair in zip(outs[1:-1], errs[1:])]
    return answers, ending if len(answers) < len(state["steps"]) else ""
