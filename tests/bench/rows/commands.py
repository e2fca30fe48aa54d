"""gdb's commands beyond `print`, without an index: a script's loop, the prompt, and searches."""

import tempfile
from collections.abc import Iterator

from expected import Expected
from harness import COLD_ARGUMENTS, Bench, Row, faster
from timing import Command, Subject

WALK = """
set $node = head
set $count = 0
set $total = 0L
while $count++ < 100000
  set $total += $node->number
  set $node = $node->next
end
printf "%d nodes, total %ld\\n", $count - 1, $total
"""

SEARCHES: dict[str, tuple[str, Expected]] = {
    "the prompt completes a name": ("complete print PyUnicode_AsU", {"PyUnicode_AsUTF8$": 1}),
    "info functions, no index": ("info functions ^PyList_", {r"int PyList_Append\(": 1}),
}


def beside_gdb(bench: Bench, work: str, arguments: Command, expected: Expected,
               times: float) -> Row:
    arguments = ["-nx", "-batch", *arguments]
    ours = Subject("fastbt", [bench.fastbt, *COLD_ARGUMENTS, *arguments], expected)
    return faster(work, *bench.measure(work, ours, Subject("gdb", ["gdb", *arguments], expected)),
                  times)


def bench_command_loop(bench: Bench) -> Iterator[Row]:
    crash = bench.crash("list")
    with tempfile.NamedTemporaryFile("w") as script:
        script.write(WALK)
        script.flush()
        yield beside_gdb(bench, "a while loop walks 100,000 nodes",
                         ["-x", script.name, crash / "prog", crash / "core"],
                         {r"^100000 nodes, total \d+": 1}, 2)


def bench_command_searches(bench: Bench) -> Iterator[Row]:
    crash = bench.crash("python")
    setting = f"set debug-file-directory {crash / 'debug'}:/usr/lib/debug"
    for work, (command, expected) in SEARCHES.items():
        yield beside_gdb(bench, f"python, {work}",
                         ["-iex", setting, "-ex", command, crash / "prog", crash / "core"],
                         expected, 2)
