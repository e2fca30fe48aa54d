#!/usr/bin/python3
"""Browses a core over the Debug Adapter Protocol as an editor does, and prints what it is shown.

It lists every stack, and then unfolds some variables of some frames.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

from dap_client import Message, framed
from mi_browse import spread


class Browser:
    """Unlike the tests' client, it lets an adapter refuse a request or misnumber a message."""

    def __init__(self, command: Sequence[str]) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.sent = 0

    def ask(self, command: str, **arguments: Any) -> Message:
        assert self.process.stdin and self.process.stdout
        self.sent += 1
        request = {"seq": self.sent, "type": "request", "command": command, "arguments": arguments}
        self.process.stdin.write(framed(json.dumps(request).encode()))
        self.process.stdin.flush()
        while header := self.process.stdout.readline():
            self.process.stdout.readline()
            body = self.process.stdout.read(int(header.split()[1]))
            message = json.loads(body.decode(errors="replace"))
            if message.get("request_seq") == self.sent:
                return message.get("body") or {}
        sys.exit(f"no reply to {command}")

    def list_stacks(self) -> list[Message]:
        """Returns the frames that have a line."""
        frames = []
        for thread in self.ask("threads")["threads"]:
            frames += self.ask("stackTrace", threadId=thread["id"], levels=200)["stackFrames"]
        for frame in frames:
            print("frame", frame["name"])
        return [frame for frame in frames if frame["line"]]

    def unfold(self, parent: Message, depth: int) -> None:
        children = self.ask("variables", variablesReference=parent["variablesReference"],
                            count=100).get("variables", [])
        for child in children:
            print("variable", child["name"], child["value"])
        if depth:
            for child in spread([child for child in children if child["variablesReference"]], 2):
                self.unfold(child, depth - 1)

    def browse(self, frame_count: int) -> None:
        for frame in spread(self.list_stacks(), frame_count):
            for scope in self.ask("scopes", frameId=frame["id"])["scopes"]:
                if scope["name"] in ("Locals", "Arguments"):
                    self.unfold(scope, depth=3)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("attach", type=json.loads, help="the arguments of `attach`, as JSON")
    parser.add_argument("frames", type=int, help="how many to unfold")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="a debug adapter")
    options = parser.parse_args()
    browser = Browser(options.command)
    browser.ask("initialize", adapterID="browse")
    browser.ask("attach", **options.attach)
    browser.ask("configurationDone")
    browser.browse(options.frames)
    browser.process.kill()
    browser.process.wait()
    return 0


if __name__ == "__main__":
    sys.exit(main())
