"""What the files in rows/ use: inputs, measurements, and the rows of the table."""

import math
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from expected import backtrace, peer_backtrace
from timing import Choice, Command, Comparison, Measurement, Subject, compare, take_turns

# What makes fastbt do all of its work in every run.
COLD_ARGUMENTS: list[str] = ["--no-cache"]

MOST_SLOWDOWN = 1.05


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


def paired_row(work: str, result: Comparison, times: float, peer: str) -> Row:
    doubt = "" if result.is_clear else ", unclear"
    return Row(work, f"{result.our_seconds * 1000:,.1f} ms",
               f"{result.their_seconds * 1000:,.1f} ms, {peer}, {result.pairs} pairs{doubt}",
               f"{result.ratio:.3f}x the time", f"at most {times:g}x", result.ratio <= times)


def not_measured(peer: str, variable: str) -> Row:
    """For a peer that Debian does not have."""
    return Row(f"against {peer}", "", f"set {variable} to measure this", "", "", None)


def aim(row: Row) -> Row:
    return replace(row, is_aim=True)


def memory(work: str, ours: Measurement, peer: Measurement, megabytes: float) -> Row:
    return Row(work, f"{ours.megabytes:,.0f} MB", f"{peer.megabytes:,.0f} MB, {peer.name}",
               f"{ours.megabytes / peer.megabytes:.2f}x the memory",
               f"at most {megabytes:,.0f} MB", ours.megabytes <= megabytes)


Benchmark = Callable[["Bench"], Iterator[Row]]


@dataclass(frozen=True)
class Bench:
    """Measures fastbt beside its peers."""

    build: Path
    inputs: Path
    peers: dict[str, Measurement] = field(default_factory=dict, init=False)

    @property
    def fastbt(self) -> Path:
        return self.build / "fastbt"

    def rows(self, benchmark: Benchmark) -> Iterator[Row]:
        return benchmark(self)

    def measure(self, work: str, *subjects: Subject, choose: Choice = min) -> list[Measurement]:
        """A peer is timed with the first row that needs it, and later rows share that time."""
        new = [subject for subject in subjects if repr(subject) not in self.peers]
        taken = dict(zip(map(repr, new), take_turns(new, choose) if new else []))
        self.peers.update((repr(subject), taken[repr(subject)])
                          for subject in new if subject.command[0] != self.fastbt)
        return [(self.peers | taken)[repr(subject)] for subject in subjects]

    def close_to(self, work: str, ours: Subject, peer: Subject, times: float) -> Row:
        """For a limit that is nearer to 1 than the best of a few rounds can tell."""
        return paired_row(work, compare(ours, peer, times), times, peer.name)

    def forget(self, peer: Subject) -> Subject:
        """So that it takes turns with the next row: the machine's speed drifts within minutes."""
        self.peers.pop(repr(peer), None)
        return peer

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

    def cached(self, crash: Path, debug: str = "debug") -> Subject:
        command: Command = [self.fastbt, "--debug-dir", crash / debug, crash / "core",
                            crash / "prog"]
        return Subject("fastbt", command, backtrace(crash))

    def cold(self, crash: Path, debug: str = "debug", name: str = "fastbt") -> Subject:
        subject = self.cached(crash, debug)
        return replace(subject, name=name, command=[*subject.command, *COLD_ARGUMENTS])


@dataclass(frozen=True)
class BuildComparison(Bench):
    """Measures each of fastbt's commands beside another build of fastbt, and runs no peer."""

    other: Path
    compared: dict[str, Row] = field(default_factory=dict, init=False)

    def rows(self, benchmark: Benchmark) -> Iterator[Row]:
        """The benchmark's own rows are dropped: they would need its peers."""
        shown = len(self.compared)
        list(benchmark(self))
        yield from list(self.compared.values())[shown:]

    def measure(self, work: str, *subjects: Subject, choose: Choice = min) -> list[Measurement]:
        # Whole runs are compared: --verbose gives a short phase too few digits.
        for subject in (replace(subject, phase="") for subject in subjects):
            key = repr(replace(subject, name=""))
            if subject.command[0] == self.fastbt and key not in self.compared:
                label = work if subject.name == "fastbt" else f"{work}, {subject.name}"
                result = compare(subject, self.by_other_build(subject), MOST_SLOWDOWN)
                self.compared[key] = paired_row(label, result, MOST_SLOWDOWN, "the other")
        return [Measurement(subject.name, *[math.nan] * 4) for subject in subjects]

    def close_to(self, work: str, ours: Subject, peer: Subject, times: float) -> Row:
        first, second = self.measure(work, ours, peer)
        return within(work, first, second, times)

    def by_other_build(self, subject: Subject) -> Subject:
        def swap(command: Command) -> Command:
            return [self.other if word == self.fastbt else word for word in command]

        return replace(subject, name="the other build", command=swap(subject.command),
                       setup=swap(subject.setup), proof=swap(subject.proof))


def eu_stack(crash: Path, debug: str = "debug") -> Subject:
    command: Command = [
        "eu-stack", "-s", "-i", "-n", "0", f"--debuginfo-path={crash / debug}:/usr/lib/debug",
        "--core", crash / "core", "--executable", crash / "prog",
    ]
    # Status 1 only means that some thread's stack ended early.
    return Subject("eu-stack", command, peer_backtrace(crash), statuses=(0, 1))


def gdb(crash: Path, debug: str = "debug") -> Subject:
    return Subject("gdb", [
        "gdb", "-nx", "-batch", "-iex", f"set debug-file-directory {crash / debug}:/usr/lib/debug",
        "-ex", "thread apply all bt", crash / "prog", crash / "core",
    ], peer_backtrace(crash))


def lldb(crash: Path, debug: str = "debug") -> Subject:
    return Subject("lldb", [
        "lldb", "--no-lldbinit", "--batch",
        "-O", f"settings set target.debug-file-search-paths '{crash / debug}'",
        "-o", "bt all", "--core", crash / "core", crash / "prog",
    ], peer_backtrace(crash))
