"""A pile of cores, and what the summary costs."""

import os
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness import COLD_ARGUMENTS, Bench, Row, aim, faster, gdb, memory
from timing import Command, Subject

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


def on_all_processors(bench: Bench, work: str, subject: Subject, megabytes: float,
                      most: int | None = None) -> Iterator[Row]:
    """`megabytes` is for each processor, of which the work can use `most`."""
    allowed = sorted(os.sched_getaffinity(0))[:most]
    alone = replace(subject, name="one processor",
                    command=["taskset", "--cpu-list", str(min(allowed)), *subject.command])
    ours, peer = bench.measure(work, subject, alone)
    yield faster(work, ours, peer, 0.8 * len(allowed))
    yield aim(faster(work, ours, peer, len(allowed)))
    yield memory(work, ours, peer, megabytes * len(allowed))


def linked(folder: Path, cores: list[Path], count: int) -> Path:
    folder.mkdir()
    for number in range(count):
        (folder / str(number)).symlink_to(cores[number % len(cores)].resolve())
    return folder


def bench_triage_large(bench: Bench) -> Iterator[Row]:
    """ceph-osd's cores. Each crash has its own copy of the program, which is read on its own."""
    crashes = [bench.crash("ceph"), bench.crash("ceph", 9)]
    plain = [crash / "core" for crash in crashes]
    processors = len(os.sched_getaffinity(0))

    def subject(folder: Path, cores: list[Path], count: int) -> Subject:
        command: Command = [bench.fastbt, "triage", "--debug-dir", crashes[0] / "debug",
                            linked(folder, cores, count)]
        return Subject("fastbt", command, {rf"^ *{count}  fdatasync at .* ceph-osd ": 1},
                       setup=command)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compressed = [folder / f"{crash.name}.zst" for crash in crashes]
        for core, copy in zip(plain, compressed):
            subprocess.run(["zstd", "--quiet", core, "-o", copy], check=True)
        yield from on_all_processors(bench, "triage of large cores, second run",
                                     subject(folder / "plain", plain, 500 * processors), 50)
        yield from on_all_processors(bench, "triage of large cores in zstd, second run",
                                     subject(folder / "zstd", compressed, 10 * processors), 150)
        first = subject(folder / "first", plain, 20)
        first = replace(first, command=[*first.command, *COLD_ARGUMENTS], setup=())
        yield from on_all_processors(bench, "triage of two large programs", first, 250,
                                     len(crashes))


def bench_summary(bench: Bench) -> Iterator[Row]:
    for work, crash in ("a small core", bench.crash("pile", CORES)), \
            ("1,000 threads", bench.crash("threads", 1000)):
        phase = replace(bench.cold(crash), phase="summary")
        (summary,) = bench.measure(f"summary, {work}", phase, choose=statistics.median)
        (whole,) = bench.measure(f"summary, {work}", bench.cold(crash))
        share = summary.seconds / (whole.seconds - summary.seconds)
        yield Row(f"summary, {work}", f"{share:.1%}", "", "added to a run", "at most 5%",
                  share <= 0.05)
