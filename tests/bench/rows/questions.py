"""Questions about a crash: gdb's print, and locals."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness import COLD_ARGUMENTS, Bench, Row, faster, memory
from timing import Command, Subject

PRINT_THIS = ["frame function BlueFS::fsync", "print *this"]
QUESTIONS = ["print *this", "print this->cct->_conf", "print sizeof(BlueStore)", "info locals",
             "print rocksdb::kDefaultToAdaptiveMutex", "print BlueFS::MAX_BDEV"]
QUESTION_COUNT = 600


def asking(name: str, tool: Command, crash: Path, options: Command, answers: int) -> Subject:
    setting = f"set debug-file-directory {crash / 'debug'}:/usr/lib/debug"
    return Subject(name, [*tool, "-nx", "-batch", "-iex", setting, *options, crash / "prog",
                          crash / "core"], {r"^\$\d+ = \{.*cct = 0x": answers})


def printing_this(name: str, tool: Command, crash: Path) -> Subject:
    return asking(name, tool, crash, [word for line in PRINT_THIS for word in ("-ex", line)], 1)


def indexed(bench: Bench, crash: Path, subject: Subject) -> Subject:
    return replace(subject,
                   setup=[bench.fastbt, "index", "--debug-dir", crash / "debug", crash / "core"])


def bench_ceph_print(bench: Bench) -> Iterator[Row]:
    crash = bench.crash("ceph")
    gdb = printing_this("gdb", ["gdb"], crash)
    cold = printing_this("fastbt", [bench.fastbt, *COLD_ARGUMENTS], crash)
    warm = indexed(bench, crash, printing_this("fastbt", [bench.fastbt], crash))
    for work, subject, times in (("ceph-osd, print *this", cold, 10),
                                 ("ceph-osd, print *this, indexed", warm, 300)):
        ours, peer = bench.measure(work, subject, gdb)
        yield faster(work, ours, peer, times)
        yield memory(work, ours, peer, 150)

    work = f"ceph-osd, {QUESTION_COUNT} questions, indexed"
    rounds = QUESTION_COUNT // len(QUESTIONS)
    with tempfile.NamedTemporaryFile("w") as script:
        script.write("\n".join([PRINT_THIS[0], *QUESTIONS * rounds]))
        script.flush()
        many = asking("fastbt", [bench.fastbt], crash, ["-x", script.name], rounds)
        ours, peer = bench.measure(work, indexed(bench, crash, many), gdb)
    yield faster(work, ours, peer, 5)
