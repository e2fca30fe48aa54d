"""The census of a heap, against only reading its core."""

from collections.abc import Iterator
from dataclasses import replace

from harness import COLD_ARGUMENTS, Bench, Row, memory, within
from timing import Subject

MOST_MEGABYTES = 500


def census(bench: Bench, millions: int) -> Subject:
    crash = bench.crash("blocks", millions)
    return Subject("fastbt",
                   [bench.fastbt, "heap", *COLD_ARGUMENTS, crash / "core", crash / "prog"],
                   {rf" {millions * 500_000:,} .* Order, .*\n +reached from orders$": 1})


def bench_heap_census(bench: Bench) -> Iterator[Row]:
    work, whole = "census, 20M blocks in 2 GB", census(bench, 20)
    # Its status is its answer.
    read = Subject("dd", ["dd", f"if={bench.crash('blocks', 20) / 'core'}", "of=/dev/null",
                          "bs=256K"], expected={})
    ours, peer, quarter, alone = bench.measure(
        work, whole, read, replace(census(bench, 5), name="5M blocks"),
        replace(whole, name="one processor", command=["taskset", "-c", "0", *whole.command]))
    yield within(work, ours, peer, 5)
    yield memory(work, ours, peer, MOST_MEGABYTES)
    yield within("census, four times the blocks", ours, quarter, 4.6)
    yield within("census, on all processors", ours, alone, 0.8)


def bench_heap_rocksdb(bench: Bench) -> Iterator[Row]:
    """A small heap of a large program, where the time goes to naming variables."""
    work, crash = "census, RocksDB", bench.crash("rocksdb")
    ours = Subject("fastbt",
                   [bench.fastbt, "heap", *COLD_ARGUMENTS, crash / "core", crash / "prog"],
                   {r"rocksdb::DBImpl, .*\n +reached from impl, ": 1})
    yield within(work, *bench.measure(work, ours, bench.cold(crash, name="its report")), 2)
