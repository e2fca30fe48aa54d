"""Compressed cores, against only decoding them."""

from collections.abc import Iterator

from expected import backtrace
from harness import COLD_ARGUMENTS, Bench, Row, memory, within
from timing import Subject

MOST_MEGABYTES = 300


def bench_compressed_cores(bench: Bench) -> Iterator[Row]:
    for tool in "zstd", "lz4":
        for megabytes in 200, 2000:
            crash, work = bench.crash("big", megabytes), f"{megabytes:,} MB core, {tool}"
            core = crash / f"core.{tool}"
            ours, peer = bench.measure(
                work,
                Subject("fastbt", [bench.fastbt, *COLD_ARGUMENTS, core, crash / "prog"],
                        backtrace(crash)),
                Subject(f"{tool} -t", [tool, "-t", core], expected={}))  # its status is its answer
            if megabytes == 2000:
                yield within(work, ours, peer, 1.25)
            yield memory(work, ours, peer, MOST_MEGABYTES)
