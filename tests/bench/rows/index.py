"""The index and its cache: using it, filling it, and addr2line."""

import random
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness import (MEGABYTE, Bench, Command, Row, Subject, aim, eu_stack, faster, measure,
                     memory, within)

OTHER_SYNC = 5
ADDRESS_COUNT = 20000


def output_of(command: Command, input_text: str = "") -> str:
    return subprocess.run(command, input=input_text, stdout=subprocess.PIPE, errors="replace",
                          check=True).stdout


def cached(bench: Bench, crash: Path, cache: str, debug: str = "debug") -> Subject:
    return Subject("fastbt", [bench.build / "fastbt", "--cache-dir", cache, "--debug-dir",
                              crash / debug, crash / "core", crash / "prog"])


def indexing(bench: Bench, crash: Path, cache: str, operand: str) -> Subject:
    return Subject("fastbt", [bench.build / "fastbt", "index", "--cache-dir", cache,
                              "--debug-dir", crash / "debug", crash / operand])


def from_empty(subject: Subject, cache: str) -> Subject:
    return replace(subject, prepare=lambda: shutil.rmtree(cache, ignore_errors=True))


def warm_rows(bench: Bench, work: str, crash: Path, cache: str) -> Iterator[Row]:
    ours, peer = measure(cached(bench, crash, cache), eu_stack(crash))
    yield faster(work, ours, peer, 300)
    yield aim(faster(work, ours, peer, 1000))
    yield memory(work, ours, peer, 50)


def bench_ceph_indexed(bench: Bench) -> Iterator[Row]:
    first, other = bench.crash("ceph"), bench.crash("ceph", OTHER_SYNC)
    with tempfile.TemporaryDirectory() as cache:
        output_of(indexing(bench, first, cache, "core").command)
        yield from warm_rows(bench, "ceph-osd, indexed", other, cache)


def bench_ceph_second_run(bench: Bench) -> Iterator[Row]:
    crash = bench.crash("ceph")
    with tempfile.TemporaryDirectory() as cache:
        output_of(cached(bench, crash, cache).command)
        yield from warm_rows(bench, "ceph-osd, second run", crash, cache)


def bench_ceph_indexing(bench: Bench) -> Iterator[Row]:
    work, crash = "ceph-osd, building the index", bench.crash("ceph")
    with tempfile.TemporaryDirectory() as cache:
        ours, peer = measure(from_empty(indexing(bench, crash, cache, "prog"), cache),
                             eu_stack(crash))
        size = sum(file.stat().st_size for file in Path(cache).iterdir()) / MEGABYTE
    yield within(work, ours, peer, 1.2)
    yield memory(work, ours, peer, 1000)
    yield Row(work, f"{size:,.0f} MB", "", "on disk", "at most 146 MB", size <= 146)


def bench_ceph_storing(bench: Bench) -> Iterator[Row]:
    crash = bench.crash("ceph")
    with tempfile.TemporaryDirectory() as cache:
        ours, peer = measure(from_empty(cached(bench, crash, cache, "debug-plain"), cache),
                             bench.cold(crash, "debug-plain", "--no-cache"))
    yield within("ceph-osd, storing", ours, peer, 1.1)


def random_addresses(program: Path) -> str:
    sections = output_of(["readelf", "--wide", "--sections", program])
    fields = re.findall(r" \.text +\w+ +(\w+) \w+ (\w+)", sections)[0]
    start, size = (int(field, 16) for field in fields)
    chosen = random.Random(1).sample(range(start, start + size), ADDRESS_COUNT)
    return "".join(f"{address:#x}\n" for address in chosen)


def answers(command: Command, addresses: str) -> list[str]:
    """One for each address, less the address, which only one of the two tools pads."""
    return re.split(r"^0x[0-9a-f]+\n", output_of(command, addresses), flags=re.MULTILINE)[1:]


def agreement(work: str, ours: Subject, peer: Subject, addresses: str) -> Row:
    pairs = zip(answers(ours.command, addresses), answers(peer.command, addresses), strict=True)
    share = sum(our == their for our, their in pairs) / ADDRESS_COUNT
    return Row(work, f"{share:.2%}", peer.name, "answers the same", "at least 99.5%",
               share >= 0.995)


def bench_addr2line(bench: Bench) -> Iterator[Row]:
    work, crash = "addr2line, python", bench.crash("python")
    addresses = random_addresses(crash / "prog")
    options: Command = ["-afi", "-e", crash / "prog"]
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(addresses)
        file.flush()
        ours = Subject("fastbt", [bench.build / "fastbt", "addr2line", "--no-cache", "--debug-dir",
                                  crash / "debug", *options], input_file=file.name)
        peer = Subject("llvm-addr2line",
                       ["llvm-addr2line", f"--debug-file-directory={crash / 'debug'}", *options],
                       input_file=file.name)
        yield faster(work, *measure(ours, peer), 3)
    yield agreement(work, ours, peer, addresses)


def bench_small_core(bench: Bench) -> Iterator[Row]:
    crash = bench.crash("small")
    with tempfile.TemporaryDirectory() as cache:
        output_of(cached(bench, crash, cache).command)
        cold, warm, peer = measure(bench.cold(crash), cached(bench, crash, cache), eu_stack(crash))
    yield aim(faster("a small core", cold, peer, 3))
    yield aim(faster("a small core, second run", warm, peer, 30))
