"""Cores of Debian's own programs, with no cache."""

import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness import Bench, Row, aim, eu_stack, faster, gdb, lldb, memory, not_measured, within
from timing import Subject

INFLATED = re.compile(r"^fastbt: inflated (\d+) bytes of \.debug_info in (.+)$", re.MULTILINE)


def inflate_floor(bench: Bench, crash: Path) -> Subject:
    """ISA-L alone, on as much of the largest .debug_info as fastbt says that it needed."""
    command = [*bench.cold(crash).command, "--verbose"]
    log = subprocess.run(command, capture_output=True, errors="replace", check=True).stderr
    size, file = max(INFLATED.findall(log), key=lambda found: int(found[0]))
    # It prints nothing, and fails unless it inflated that much.
    return Subject("ISA-L", [bench.build / "inflate_floor", file, size], expected={})


def bench_ceph_compressed(bench: Bench) -> Iterator[Row]:
    work, crash = "ceph-osd, compressed", bench.crash("ceph")
    ours, floor, peer = bench.measure(work, bench.cold(crash), inflate_floor(bench, crash),
                                      eu_stack(crash))
    yield faster(work, ours, peer, 3.5)
    yield within(work, ours, floor, 1.25)
    yield aim(within(work, ours, floor, 1.1))
    yield memory(work, ours, peer, peer.megabytes / 3)


def bench_ceph_plain(bench: Bench) -> Iterator[Row]:
    work, crash = "ceph-osd, uncompressed", bench.crash("ceph")
    ours, peer = bench.measure(work, bench.cold(crash, "debug-plain"),
                               eu_stack(crash, "debug-plain"))
    yield faster(work, ours, peer, 25)
    yield aim(faster(work, ours, peer, 50))
    yield memory(work, ours, peer, peer.megabytes / 3)


def bench_python(bench: Bench) -> Iterator[Row]:
    crash = bench.crash("python")
    ours, peer = bench.measure("python", bench.cold(crash), eu_stack(crash))
    yield faster("python", ours, peer)


def bench_debuggers(bench: Bench) -> Iterator[Row]:
    """GDB18 names conda-forge's gdb."""
    newer = os.environ.get("GDB18")
    for work, crash in (("ceph-osd, compressed", bench.crash("ceph")),
                        ("HotSpot, compressed", bench.crash("hotspot")),
                        ("python", bench.crash("python")), ("a small core", bench.crash("small"))):
        others = [gdb(crash), lldb(crash)]
        if newer:
            command = [newer, *gdb(crash).command[1:]]
            others.append(replace(gdb(crash), name="gdb 18", command=command))
        ours, *peers = bench.measure(work, bench.cold(crash), *others)
        yield from (faster(work, ours, peer) for peer in peers)
    if not newer:
        yield not_measured("gdb 18", "GDB18")
