"""The index and its cache: using it, filling it, and addr2line."""

import random
import re
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness import Bench, Row, aim, eu_stack, faster, memory, within
from timing import Command, Subject

OTHER_SYNC = 5
EARLIER_SYNC = 9
ADDRESS_COUNT = 20000
BULK_ADDRESS_COUNT, COMPARED_COUNT = 100000, 5000


def output_of(command: Command, input_text: str = "") -> str:
    return subprocess.run(command, input=input_text, stdout=subprocess.PIPE, errors="replace",
                          check=True).stdout


def index_command(bench: Bench, crash: Path, operand: str) -> Command:
    return [bench.fastbt, "index", "--debug-dir", crash / "debug", crash / operand]


def indexing(bench: Bench, crash: Path, *options: str) -> Subject:
    """Indexing prints nothing, so its proof is a right backtrace from the index."""
    report = bench.cached(crash)
    loaded = rf"index of .*/({(crash / 'prog').resolve().name}|prog): loaded"
    command: Command = [*index_command(bench, crash, "prog"), *options]
    return Subject("fastbt", command, report.expected | {loaded: 1},
                   proof=[*report.command, "--verbose"], empties_cache=True)


def second_run(bench: Bench, crash: Path) -> Subject:
    subject = bench.cached(crash)
    return replace(subject, setup=subject.command)


def after_another_crash(bench: Bench, crash: Path, earlier: Path) -> Subject:
    """Each round starts from what one plain run left: on another core, with the same files."""
    setup: Command = [bench.fastbt, "--debug-dir", crash / "debug", earlier / "core",
                      crash / "prog"]
    return replace(bench.cached(crash), setup=setup, empties_cache=True)


def warm_rows(bench: Bench, work: str, subject: Subject, target: float,
              further: float) -> Iterator[Row]:
    ours, peer = bench.measure(work, subject, eu_stack(bench.crash("ceph")))
    yield faster(work, ours, peer, target)
    yield aim(faster(work, ours, peer, further))
    yield memory(work, ours, peer, 50)


def bench_ceph_indexed(bench: Bench) -> Iterator[Row]:
    """The index is made from another crash of the same program."""
    setup = index_command(bench, bench.crash("ceph", OTHER_SYNC), "core")
    subject = replace(bench.cached(bench.crash("ceph")), setup=setup)
    yield from warm_rows(bench, "ceph-osd, indexed", subject, 700, 1500)
    full = replace(subject, command=[*subject.command, "--full"],
                   expected=subject.expected | {r"^ {8}\w+ = ": 100})
    work = "ceph-osd, indexed, --full"
    ours, peer = bench.measure(work, full, eu_stack(bench.crash("ceph")))
    yield faster(work, ours, peer, 100)
    yield aim(faster(work, ours, peer, 300))


def bench_ceph_second_run(bench: Bench) -> Iterator[Row]:
    subject = second_run(bench, bench.crash("ceph"))
    return warm_rows(bench, "ceph-osd, second run", subject, 300, 1000)


def bench_ceph_printers(bench: Bench) -> Iterator[Row]:
    crash = bench.crash("ceph")
    subject = second_run(bench, crash)
    for work, setup in (("ceph-osd, printers, second run", subject.setup),
                        ("ceph-osd, printers, indexed", index_command(bench, crash, "core"))):
        readable = replace(subject, setup=setup,
                           expected=subject.expected | {r'apply_sharding .*sharding_text="m': 1})
        raw = replace(subject, name="--raw", command=[*subject.command, "--raw"], setup=setup)
        ours, peer = bench.measure(work, readable, raw)
        yield within(work, ours, peer, 1.2)


def bench_ceph_another_crash(bench: Bench) -> Iterator[Row]:
    work, crash = "ceph-osd, another crash", bench.crash("ceph")
    subject = after_another_crash(bench, crash, bench.crash("ceph", EARLIER_SYNC))
    ours, peer = bench.measure(work, subject, eu_stack(crash))
    yield faster(work, ours, peer, 20)
    yield aim(faster(work, ours, peer, 50))


def bench_ceph_indexing(bench: Bench) -> Iterator[Row]:
    work, crash = "ceph-osd, index --backtrace-only", bench.crash("ceph")
    ours, peer = bench.measure(work, indexing(bench, crash, "--backtrace-only"), eu_stack(crash))
    size = ours.cache_megabytes
    yield within(work, ours, peer, 1.2)
    yield memory(work, ours, peer, 600)
    yield Row(work, f"{size:,.0f} MB", "", "on disk", "at most 146 MB", size <= 146)


def bench_ceph_whole_index(bench: Bench) -> Iterator[Row]:
    work, crash = "ceph-osd, the whole index", bench.crash("ceph")
    ours, peer = bench.measure(work, indexing(bench, crash), bench.forget(eu_stack(crash)))
    yield within(work, ours, peer, 1.2)
    yield aim(within(work, ours, peer, 0.8))
    yield memory(work, ours, peer, 600)
    yield Row(work, f"{ours.cache_megabytes:,.0f} MB", "", "on disk", "", None)


def bench_ceph_storing(bench: Bench) -> Iterator[Row]:
    crash = bench.crash("ceph")
    for work, debug in ("ceph-osd, storing", "debug-plain"), \
            ("ceph-osd, storing restart points", "debug"):
        storing = replace(bench.cached(crash, debug), empties_cache=True)
        yield bench.close_to(work, storing, bench.cold(crash, debug, "--no-cache"), 1.1)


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
    # Nearly all of .text has a line; the agreement row checks which.
    expected = {r"^0x[0-9a-f]+$": ADDRESS_COUNT, r"\.[ch]:[1-9]": ADDRESS_COUNT * 9 // 10}
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(addresses)
        file.flush()
        ours = Subject("fastbt", [bench.fastbt, "addr2line", "--no-cache", "--debug-dir",
                                  crash / "debug", *options], expected, input_file=file.name)
        peer = Subject("llvm-addr2line 19",
                       ["llvm-addr2line-19", f"--debug-file-directory={crash / 'debug'}", *options],
                       expected, input_file=file.name)
        our_time, peer_time = bench.measure(work, ours, peer)
    yield faster(work, our_time, peer_time, 4)
    yield aim(faster(work, our_time, peer_time, 10))
    yield agreement(work, ours, peer, addresses)


def addresses_in_functions(listing: Path) -> str:
    """Each function is as likely as another. llvm-gsymutil is several times slower on addresses
    that are spread evenly, since more of those lie in large functions."""
    functions = [[int(field, 16) for field in line.split()]
                 for line in listing.read_text().splitlines()]
    chance = random.Random(1)
    return "".join(f"{start + chance.randrange(size):#x}\n"
                   for start, size in chance.choices(functions, k=BULK_ADDRESS_COUNT))


def gsym_questions(addresses: str, gsym: Path) -> str:
    return addresses.replace("\n", f" {gsym}\n")


def places(answer: str) -> list[str]:
    """The file's name and the line of each inlined call, innermost first."""
    return re.findall(r"[^/\n]+:[1-9]\d*(?=$| \(discriminator| \[inlined)", answer, re.MULTILINE)


def gsym_agreement(work: str, ours: Subject, peer: Subject, addresses: str, gsym: Path) -> Row:
    """Only places are compared: llvm-gsymutil does not demangle, and has none for thunks."""
    sample = "".join(addresses.splitlines(keepends=True)[:COMPARED_COUNT])
    with tempfile.TemporaryDirectory() as cache:
        output_of([*ours.setup, "--cache-dir", cache])
        our_answers = answers([*ours.command, "--cache-dir", cache], sample)
    their_output = output_of(peer.command, gsym_questions(sample, gsym))
    their_answers = re.split(r"^0x[0-9a-f]+: ", their_output, flags=re.MULTILINE)[1:]
    pairs = zip(map(places, our_answers), map(places, their_answers), strict=True)
    share = statistics.mean(our == their for our, their in pairs if their)
    return Row(work, f"{share:.2%}", peer.name, "places the same", "at least 99%", share >= 0.99)


def bench_ceph_addr2line(bench: Bench) -> Iterator[Row]:
    work, crash = "addr2line, ceph-osd, indexed", bench.crash("ceph")
    gsym = bench.crash("gsym") / "prog.gsym"
    addresses = addresses_in_functions(gsym.with_name("functions"))
    most = BULK_ADDRESS_COUNT * 9 // 10
    with tempfile.TemporaryDirectory() as folder:
        our_input, peer_input = Path(folder, "ours"), Path(folder, "peer")
        our_input.write_text(addresses)
        peer_input.write_text(gsym_questions(addresses, gsym))
        ours = Subject("fastbt", [bench.fastbt, "addr2line", "--debug-dir", crash / "debug",
                                  "-afiC", "-e", crash / "prog"],
                       {r"^0x[0-9a-f]+$": BULK_ADDRESS_COUNT, r"\.(cc|h):[1-9]": most,
                        r"^std::vector<": 1000}, input_file=our_input,
                       setup=[*index_command(bench, crash, "prog"), "--backtrace-only"])
        peer = Subject("llvm-gsymutil 19", ["llvm-gsymutil-19", "--addresses-from-stdin"],
                       {r"^0x[0-9a-f]+: ": BULK_ADDRESS_COUNT, r"\.(cc|h):[1-9]": most},
                       input_file=peer_input)
        our_time, peer_time = bench.measure(work, ours, peer)
    yield faster(work, our_time, peer_time, 2)
    yield aim(faster(work, our_time, peer_time, 4))
    yield gsym_agreement(work, ours, peer, addresses, gsym)


def bench_small_core(bench: Bench) -> Iterator[Row]:
    crash = bench.crash("small")
    cold, warm, peer = bench.measure("a small core", bench.cold(crash),
                                     replace(second_run(bench, crash), name="second run"),
                                     eu_stack(crash))
    yield aim(faster("a small core", cold, peer, 3))
    yield aim(faster("a small core, second run", warm, peer, 30))
