#!/usr/bin/python3
"""check_assertions.py FILE...: refuses what lets a bats test pass although a step of it failed.

A test fails through errexit, which ignores a command before `&&` or after `!`, and all but the last
of a pipeline (bash's manual, "The Set Builtin"). shfmt parses the files.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

Node = dict[str, Any]
Finding = tuple[Node, str]

CHECK = re.compile(r"(assert|refute)_\w+|run_\w+|fail")
STATUS = re.compile(r"-\d*|!")


def descendants(tree: Any) -> Iterator[Node]:
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for child in tree:
            yield from descendants(child)


def words(command: Node) -> list[str]:
    """A simple command's words, as far as they are literal."""
    arguments = command.get("Args", []) if command.get("Type") == "CallExpr" else []
    return ["".join(part.get("Value", "") for part in word["Parts"][0].get("Parts", word["Parts"]))
            for word in arguments]


def checks_in(tree: Node) -> list[Node]:
    return [node for node in descendants(tree) if CHECK.fullmatch("".join(words(node)[:1]))]


def operator(command: Node, source: bytes) -> bytes:
    if command.get("Type") != "BinaryCmd":
        return b""
    return source[command["OpPos"]["Offset"]:][:2].strip()


def lost_statuses(statements: list[Node], is_result: bool, source: bytes) -> Iterator[Finding]:
    """is_result: the last statement's status is that of a function, a test or a subshell."""
    for statement in statements:
        command = statement.get("Cmd", {})
        counts = is_result and statement is statements[-1]
        if not counts and statement.get("Negated"):
            yield statement, "a failure after ! is ignored; use `run !`"
        if not counts and operator(command, source) == b"&&":
            yield statement, "a failure before && is ignored; give each command its own line"
        if operator(command, source):
            yield from lost_statuses([command["Y"]], True, source)
        elif command.get("Type") == "Block":
            yield from lost_statuses(command["Stmts"], counts, source)
        elif command.get("Type") == "IfClause":
            while command:
                yield from lost_statuses(command["Then"], counts, source)
                command = command.get("Else", {})
        for branch in command.get("Items", []):
            yield from lost_statuses(branch.get("Stmts", []), counts, source)
        yield from lost_statuses(command.get("Do", []), False, source)


def unchecked_runs(body: Node) -> Iterator[Finding]:
    """Each `run` must expect a status, or be followed by a use of $status before the next."""
    unchecked = None
    for node in descendants(body):
        if node.get("Value") == "status":
            unchecked = None
        if words(node)[:1] == ["run"]:
            if unchecked:
                break
            unchecked = None if any(map(STATUS.fullmatch, words(node)[1:3])) else node
    if unchecked:
        yield unchecked, "the status of this run is ignored; use `run -N` or run_fastbt"


def hidden_checks(node: Node) -> Iterator[Finding]:
    if node.get("Type") == "BinaryCmd":
        for check in checks_in(node["X"]):
            yield check, "a check before &&, || or | cannot end the test"
    elif node.get("Type") in ("CmdSubst", "ProcSubst"):
        for check in checks_in(node):
            yield check, "a check in a substitution cannot end the test"


def empty_subjects(node: Node, source: bytes) -> Iterator[Finding]:
    if node.get("Type") == "WordIter":
        for word in node.get("Items", []):
            if [part["Type"] for part in word["Parts"]] == ["CmdSubst"]:
                yield word, "a loop over $(...) may be over nothing; loop over ${list:?}"
    elif words(node)[:1] == ["assert_equal"] and source.endswith(b" ''", 0, node["End"]["Offset"]):
        yield node, "assert_equal refuses an empty text; use assert_empty"


def findings(tree: Node, source: bytes) -> Iterator[Finding]:
    for node in descendants(tree):
        if node.get("Type") in ("FuncDecl", "TestDecl"):
            yield from lost_statuses([node["Body"]], True, source)
            yield from unchecked_runs(node["Body"])
        elif node.get("Type") in ("Subshell", "CmdSubst", "ProcSubst"):
            yield from lost_statuses(node.get("Stmts", []), True, source)
        yield from hidden_checks(node)
        yield from empty_subjects(node, source)


def main() -> int:
    status = 0
    for path in sys.argv[1:] or sys.exit(__doc__):
        with open(path, "rb") as file:
            source = file.read()
        parsed = subprocess.check_output(["shfmt", "-ln=bats", "--to-json"], input=source)
        found = {(node["Pos"]["Line"], why) for node, why in findings(json.loads(parsed), source)}
        for line, why in sorted(found):
            print(f"{path}:{line}: {why}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
