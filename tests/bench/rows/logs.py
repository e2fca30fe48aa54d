"""A large log with few traces."""

from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Row, within
from timing import Subject


def filtered(bench: Bench, log: Path, traces: int, name: str = "fastbt") -> Subject:
    """The copy is too large to keep, so a second run is checked, through grep."""
    command = [bench.fastbt, "symbolize", log]
    return Subject(name, ["sh", "-c", '"$@" >/dev/null', "sh", *command],
                   {r"=> #\d+ put at ": traces}, statuses=(0, 3),
                   proof=["sh", "-c", '"$@" | grep -F "=> #"', "sh", *command])


def bench_logs(bench: Bench) -> Iterator[Row]:
    for kind, work in enumerate(["a gigabyte of log", "a gigabyte of log, full of addresses"]):
        folder = bench.crash("log", kind)
        # Through a pipe, because grep stops at the first match if it writes to /dev/null.
        grep = Subject("grep -c", ["sh", "-c", 'grep -c "fatal signal" "$0" | cat', folder / "log"],
                       {"^10$": 1})
        ours, tenth, peer = bench.measure(work, filtered(bench, folder / "log", 10),
                                          filtered(bench, folder / "tenth", 1, "a tenth"), grep)
        yield within(work, ours, peer, 2)
        ratio = ours.megabytes / tenth.megabytes
        yield Row(work, f"{ours.megabytes:,.0f} MB", f"{tenth.megabytes:,.0f} MB, {tenth.name}",
                  f"{ratio:.2f}x the memory", "at most 1.2x", ratio <= 1.2)
