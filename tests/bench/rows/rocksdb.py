"""A large program built by clang, which lists no units by address."""

from collections.abc import Iterator
from dataclasses import replace

from harness import Bench, Row, eu_stack, faster, gdb
from timing import Subject


def bench_rocksdb(bench: Bench) -> Iterator[Row]:
    crash = bench.crash("rocksdb")

    def uncompressed(subject: Subject) -> Subject:
        return replace(subject, command=[crash / "plain" if word == crash / "prog" else word
                                         for word in subject.command])

    # eu-stack gives no lines here, since libdw needs .debug_aranges; gdb does the whole job.
    first = bench.cold(crash), eu_stack(crash), gdb(crash)
    second = replace(bench.cached(crash), setup=bench.cached(crash).command), *first[1:]
    for state, subjects in (("compressed", first), ("uncompressed", map(uncompressed, first)),
                            ("second run", second)):
        work = f"RocksDB by clang, {state}"
        ours, *peers = bench.measure(work, *subjects)
        yield from (faster(work, ours, peer) for peer in peers)


def bench_rocksdb_forms(bench: Bench) -> Iterator[Row]:
    """The other forms of the report, each after one plain run."""
    crash = bench.crash("rocksdb")
    plain = bench.cached(crash)
    for option, pattern in (("--full", r"^ {8}\w+ = "),
                            ("--short", r"DBImpl::Recover"), ("--json", r"DBImpl::Recover")):
        work = f"RocksDB by clang, {option} after a plain run"
        subject = replace(plain, command=[*plain.command, option], expected={pattern: 1},
                          setup=plain.command, empties_cache=True)
        yield faster(work, *bench.measure(work, subject, eu_stack(crash)), 5)
