#!/usr/bin/python3
"""Asks fastbt the questions that record.py saved, and exits 1 if a target is missed or it crashes.

An answer is the same as gdb's, withheld (an error, or less than gdb knows), or different. A score
is the mean over the tests, since a few of them ask thousands of questions. Questions that gdb
answers with an error do not count. A hash of its name puts each test in half a or b: work from a,
and b shows how well that carries over.
"""

import argparse
import collections
import gzip
import json
import os
import re
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from replay import Answer, Json, digest, is_chosen, plain, replay

VERDICTS = "same", "withheld", "different", "crash"
UNKNOWN = re.compile(r"<(error\b|optimized out|not saved|unavailable|incomplete type|unknown"
                     r"|invalid)|\(unknown\)|\?\?")
MAIN_FOLDERS = ["gdb.base", "gdb.cp", "gdb.opt", "gdb.rust", "gdb.threads", "libstdc++*"]
TARGETS = [("C, C++ and Rust", MAIN_FOLDERS, {"a": 92, "b": 90}),
           ("Fortran", ["gdb.fortran"], {"a": 60, "b": 60})]


class Result(NamedTuple):
    test: str
    command: str
    verdict: str
    want: Answer
    got: Answer


def half_of(test: str) -> str:
    return "ab"[digest(test)[-1] & 1]


def judge(want: Answer, got: Answer) -> str:
    if got.failed:
        return "withheld"
    wanted, given = plain(want.out).splitlines(), plain(got.out).splitlines()
    if wanted == given:
        return "same"
    only_knows_less = len(wanted) == len(given) and all(
        one == other or len(UNKNOWN.findall(other)) > len(UNKNOWN.findall(one))
        for one, other in zip(wanted, given))
    return "withheld" if only_knows_less else "different"


def score_state(tool: str, folder: Path, test: str, state: Json) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        core = state["core"] and Path(scratch, state["core"])
        if core:
            core.write_bytes(gzip.decompress((folder / f"{core.name}.gz").read_bytes()))
        answers, ending = replay(tool, state, core)
    for number, step in enumerate(state["steps"]):
        want = Answer(*step.get("answer", ("", "")))
        got = answers[number] if number < len(answers) else Answer("", ending)
        if number == len(answers):
            yield Result(test, step["command"], "crash", want, got)
        elif "answer" in step and not want.failed:
            yield Result(test, step["command"], judge(want, got), want, got)


def show(result: Result) -> None:
    print(f"== {result.verdict}: {result.test}: {result.command}")
    for mark, answer in ("-", result.want), ("+", result.got):
        for line in (answer.out.splitlines() + answer.err.splitlines())[:30]:
            print(mark, line[:400])


def print_row(title: str, results: list[Result], target: float = 0) -> bool:
    """Returns whether the target is met."""
    tests = collections.defaultdict(list)
    for result in results:
        tests[result.test].append(result.verdict == "same")
    score = statistics.mean(100 * statistics.mean(answers) for answers in tests.values())
    counts = collections.Counter(result.verdict for result in results)
    outcome = f"  at least {target}: {'pass' if score >= target else 'MISS'}" if target else ""
    print(f"{title:26}{len(tests):6}" + "".join(f"{counts[name]:10}" for name in VERDICTS)
          + f"{score:8.1f}{outcome}")
    return score >= target


def print_table(results: list[Result]) -> bool:
    print(f"{'':26}{'tests':>6}" + "".join(f"{name:>10}" for name in VERDICTS) + f"{'score':>8}")
    for folder in sorted({result.test.split("/")[0] for result in results}):
        print_row(folder, [result for result in results if is_chosen(result.test, [folder])])
    all_met = True
    for title, folders, targets in TARGETS:
        for half, target in targets.items():
            part = [result for result in results
                    if is_chosen(result.test, folders) and half_of(result.test) == half]
            if part and not print_row(f"{title}, half {half}", part, target):
                all_met = False
    return all_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("fastbt", type=os.path.abspath)
    parser.add_argument("tests", nargs="*", help="patterns such as gdb.cp or 'gdb.base/print*'")
    parser.add_argument("--half", choices=("a", "b"))
    parser.add_argument("--verbose", action="store_true", help="show each answer that is not gdb's")
    options = parser.parse_intermixed_args()

    results: list[Result] = []
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        for path in sorted(options.folder.glob("tests/*/*/test.json")):
            test = json.loads(path.read_text())
            name = test["name"]
            if is_chosen(name, options.tests) and options.half in (None, half_of(name)):
                for state in test["states"]:
                    results += score_state(options.fastbt, path.parent, name, state)
    if not results:
        parser.error("no such tests are recorded")
    for result in results:
        if result.verdict == "crash" or (options.verbose and result.verdict != "same"):
            show(result)
    all_met = print_table(results)
    return int(not all_met or any(result.verdict == "crash" for result in results))


if __name__ == "__main__":
    sys.exit(main())
