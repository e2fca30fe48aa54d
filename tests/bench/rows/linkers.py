"""The same objects under gold and lld, and what `inspect` costs."""

import statistics
import tempfile
from collections.abc import Iterator
from dataclasses import replace

from harness import Bench, Row, Subject, faster, gdb, measure, time_row, within
from rows.index import from_empty, indexing

MOST_DIFFERENCE = 1.15


def linker_rows(bench: Bench, suffix: str) -> Iterator[Row]:
    crashes = [bench.crash("templates") / (linker + suffix) for linker in ("gold", "lld")]
    # At a few milliseconds, one lucky run moves a best time by more than the two may differ.
    gold, lld = measure(*(bench.cold(crash, name=crash.name) for crash in crashes),
                        choose=statistics.median)
    for crash, ours, peer in zip(crashes, (gold, lld), measure(*map(gdb, crashes))):
        yield faster(f"templates, {crash.name}", ours, peer)
    ratio = max(gold.seconds, lld.seconds) / min(gold.seconds, lld.seconds)
    yield time_row(f"templates, {lld.name}", lld, gold, f"{ratio - 1:.0%} apart",
                   f"at most {MOST_DIFFERENCE - 1:.0%}", ratio <= MOST_DIFFERENCE)


def bench_linkers(bench: Bench) -> Iterator[Row]:
    yield from linker_rows(bench, "")
    yield from linker_rows(bench, "-index")


def bench_inspect(bench: Bench) -> Iterator[Row]:
    crash = bench.crash("ceph")
    inspect = Subject("fastbt", [bench.build / "fastbt", "inspect", "--debug-dir", crash / "debug",
                                 crash / "prog"])
    with tempfile.TemporaryDirectory() as cache:
        index = from_empty(indexing(bench, crash, cache, "prog"), cache)
        ours, peer = measure(inspect, replace(index, name="fastbt index"))
    yield within("ceph-osd, inspect", ours, peer, 2)
