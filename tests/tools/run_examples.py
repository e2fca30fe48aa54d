#!/usr/bin/python3
"""run_examples.py PAGE...: runs the pages' `console` blocks, in one shell, in this directory.

A line that starts with `$ ` is a command, and one with `(fastbt) ` is typed at its prompt. The
others are what it must print, except for addresses, process ids, frames' numbers and spacing.
A line of `...` stands for any lines.
The `fastbt` on the PATH is used, so this also tries an installed one.
"""

import re
import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

PROMPT = "(fastbt) "


@dataclass
class Example:
    command: str
    typed: list[str] = field(default_factory=list)
    output: list[str] = field(default_factory=list)


def read_examples(page: Path) -> list[Example]:
    examples = []
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text(), flags=re.M | re.S):
        for line in block.splitlines():
            if line.startswith("$ "):
                examples.append(Example(line.removeprefix("$ ")))
            elif line.startswith(PROMPT):
                examples[-1].typed.append(line.removeprefix(PROMPT))
            else:
                examples[-1].output.append(line)
    return examples


def script(example: Example) -> str:
    command = example.command
    if example.typed:
        command = f"printf '%s\\n' {shlex.join(example.typed)} | {command}"
    return f"{command}\nprintf '\\0'\n"


def plain(lines: list[str]) -> list[str]:
    """The lines that are not empty, less what differs from run to run."""
    text = "\n".join(lines).replace(PROMPT, "")
    text = re.sub(r"0x[0-9a-f]{5,}", "ADDRESS", text)
    text = re.sub(r"(LWP|process) \d+", r"\1 PID", text)
    # The C library's frames depend on its version and on its debug package.
    text = re.sub(r"(#|frame )\d+", r"\1N", text)
    # A shell that runs a script says more of a crash than one at a terminal.
    text = re.sub(r".*(Segmentation fault) +(\(core dumped\)).*", r"\1 \2", text)
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def agrees(example: Example, output: str) -> bool:
    pattern = "".join("(.*\n)*" if line == "..." else re.escape(line + "\n")
                      for line in plain(example.output))
    return bool(re.fullmatch(pattern, "".join(line + "\n" for line in plain([output]))))


def main() -> int:
    examples = [example for page in sys.argv[1:] for example in read_examples(Path(page))]
    outputs = subprocess.run(["bash", "-c", "".join(map(script, examples))], text=True,
                             stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                             stderr=subprocess.STDOUT).stdout.split("\0")
    status = 0
    for example, output in zip(examples, outputs[:-1], strict=True):
        print("$", example.command)
        if not agrees(example, output):
            print("The page has:", *example.output, "But it printed:", output, sep="\n")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
