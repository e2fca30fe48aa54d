"""What the files in rows/ use: inputs, measurements, and the rows of the table."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

# What makes fastbt do all of its work in every run.
COLD_ARGUMENTS: list[str] = ["--no-cache"]

MOST_ROUNDS = 200
SECONDS_PER_ROW = 15.0
MEGABYTE = 1e6
PHASE = re.compile(r"^fastbt: ([a-z ]+): ([0-9.]+) ms$", re.MULTILINE)

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Subject:
    """A command to measure."""

    name: str
    command: Command
    statuses: Sequence[int] = (0,)
    input_file: str | Path = os.devnull
    prepare: Callable[[], object] = lambda: None  # before each run, and not timed


@dataclass(frozen=True)
class Measurement:
    name: str
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Row:
    work: str
    ours: str
    peer: str
    ratio: str
    target: str
    passed: bool | None  # None without a target
    is_aim: bool = False  # beyond the targets; to fall short of it is no failure


def time_row(work: str, ours: Measurement, peer: Measurement, ratio: str, target: str,
             passed: bool | None) -> Row:
    return Row(work, f"{ours.seconds * 1000:,.1f} ms",
               f"{peer.seconds * 1000:,.1f} ms, {peer.name}", ratio, target, passed)


def faster(work: str, ours: Measurement, peer: Measurement, times: float | None = None) -> Row:
    ratio = peer.seconds / ours.seconds
    target, passed = (f"at least {times:g}x", ratio >= times) if times else ("", None)
    return time_row(work, ours, peer, f"{ratio:.1f}x faster", target, passed)


def within(work: str, ours: Measurement, peer: Measurement, times: float) -> Row:
    ratio = ours.seconds / peer.seconds
    return time_row(work, ours, peer, f"{ratio:.2f}x the time", f"at most {times:g}x",
                    ratio <= times)


def aim(row: Row) -> Row:
    return replace(row, is_aim=True)


def memory(work: str, ours: Measurement, peer: Measurement, megabytes: float) -> Row:
    return Row(work, f"{ours.megabytes:,.0f} MB", f"{peer.megabytes:,.0f} MB, {peer.name}",
               f"{ours.megabytes / peer.megabytes:.2f}x the memory",
               f"at most {megabytes:,.0f} MB", ours.megabytes <= megabytes)


def time_once(subject: Subject, wrapper: Command = ()) -> float:
    command = [*wrapper, *subject.command]
    subject.prepare()
    with open(subject.input_file, "rb") as source:
        start = time.perf_counter()
        result = subprocess.run(command, stdin=source, stdout=subprocess.DEVNULL,
                                stderr=subprocess.PIPE)
    seconds = time.perf_counter() - start
    if result.returncode not in subject.statuses:
        sys.exit(f"{shlex.join(map(str, command))}: status {result.returncode}\n"
                 + result.stderr.decode(errors="replace"))
    return seconds


def peak_megabytes(subject: Subject) -> float:
    # A direct child would start with Python's own peak, so GNU time stands between.
    with tempfile.NamedTemporaryFile("r") as usage:
        time_once(subject, ["time", "--quiet", "--format=%M", "--output", usage.name])
        return int(usage.read()) * 1024 / MEGABYTE


def measure(*subjects: Subject,
            choose: Callable[[Sequence[float]], float] = min) -> list[Measurement]:
    """Each one's best time, and its peak memory. They take turns, so noise falls on all alike."""
    peaks = [peak_megabytes(subject) for subject in subjects]
    rounds: list[list[float]] = []
    while len(rounds) < MOST_ROUNDS and sum(map(sum, rounds)) < SECONDS_PER_ROW:
        rounds.append([time_once(subject) for subject in subjects])
    return [Measurement(subject.name, choose(times), peak)
            for subject, times, peak in zip(subjects, zip(*rounds), peaks)]


@dataclass(frozen=True)
class Bench:
    build: Path
    inputs: Path

    def crash(self, recipe: str, *arguments: int) -> Path:
        """The directory with the `core` and `prog` of a script in recipes/, made only once."""
        words = [str(argument) for argument in arguments]
        directory = self.inputs / "-".join([recipe, *words])
        if not (directory / "finished").exists():
            print(f"making {directory}", file=sys.stderr)
            shutil.rmtree(directory, ignore_errors=True)
            directory.mkdir(parents=True)
            script = Path(__file__).resolve().with_name("recipes") / recipe
            if subprocess.run([script, *words], cwd=directory).returncode != 0:
                sys.exit(f"{script} failed")
            (directory / "finished").touch()
            # Writing a large core back to disk would disturb the first measurement.
            os.sync()
        (directory / "debug").mkdir(exist_ok=True)
        return directory

    def cold_command(self, crash: Path, debug: str = "debug") -> Command:
        return [self.build / "fastbt", *COLD_ARGUMENTS, "--debug-dir", crash / debug,
                crash / "core", crash / "prog"]

    def cold(self, crash: Path, debug: str = "debug", name: str = "fastbt") -> Subject:
        return Subject(name, self.cold_command(crash, debug))


def eu_stack(crash: Path, debug: str = "debug") -> Subject:
    command: Command = [
        "eu-stack", "-s", "-i", "-n", "0", f"--debuginfo-path={crash / debug}:/usr/lib/debug",
        "--core", crash / "core", "--executable", crash / "prog",
    ]
    # Status 1 only means that some thread's stack ended early.
    return Subject("eu-stack", command, statuses=(0, 1))


def phase_milliseconds(command: Command) -> dict[str, float]:
    """By fastbt's own clock, for what takes less than two runs differ by."""
    log = subprocess.run([*command, "--verbose"], stdout=subprocess.DEVNULL,
                         stderr=subprocess.PIPE, errors="replace", check=True).stderr
    return {name: float(time) for name, time in PHASE.findall(log)}


def gdb(crash: Path, debug: str = "debug") -> Subject:
    return Subject("gdb", [
        "gdb", "-nx", "-batch", "-iex", f"set debug-file-directory {crash / debug}:/usr/lib/debug",
        "-ex", "thread apply all bt", crash / "prog", crash / "core",
    ])


def lldb(crash: Path, debug: str = "debug") -> Subject:
    return Subject("lldb", [
        "lldb", "--no-lldbinit", "--batch",
        "-O", f"settings set target.debug-file-search-paths '{crash / debug}'",
        "-o", "bt all", "--core", crash / "core", crash / "prog",
    ])
