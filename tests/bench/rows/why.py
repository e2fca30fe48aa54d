"""What the `Why:` lines add to a cached backtrace."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness import Bench, Row, time_row

MOST_ADDED = 0.1


def added(bench: Bench, work: str, crash: Path, line: str = "") -> Row:
    whole = bench.cached(crash)
    if line:
        whole = replace(whole, expected=whole.expected | {f"^Why: {line}": 1})
    total, why = bench.measure(work, whole, replace(whole, name="its lines", phase="why"))
    rest = replace(total, name="the rest", seconds=total.seconds - why.seconds)
    share = why.seconds / rest.seconds
    return time_row(work, why, rest, f"adds {share:.1%}", f"at most {MOST_ADDED:.0%}",
                    share <= MOST_ADDED)


def bench_why(bench: Bench) -> Iterator[Row]:
    yield added(bench, "Why: a small program", bench.crash("small"), "nowhere is null")
    yield added(bench, "Why: freed, among 10,000 blocks", bench.crash("why", 10000),
                "s points to a freed block")
    yield added(bench, "Why: Python, in the allocator", bench.crash("python"))
    yield added(bench, "Why: HotSpot, in the allocator", bench.crash("hotspot", 1500))
