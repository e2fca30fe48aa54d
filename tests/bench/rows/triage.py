"""A pile of cores, and what the summary costs."""

import statistics
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness import (COLD_ARGUMENTS, Bench, Row, Subject, faster, gdb, measure,
                     phase_milliseconds)

CORES = 1000


def triage(bench: Bench, folder: Path, name: str) -> Subject:
    return Subject(name, [bench.build / "fastbt", "triage", *COLD_ARGUMENTS, folder])


def bench_triage(bench: Bench) -> Iterator[Row]:
    work, pile = f"triage of {CORES:,} cores", bench.crash("pile", CORES)
    ours, tenth, peer = measure(triage(bench, pile / "cores", "fastbt"),
                                triage(bench, pile / "tenth", "a tenth"), gdb(pile))
    yield faster(work, ours, replace(peer, name="gdb, each", seconds=peer.seconds * CORES), 200)
    ratio = ours.megabytes / tenth.megabytes
    yield Row(work, f"{ours.megabytes:,.0f} MB", f"{tenth.megabytes:,.0f} MB, {tenth.name}",
              f"{ratio:.2f}x the memory", "at most 1.2x", ratio <= 1.2)


def bench_summary(bench: Bench) -> Iterator[Row]:
    for work, crash in ("a small core", bench.crash("pile", CORES)), \
            ("1,000 threads", bench.crash("threads", 1000)):
        summary = statistics.median(phase_milliseconds(bench.cold_command(crash))["summary"]
                                    for _ in range(15)) / 1000
        share = summary / (measure(bench.cold(crash))[0].seconds - summary)
        yield Row(f"summary, {work}", f"{share:.1%}", "", "added to a run", "at most 5%",
                  share <= 0.05)
