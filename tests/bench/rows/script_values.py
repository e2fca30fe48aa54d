"""A script's values, beside gdb's."""

from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Row, faster
from timing import Command, Subject

WALK = Path(__file__).resolve().parents[2] / "programs" / "long_list.py"


def bench_list_walk(bench: Bench) -> Iterator[Row]:
    work, crash = "a script walks a million list nodes", bench.crash("list")
    arguments: Command = ["-nx", "-batch", "-x", WALK, crash / "prog", crash / "core"]
    total = {"1000000 nodes, total 499999500000": 1}
    ours = Subject("fastbt", [bench.fastbt, *arguments], total)
    yield faster(work, *bench.measure(work, ours, Subject("gdb", ["gdb", *arguments], total)), 2)
