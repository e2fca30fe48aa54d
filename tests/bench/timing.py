"""Running a command: its output is checked once, and then it is timed in turns with others."""

import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from expected import Expected, shortfalls

LEAST_ROUNDS, MOST_ROUNDS = 3, 200
SECONDS_PER_ROW = 4.0
# Noise evens out over a run this long, so a peer's checked run is its only one.
LONG_RUN = 5.0
MEGABYTE = 1e6

# Of a comparison between two builds.
LEAST_PAIRS, MOST_PAIRS = 3, 2000
SECONDS_PER_COMPARISON = 60.0
# The chance of a verdict by noise. It is small because the question is asked after every pair.
MOST_CHANCE = 0.002

Command = Sequence[str | Path]
Choice = Callable[[Sequence[float]], float]


@dataclass(frozen=True)
class Subject:
    """A command to measure. Each has a cache of its own, which starts empty."""

    name: str
    command: Command
    expected: Expected
    statuses: Sequence[int] = (0,)
    input_file: str | Path = os.devnull
    setup: Command = ()  # runs once beforehand, to fill the cache
    proof: Command = ()  # prints what is expected, after a command that itself prints nothing
    empties_cache: bool = False  # before each run, and then repeats the setup
    evicts: Path | None = None  # a folder whose files leave the page cache before each run
    phase: str = ""  # take this phase's time from --verbose, where it is too short to time outside


@dataclass(frozen=True)
class Measurement:
    name: str
    seconds: float
    megabytes: float
    cache_megabytes: float
    lines: float  # of output


@dataclass(frozen=True)
class Comparison:
    """Medians of paired runs."""

    our_seconds: float
    their_seconds: float
    ratio: float
    pairs: int
    is_clear: bool  # noise cannot explain on which side of the limit the ratio is


def give_up(command: Command, problem: str) -> None:
    sys.exit(f"{shlex.join(map(str, command))}: {problem}")


def run(subject: Subject, command: Command, cache: Path, output: int) -> tuple[float, str]:
    """The seconds that it took, and what it wrote to any pipe."""
    os.environ["XDG_CACHE_HOME"] = str(cache)
    with open(subject.input_file, "rb") as source:
        start = time.perf_counter()
        result = subprocess.run(command, stdin=source, stdout=output, stderr=subprocess.PIPE)
    seconds = time.perf_counter() - start
    if result.returncode not in subject.statuses:
        give_up(command, f"status {result.returncode}\n{result.stderr.decode(errors='replace')}")
    return seconds, ((result.stdout or b"") + result.stderr).decode(errors="replace")


def evict(folder: Path) -> None:
    for path in folder.rglob("*"):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def check(subject: Subject, cache: Path) -> Measurement:
    """One run, which ends the benchmark if its output is wrong."""
    if subject.setup:
        run(subject, subject.setup, cache, subprocess.DEVNULL)
    if subject.evicts:
        evict(subject.evicts)
    # A direct child would start with Python's own peak, so GNU time stands between.
    with tempfile.NamedTemporaryFile("r") as usage:
        command = ["time", "--quiet", "--format=%M", "--output", usage.name, *subject.command]
        seconds, output = run(subject, command, cache, subprocess.PIPE)
        megabytes = int(usage.read()) * 1024 / MEGABYTE
    if subject.proof:
        _, output = run(subject, subject.proof, cache, subprocess.PIPE)
    if problems := shortfalls(subject.expected, output):
        give_up(subject.command, "\n    ".join(["wrong output", *problems]))
    return Measurement(subject.name, seconds, megabytes, megabytes_in(cache), output.count("\n"))


def time_once(subject: Subject, cache: Path) -> float:
    if subject.empties_cache:
        shutil.rmtree(cache, ignore_errors=True)
        if subject.setup:
            run(subject, subject.setup, cache, subprocess.DEVNULL)
    if subject.evicts:
        evict(subject.evicts)
    if not subject.phase:
        return run(subject, subject.command, cache, subprocess.DEVNULL)[0]
    _, log = run(subject, [*subject.command, "--verbose"], cache, subprocess.DEVNULL)
    (milliseconds,) = re.findall(rf"^fastbt: {subject.phase}: ([0-9.]+) ms$", log, re.MULTILINE)
    return float(milliseconds) / 1000


def megabytes_in(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / MEGABYTE


def take_turns(subjects: Sequence[Subject], choose: Choice) -> list[Measurement]:
    """Each one's chosen time, and its peak memory. By taking turns, all get the same noise."""
    with tempfile.TemporaryDirectory() as folder:
        runs = [(subject, Path(folder, str(number))) for number, subject in enumerate(subjects)]
        checked = [check(subject, cache) for subject, cache in runs]
        times: dict[int, list[float]] = {
            number: [] for number, subject in enumerate(subjects)
            if subject.command[0] == subjects[0].command[0] or checked[number].seconds < LONG_RUN}
        end = time.perf_counter() + SECONDS_PER_ROW
        for rounds in range(MOST_ROUNDS):
            if rounds >= LEAST_ROUNDS and time.perf_counter() > end:
                break
            for number, taken in times.items():
                taken.append(time_once(*runs[number]))
        return [replace(first, seconds=choose(times[number])) if number in times else first
                for number, first in enumerate(checked)]


def is_one_sided(ratios: Sequence[float], limit: float) -> bool:
    """The sign test: would a median at the limit rarely leave so few ratios on one side of it?"""
    over = sum(ratio > limit for ratio in ratios)
    fewer = min(over, len(ratios) - over)
    ways = term = 1
    for count in range(fewer):
        term = term * (len(ratios) - count) // (count + 1)
        ways += term
    return ways / 2 ** len(ratios) <= MOST_CHANCE


def compare(ours: Subject, theirs: Subject, limit: float) -> Comparison:
    """Runs pairs until it is clear whether the ratio of their times is over the limit."""
    with tempfile.TemporaryDirectory() as folder:
        runs = [(ours, Path(folder, "0")), (theirs, Path(folder, "1"))]
        for subject, cache in runs:
            check(subject, cache)
        pairs: list[list[float]] = []
        ratios: list[float] = []
        end = time.perf_counter() + SECONDS_PER_COMPARISON
        while len(pairs) < LEAST_PAIRS or (len(pairs) < MOST_PAIRS and time.perf_counter() < end
                                           and not is_one_sided(ratios, limit)):
            # Whichever runs second finds the processor's caches warm, so they change places.
            step = -1 if len(pairs) % 2 else 1
            pairs.append([time_once(subject, cache) for subject, cache in runs[::step]][::step])
            ratios.append(pairs[-1][0] / pairs[-1][1])
    our_seconds, their_seconds = map(statistics.median, zip(*pairs))
    return Comparison(our_seconds, their_seconds, statistics.median(ratios), len(pairs),
                      is_one_sided(ratios, limit))
