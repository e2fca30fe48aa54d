"""The stacks of many goroutines, against Delve and against a tenth as many."""

import os
import shutil
from collections.abc import Iterator

from harness import COLD_ARGUMENTS, Bench, Row, faster, not_measured, within
from timing import Subject

COUNT = 100_000


def report(bench: Bench, count: int, name: str) -> Subject:
    crash = bench.crash("goroutines", count)
    return Subject(name, [bench.fastbt, *COLD_ARGUMENTS, crash / "core", crash / "prog"],
                   {f"{count - 1} goroutines, ": 1})


def bench_goroutines(bench: Bench) -> Iterator[Row]:
    work, ours = f"{COUNT:,} goroutines", report(bench, COUNT, "fastbt")
    yield within(work, *bench.measure(work, ours, report(bench, COUNT // 10, "a tenth")), 10)
    delve = shutil.which(os.environ.get("DLV", "dlv"))
    if not delve:
        yield not_measured("Delve", "DLV")
        return
    crash = bench.crash("goroutines", COUNT)
    commands = crash / "commands"
    commands.write_text("goroutines -group userloc\nexit\n")
    peer = Subject("Delve", [delve, "core", crash / "prog", crash / "core",
                             "--check-go-version=false", "--allow-non-terminal-interactive"],
                   {f"Total: {COUNT - 1}": 1}, input_file=commands)
    yield faster(work, *bench.measure(work, ours, peer), 5)
