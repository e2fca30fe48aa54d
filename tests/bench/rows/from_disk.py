"""First crashes whose core, program and debug files are not in the page cache."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness import Bench, Row, eu_stack, faster


def read_back(folder: Path) -> None:
    """For the rows that follow."""
    for path in folder.rglob("*"):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                while file.read(1 << 20):
                    pass


def bench_from_disk(bench: Bench) -> Iterator[Row]:
    for name, recipe in ("ceph-osd", "ceph"), ("HotSpot", "hotspot"):
        work, crash = f"{name}, from disk", bench.crash(recipe)
        subjects = bench.cold(crash), eu_stack(crash)
        yield faster(work, *bench.measure(work, *(replace(one, evicts=crash) for one in subjects)))
        read_back(crash)
