"""Many threads, libraries, frames, commands or signatures, with no cache."""

import subprocess
from collections.abc import Callable, Iterator
from dataclasses import replace
from json import loads
from pathlib import Path

from expected import functions
from harness import Bench, Row, aim, eu_stack, faster, memory, within
from timing import Subject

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


def growth(bench: Bench, work: str, size: int, subject: Callable[[int], Subject]) -> Iterator[Row]:
    """Sorting and the processor's caches allow a little more than ten times the time."""
    ours, tenth = bench.measure(work, subject(size),
                                replace(subject(size // 10), name="a tenth the size"))
    yield within(work, ours, tenth, 15)


def bench_perf_map_growth(bench: Bench) -> Iterator[Row]:
    def subject(size: int) -> Subject:
        wide = bench.crash("wide", size)
        return Subject("fastbt", [bench.fastbt, "--no-cache", "--perf-map", wide / "perf.map",
                                  wide / "core", wide / "prog"], {r" in generated7 ": 1})

    return growth(bench, "5,000 frames in a perf map of a million lines", 5000, subject)


def on_wide(bench: Bench, size: int, options: list[str], expected: str) -> Subject:
    wide = bench.crash("wide", size)
    return Subject("fastbt", [bench.fastbt, "--no-cache", "-batch", f"--cd={wide}", *options,
                              "prog", "core"], {expected: 1})


def bench_script_growth(bench: Bench) -> Iterator[Row]:
    return growth(bench, "a script of 5,000 commands, variables, keys and lines", 5000,
                  lambda size: on_wide(bench, size, ["-x", "script.gdb"],
                                       rf"\${size} = {size - 1}"))


def bench_print_growth(bench: Bench) -> Iterator[Row]:
    options = ["-ex", "print -elements unlimited -- numbers"]
    return growth(bench, "printing a million elements", 5000,
                  lambda size: on_wide(bench, size, options, rf" {200 * size - 1}\}}"))


def bench_signatures_growth(bench: Bench) -> Iterator[Row]:
    crash = bench.crash("threads", 1)
    report = subprocess.run([bench.fastbt, "--no-cache", "--json", "--no-args", crash / "core",
                             crash / "prog"], capture_output=True, text=True, check=True).stdout
    signature = loads(report)["signature"]

    def subject(size: int) -> Subject:
        pile = crash / f"signatures-{size}"
        pile.write_text("".join(report.replace(signature, f"{i:016x}") for i in range(size)))
        return Subject("fastbt", [bench.fastbt, "triage", pile], {r"^ *1  culprit at ": size})

    return growth(bench, "triage of 30,000 signatures at one place", 30000, subject)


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
    crash = bench.crash("overflow", 8 << 20)
    subjects = [Subject(name, [bench.fastbt, "--no-cache", option, "-batch", "-ex", "bt -1",
                               crash / "prog", crash / "core"], {r"^#26\d{4} .* in main ": 1})
                for name, option in (("by frame pointer", "--unwind=fp"),
                                     ("by CFI", "--unwind=cfi"))]
    for run in bench.measure("unwinding", *subjects):
        yield Row(f"262,000 frames unwound {run.name}", f"{run.seconds * 1000:,.1f} ms", "", "", "",
                  None)
