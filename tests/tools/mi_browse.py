#!/usr/bin/python3
"""Browses a core over GDB/MI as an editor does, and prints each request and its result record.

Requests come on standard input, one to a line. Two more than MI's are understood:

  unfold DEPTH EXPRESSION    asks all about a variable object and its descendants
  browse FRAMES              lists every stack, then unfolds some variables of that many frames
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Sequence
from typing import TextIO

STRING = r'"((?:[^"\\]|\\.)*)"'
QUESTIONS = "evaluate-expression", "show-attributes", "info-type", "info-path-expression"


def fields(name: str, record: str) -> list[str]:
    return [value for key, value in re.findall(rf"([\w-]+)={STRING}", record) if key == name]


def spread(items: Sequence[str], count: int) -> list[str]:
    """That many, evenly from all."""
    count = min(count, len(items))
    return [items[number * len(items) // count] for number in range(count)]


class Client:
    def __init__(self, command: Sequence[str], transcript: TextIO) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        text=True, errors="replace")
        self.transcript = transcript
        self.root_count = 0

    def ask(self, request: str) -> str:
        assert self.process.stdin and self.process.stdout
        print(f"7{request}", file=self.process.stdin, flush=True)
        for line in self.process.stdout:
            if line.startswith("7^"):
                # An error's words are each tool's own.
                record = "^error" if line.startswith("7^error") else line[1:].rstrip()
                print(request, record, sep="\n", file=self.transcript)
                return record
        sys.exit(f"no reply to {request}")

    def unfold_object(self, name: str, depth: int, breadth: int) -> None:
        for question in QUESTIONS:
            self.ask(f'-var-{question} "{name}"')
        if depth:
            children = self.ask(f'-var-list-children --simple-values "{name}" 0 100')
            for child in spread(fields("name", children), breadth):
                self.unfold_object(child, depth - 1, breadth)

    def unfold(self, expression: str, depth: int, breadth: int = 100, frame: str = "") -> None:
        self.root_count += 1
        name = f"v{self.root_count}"
        if self.ask(f'-var-create {frame}{name} * "{expression}"') != "^error":
            self.unfold_object(name, depth, breadth)

    def list_stacks(self) -> list[str]:
        """Returns the options that select each frame with a line."""
        frames = []
        for thread in fields("id", self.ask("-thread-info")):
            self.ask(f"-stack-info-depth --thread {thread} 200")
            stack = self.ask(f"-stack-list-frames --thread {thread} 0 199")
            self.ask(f"-stack-list-arguments --thread {thread} --no-values 0 199")
            frames += [f"--thread {thread} --frame {fields('level', frame)[0]} "
                       for frame in stack.split("frame={")[1:] if fields("line", frame)]
        return frames

    def browse(self, frame_count: int) -> None:
        for frame in spread(self.list_stacks(), frame_count):
            self.ask(f"-stack-info-frame {frame}")
            names = fields("name", self.ask(f"-stack-list-variables {frame}--simple-values"))
            for name in spread(sorted(set(filter(str.isidentifier, names))), 3):
                self.unfold(name, depth=4, breadth=2, frame=frame)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", nargs=argparse.REMAINDER, help="a debugger that speaks MI")
    client = Client(parser.parse_args().command, sys.stdout)
    for line in sys.stdin.read().splitlines():
        match line.split(" ", 2):
            case ["unfold", depth, expression]:
                client.unfold(expression, int(depth))
            case ["browse", frame_count]:
                client.browse(int(frame_count))
            case _:
                client.ask(line)
    client.process.communicate()
    return 0


if __name__ == "__main__":
    sys.exit(main())
