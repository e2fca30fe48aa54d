"""The same objects under gold and lld, and what `inspect` costs."""

import statistics
from collections.abc import Iterator
from dataclasses import replace

from harness import Bench, Row, faster, gdb, time_row, within
from rows.index import indexing
from timing import Subject

MOST_DIFFERENCE = 1.15


def linker_rows(bench: Bench, suffix: str) -> Iterator[Row]:
    crashes = [bench.crash("templates") / (linker + suffix) for linker in ("gold", "lld")]
    # At a few milliseconds, one lucky run moves a best time by more than the two may differ.
    subjects = [bench.cold(crash, name=crash.name) for crash in crashes]
    gold, lld = bench.measure("templates", *subjects, choose=statistics.median)
    peers = bench.measure("templates", *map(gdb, crashes))
    for crash, ours, peer in zip(crashes, (gold, lld), peers):
        yield faster(f"templates, {crash.name}", ours, peer)
    ratio = max(gold.seconds, lld.seconds) / min(gold.seconds, lld.seconds)
    yield time_row(f"templates, {lld.name}", lld, gold, f"{ratio - 1:.0%} apart",
                   f"at most {MOST_DIFFERENCE - 1:.0%}", ratio <= MOST_DIFFERENCE)


def bench_linkers(bench: Bench) -> Iterator[Row]:
    yield from linker_rows(bench, "")
    yield from linker_rows(bench, "-index")


def bench_inspect(bench: Bench) -> Iterator[Row]:
    work, crash = "ceph-osd, inspect", bench.crash("ceph")
    inspect = Subject("fastbt",
                      [bench.fastbt, "inspect", "--debug-dir", crash / "debug", crash / "prog"],
                      {r"^Compiler +GNU C\+\+": 1, r"^Functions with DWARF +[1-9][\d,]{4}": 1})
    ours, peer = bench.measure(work, inspect, replace(indexing(bench, crash), name="fastbt index"))
    yield within(work, ours, peer, 2)
