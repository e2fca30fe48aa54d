"""A running process with 100 threads: how long it stands still, and the whole run."""

import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from expected import Expected
from harness import COLD_ARGUMENTS, Bench, BuildComparison, Row, faster, within
from timing import Measurement, Subject, run

THREADS, ROUNDS = 100, 15
STACKS: Expected = {r'wait_for_job \(queue=.*"orders"': THREADS}


@contextmanager
def started(program: Path) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen([program, "beat", str(THREADS)], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True, bufsize=1) as process:
        assert process.stdout and process.stdout.readline() == "ready\n"
        yield process


def longest_pause(process: "subprocess.Popen[str]") -> float:
    """In seconds, since the last call, as the process itself felt it."""
    assert process.stdin and process.stdout
    process.stdin.write("\n")
    return int(process.stdout.readline()) / 1e6


def pause(process: "subprocess.Popen[str]", subject: Subject) -> Measurement:
    pauses = []
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(ROUNDS):
            longest_pause(process)
            run(subject, subject.command, Path(cache), subprocess.DEVNULL)
            run(subject, ["sleep", "0.01"], Path(cache), subprocess.DEVNULL)
            pauses.append(longest_pause(process))
    return Measurement(subject.name, statistics.median(pauses), 0, 0, 0)


def attach(bench: Bench, pid: int) -> Subject:
    return Subject("fastbt", [bench.fastbt, *COLD_ARGUMENTS, "-p", str(pid)], STACKS)


def bench_running(bench: Bench) -> Iterator[Row]:
    if isinstance(bench, BuildComparison):
        return
    programs = bench.crash("running")
    with started(programs / "prog") as process:
        ours = attach(bench, process.pid)
        gdb = Subject("gdb", ["gdb", "-nx", "-batch", "-p", str(process.pid),
                              "-ex", "thread apply all bt"], STACKS)
        yield faster("100 running threads", *bench.measure("running", ours, gdb), 10)
        small = pause(process, ours)
        yield faster("100 running threads, the pause", small, pause(process, gdb), 50)
    with started(programs / "large") as process:
        yield within("the pause, with 100x the DWARF", pause(process, attach(bench, process.pid)),
                     replace(small, name="the small program"), 1.5)
