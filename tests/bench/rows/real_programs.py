"""Cores of Debian's own programs, with no cache."""

import os
from collections.abc import Iterator
from dataclasses import replace

from harness import Bench, Row, aim, eu_stack, faster, gdb, lldb, memory, not_measured
from rows.index import EARLIER_SYNC, after_another_crash


def bench_ceph_compressed(bench: Bench) -> Iterator[Row]:
    work, crash = "ceph-osd, compressed", bench.crash("ceph")
    ours, peer = bench.measure(work, bench.cold(crash), bench.forget(eu_stack(crash)))
    yield faster(work, ours, peer, 10)
    yield aim(faster(work, ours, peer, 20))
    yield memory(work, ours, peer, peer.megabytes / 3)


def bench_ceph_two_crashes(bench: Bench) -> Iterator[Row]:
    """A quick first run must not leave its work to the second."""
    work, crash = "ceph-osd, two crashes in a row", bench.crash("ceph")
    earlier = bench.crash("ceph", EARLIER_SYNC)
    first, second, peer = bench.measure(work, replace(bench.cached(earlier), empties_cache=True),
                                        after_another_crash(bench, crash, earlier), eu_stack(crash))
    yield faster(work, replace(first, seconds=first.seconds + second.seconds), peer, 6.6)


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
