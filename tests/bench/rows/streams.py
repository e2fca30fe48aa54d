"""Compressed cores, against only decoding them."""

from collections.abc import Iterator

from harness import COLD_ARGUMENTS, Bench, Row, Subject, measure, memory, within

MOST_MEGABYTES = 300


def bench_compressed_cores(bench: Bench) -> Iterator[Row]:
    for tool in "zstd", "lz4":
        for megabytes in 200, 2000:
            crash, work = bench.crash("big", megabytes), f"{megabytes:,} MB core, {tool}"
            core = crash / f"core.{tool}"
            ours, peer = measure(
                Subject("fastbt", [bench.build / "fastbt", *COLD_ARGUMENTS, core, crash / "prog"]),
                Subject(f"{tool} -t", [tool, "-t", core]))
            if megabytes == 2000:
                yield within(work, ours, peer, 1.25)
            yield memory(work, ours, peer, MOST_MEGABYTES)
