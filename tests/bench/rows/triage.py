"""A pile of cores, and what the summary costs."""

import statistics
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness import COLD_ARGUMENTS, Bench, Row, faster, gdb
from timing import Subject

CORES = 1000
BUGS = ("null", "check_balance", "free_twice")  # which the recipe takes in turn


def triage(bench: Bench, folder: Path, cores: int, name: str) -> Subject:
    groups = {rf"^ *{len(range(first, cores, len(BUGS)))}  {bug} at ": 1
              for first, bug in enumerate(BUGS)}
    return Subject(name, [bench.fastbt, "triage", *COLD_ARGUMENTS, folder], groups)


def bench_triage(bench: Bench) -> Iterator[Row]:
    work, pile = f"triage of {CORES:,} cores", bench.crash("pile", CORES)
    ours, tenth, peer = bench.measure(work, triage(bench, pile / "cores", CORES, "fastbt"),
                                      triage(bench, pile / "tenth", CORES // 10, "a tenth"),
                                      gdb(pile))
    yield faster(work, ours, replace(peer, name="gdb, each", seconds=peer.seconds * CORES), 200)
    ratio = ours.megabytes / tenth.megabytes
    yield Row(work, f"{ours.megabytes:,.0f} MB", f"{tenth.megabytes:,.0f} MB, {tenth.name}",
              f"{ratio:.2f}x the memory", "at most 1.2x", ratio <= 1.2)


def bench_summary(bench: Bench) -> Iterator[Row]:
    for work, crash in ("a small core", bench.crash("pile", CORES)), \
            ("1,000 threads", bench.crash("threads", 1000)):
        phase = replace(bench.cold(crash), phase="summary")
        (summary,) = bench.measure(f"summary, {work}", phase, choose=statistics.median)
        (whole,) = bench.measure(f"summary, {work}", bench.cold(crash))
        share = summary.seconds / (whole.seconds - summary.seconds)
        yield Row(f"summary, {work}", f"{share:.1%}", "", "added to a run", "at most 5%",
                  share <= 0.05)
