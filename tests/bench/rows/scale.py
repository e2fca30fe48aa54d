"""Many threads, libraries or frames, with no cache."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from expected import functions
from harness import Bench, Row, aim, eu_stack, faster, memory, within

MOST_MEGABYTES = 200


def against_eu_stack(bench: Bench, work: str, crash: Path, times: float) -> Iterator[Row]:
    ours, peer = bench.measure(work, bench.cold(crash), eu_stack(crash))
    yield faster(work, ours, peer, times)
    yield memory(work, ours, peer, MOST_MEGABYTES)


def against_a_tenth(bench: Bench, work: str, recipe: str, size: int) -> Iterator[Row]:
    whole, part = bench.crash(recipe, size), bench.crash(recipe, size // 10)
    ours, tenth = bench.measure(work, bench.cold(whole),
                                bench.cold(part, name="a tenth the size"))
    yield within(work, ours, tenth, 12)
    yield memory(work, ours, tenth, MOST_MEGABYTES)


def bench_threads(bench: Bench) -> Iterator[Row]:
    return against_eu_stack(bench, "1,000 threads", bench.crash("threads", 1000), 20)


def bench_libraries(bench: Bench) -> Iterator[Row]:
    return against_eu_stack(bench, "500 libraries", bench.crash("libraries", 500), 2)


def bench_threads_growth(bench: Bench) -> Iterator[Row]:
    return against_a_tenth(bench, "10,000 threads", "threads", 10000)


def bench_overflow_growth(bench: Bench) -> Iterator[Row]:
    return against_a_tenth(bench, "262,000-frame overflow", "overflow", 8 << 20)


def bench_overflow_json(bench: Bench) -> Iterator[Row]:
    work, crash = "262,000 frames as JSON", bench.crash("overflow", 8 << 20)
    text = bench.cold(crash, name="as text")
    frames = {rf'"function":"{name}","file":"[^"]+","line":[1-9]': count
              for name, count in functions(crash).items()}
    json = replace(text, name="fastbt", command=[*text.command, "--json"], expected=frames)
    ours, peer = bench.measure(work, json, text)
    yield within(work, ours, peer, 2.5)
    yield aim(within(work, ours, peer, 1.5))
    yield memory(work, ours, peer, MOST_MEGABYTES)


def bench_step(bench: Bench) -> Iterator[Row]:
    """The same deep stack, which has both, by frame pointer alone and by CFI alone."""
    deep = bench.cold(bench.crash("overflow", 8 << 20))
    subjects = [replace(deep, name=name, command=[*deep.command, option], phase="unwinding")
                for name, option in (("frame-pointer step", "--unwind=fp"),
                                     ("CFI step", "--unwind=cfi"))]
    for step in bench.measure("unwinding", *subjects):
        # All but a dozen of its 262,000 lines are frames.
        nanoseconds = step.seconds * 1e9 / step.lines
        yield Row(step.name, f"{nanoseconds:,.0f} ns", "", "for each frame", "", None)
