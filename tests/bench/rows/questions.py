"""Questions about a crash: gdb's print, locals and listings, and a backtrace's arguments."""

import json
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness import COLD_ARGUMENTS, Bench, BuildComparison, Row, aim, eu_stack, faster, memory, \
    within
from timing import Command, Subject

PRINT_THIS = ["frame function BlueFS::fsync", "print *this"]
QUESTIONS = ["print *this", "print this->cct->_conf", "print sizeof(BlueStore)", "info locals",
             "print rocksdb::kDefaultToAdaptiveMutex", "print BlueFS::MAX_BDEV"]
QUESTION_COUNT = 600

# Drawn at random: a frame of any thread, and a walk from its variables or its unit's. `p $sp`
# stands in for one that took gdb as long as all the others and the loading together.
FIRST_QUESTIONS = [
    ("rocksdb::VersionSet::LogAndApply", "print writers"),
    ("std::__condvar::wait_until", "p &this->_M_cond.__data.__g_size"),
    ("rocksdb::InstrumentedCondVar::Wait", "frame"),
    ("rocksdb::SyncManifest", "whatis sw.elapsed_"),
    ("std::__condvar::wait_until", "p $sp"),
    ("__GI_abort", "print stage"),
    ("std::condition_variable::__wait_until_impl", "p sizeof(CachedStackStringStream::cache.c)"),
    ("rocksdb::InstrumentedCondVar::TimedWaitInternal", "print this->cond_.mu_->mu_.__align"),
    ("__pthread_cond_wait_common", "p &mutex->__data.__elision"),
    ("rocksdb::port::CondVar::TimedWait", "info line *$pc"),
    ("RocksDBStore::apply_sharding", "print error_msg"),
    ("BlueFS::_flush_bdev .* h", "frame"),
    ("syscall", "info symbol $pc"),
    ("ceph::logging::Log::entry", "whatis this->m_max_new"),
    ("std::__invoke_impl", "info args"),
    ("rocksdb::DeleteScheduler::BackgroundEmptyTrash", "p this[0]@2"),
    ("rocksdb::port::CondVar::Wait", "info locals"),
    ("fdatasync", "p &mallocs_to_go"),
    ("___pthread_cond_wait", "frame"),
    ("main", "print s[5]"),
]

# For each listing: one of its lines, and fewer lines than it has.
LISTINGS = {"functions": (r"int BlueFS::fsync\(BlueFS::FileWriter\*\)", 25000),
            "variables": (r"static std::ios_base::Init std::__ioinit", 3000),
            "types": (r"BlueStore::Onode", 65000)}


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


def bench_ceph_layout(bench: Bench) -> Iterator[Row]:
    crash = bench.crash("ceph")
    asked: Command = ["-nx", "-batch", "-iex", f"set debug-file-directory {crash / 'debug'}",
                      "-ex", "ptype/o BlueFS", crash / "prog"]
    expected = {r"type = class BlueFS \{": 1, r"total size \(bytes\)": 1}
    work = "ceph-osd, ptype/o without a core"
    yield faster(work, *bench.measure(
        work, Subject("fastbt", [bench.fastbt, *COLD_ARGUMENTS, *asked], expected),
        Subject("gdb", ["gdb", *asked], expected)), times=30)


def in_batch(tool: Command, crash: Path, *commands: str) -> Command:
    early = [f"set debug-file-directory {crash / 'debug'}:/usr/lib/debug",
             "set auto-load python-scripts off", "set width 0"]
    return [*tool, "-nx", "-batch", *(word for line in early for word in ("-iex", line)),
            *(word for line in commands for word in ("-ex", line)), crash / "prog", crash / "core"]


def select_frame(report: str, function: str) -> list[str]:
    """The commands that select the innermost frame that matches, in the first thread with one."""
    stacks = re.findall(r"^Thread (\d+) .*\n((?:.+\n)+)", report, re.MULTILINE)
    return next([f"thread {thread}", f"frame {level}"] for thread, stack in reversed(stacks)
                for level in re.findall(rf"^#(\d+) +(?:0x\w+ in )?{function}\b", stack,
                                        re.MULTILINE))


def gdbs_answers(crash: Path, questions: list[list[str]]) -> list[tuple[float, str]]:
    """To keep the row short, gdb loads the core once and forks for each question. Its time for one
    is that of loading plus that of the fork."""
    script = Path(__file__).resolve().parent.with_name("forking_gdb.py")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "questions").write_text(json.dumps(questions))
        start = time.monotonic()
        subprocess.run(in_batch(["gdb"], crash, f"source {script}",
                                f"python answer_each({folder!r})"), capture_output=True, check=True)
        loading = float(Path(folder, "loaded").read_text()) - start
        answers = [json.loads(Path(folder, str(number)).read_text())
                   for number in range(len(questions))]
    return [(loading + answer["seconds"], answer["text"]) for answer in answers]


def first_question(bench: Bench, crash: Path, commands: list[str], answer: str) -> Subject:
    *selection, question = commands
    # What follows a frame's line is its source, which is not at hand.
    answer = answer.partition("\n")[0] if question == "frame" else answer
    command = in_batch([bench.fastbt, *COLD_ARGUMENTS], crash, *selection, r"echo answer:\n",
                       question)
    return Subject("fastbt", command, {f"^answer:\n{re.escape(answer)}": 1})


def bench_ceph_first_question(bench: Bench) -> Iterator[Row]:
    work, crash = "ceph-osd, a first question, median", bench.crash("ceph")
    report = subprocess.run(bench.cold(crash).command, stdout=subprocess.PIPE, errors="replace",
                            check=True).stdout
    questions = [[*select_frame(report, function), question]
                 for function, question in FIRST_QUESTIONS]
    if isinstance(bench, BuildComparison):
        bench.measure("ceph-osd, a first question", first_question(bench, crash, questions[0], "$"))
        return
    answers = gdbs_answers(crash, questions)
    ours = bench.measure(work, *(first_question(bench, crash, commands, text)
                                 for commands, (_, text) in zip(questions, answers)))
    pairs = [(our, replace(our, name="gdb", seconds=seconds))
             for our, (seconds, _) in zip(ours, answers)]
    ratios = {peer.seconds / our.seconds: (our, peer) for our, peer in pairs}
    median = ratios[statistics.median_low(ratios)]
    yield faster(work, *median, 18)
    yield aim(faster(work, *median, 40))
    yield faster("ceph-osd, a first question, worst", *ratios[min(ratios)])


def bench_ceph_listings(bench: Bench) -> Iterator[Row]:
    crash = bench.crash("ceph")
    # One index serves all four, in place of the cache that each would have for itself.
    with tempfile.TemporaryDirectory() as cache:
        tool: Command = [bench.fastbt, "--cache-dir", cache]
        subprocess.run([bench.fastbt, "index", "--cache-dir", cache, "--debug-dir", crash / "debug",
                        crash / "core"], check=True)
        backtrace = bench.cached(crash)
        backtrace = replace(backtrace, name="a backtrace", command=[*tool, *backtrace.command[1:]])
        listings = [Subject(kind, in_batch(tool, crash, f"info {kind}"),
                            {rf"^\d+:\t{line};$": 1, r"^\d+:\t.*;$": count})
                    for kind, (line, count) in LISTINGS.items()]
        peer, *times = bench.measure("ceph-osd, indexed", backtrace, *listings)
    for ours in times:
        work = f"ceph-osd, info {ours.name}, indexed"
        yield within(work, ours, peer, 40)
        yield aim(within(work, ours, peer, 10))
        yield memory(work, ours, peer, 200)


def share_indexes(bench: Bench, crash: Path, folder: Path) -> None:
    """Copies the modules' debug files, and indexes each by itself, as dpkg's trigger does."""
    modules = subprocess.run(["eu-unstrip", "-n", "--core", crash / "core"], stdout=subprocess.PIPE,
                             errors="replace", check=True).stdout
    for start, rest in re.findall(r"^\S+ (\w\w)(\w+)@", modules, re.MULTILINE):
        name = Path(".build-id", start, f"{rest}.debug")
        for original in crash / "debug" / name, "/usr/lib/debug" / name:
            if original.exists():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(original, folder / name)
                subprocess.run([bench.fastbt, "index", "--beside", "--backtrace-only",
                                folder / name], check=True)


def bench_ceph_shared_index(bench: Bench) -> Iterator[Row]:
    work, crash = "ceph-osd, shared backtrace-only index", bench.crash("ceph")
    with tempfile.TemporaryDirectory() as folder:
        share_indexes(bench, crash, Path(folder))
        subject = bench.cached(crash, folder)
        subject = replace(subject, empties_cache=True,
                          expected=subject.expected | {r'apply_sharding .*sharding_text="m': 1})
        ours, peer = bench.measure(work, subject, eu_stack(crash))
    yield faster(work, ours, peer, 300)
    yield aim(faster(work, ours, peer, 700))
