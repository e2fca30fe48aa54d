"""A second large program, in each state of the cache."""

from collections.abc import Iterator
from dataclasses import replace

from harness import Bench, Row, aim, eu_stack, faster
from rows.index import after_another_crash, index_command

EARLIER_MALLOC = 1500
TARGETS = {"compressed": 8}
AIMS = {"compressed": 16}


def bench_hotspot(bench: Bench) -> Iterator[Row]:
    crash, earlier = bench.crash("hotspot"), bench.crash("hotspot", EARLIER_MALLOC)
    indexed = replace(bench.cached(crash), setup=index_command(bench, earlier, "core"))
    for work, subject, debug in (
        ("compressed", bench.cold(crash), "debug"),
        ("uncompressed", bench.cold(crash, "debug-plain"), "debug-plain"),
        ("another crash", after_another_crash(bench, crash, earlier), "debug"),
        ("indexed", indexed, "debug"),
        ("indexed, --full", replace(indexed, command=[*indexed.command, "--full"]), "debug"),
    ):
        ours, peer = bench.measure(f"HotSpot, {work}", subject, eu_stack(crash, debug))
        yield faster(f"HotSpot, {work}", ours, peer, TARGETS.get(work))
        if work in AIMS:
            yield aim(faster(f"HotSpot, {work}", ours, peer, AIMS[work]))
