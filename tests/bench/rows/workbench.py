"""A large program that nothing was tuned for. None of these may be slower than its peer."""

from collections.abc import Iterator

from harness import COLD_ARGUMENTS, Bench, Row, eu_stack, faster, gdb
from rows.index import second_run
from timing import Command, Subject

# Each command, and a pattern for its answer.
QUESTIONS = {
    "bt full": r"^ {8}\w+ = ",
    "print sizeof(caret::Brain)": r"^\$1 = \d+$",
    "ptype caret::SurfaceFile": r"^type = class caret::SurfaceFile",
    "info functions resetBrain": r"void caret::Brain::resetBrain\(\);",
    "info line Brain.cxx:790": r"^Line 790 of .* at address",
}


def bench_workbench(bench: Bench) -> Iterator[Row]:
    crash = bench.crash("workbench")
    for work, subject in (("Workbench", bench.cold(crash)),
                          ("Workbench, second run", second_run(bench, crash))):
        ours, *peers = bench.measure(work, subject, eu_stack(crash), gdb(crash))
        yield from (faster(work, ours, peer, 1) for peer in peers)

    setting = f"set debug-file-directory {crash / 'debug'}:/usr/lib/debug"
    for question, answer in QUESTIONS.items():
        options: Command = ["-nx", "-batch", "-iex", setting, "-ex", question, crash / "prog",
                            crash / "core"]
        work = f"Workbench, {question}"
        yield faster(work, *bench.measure(
            work, Subject("fastbt", [bench.fastbt, *COLD_ARGUMENTS, *options], {answer: 1}),
            Subject("gdb", ["gdb", *options], {answer: 1})), 1)
