"""CPython's own script for gdb, run by fastbt without a cache and by gdb."""

from collections.abc import Iterator

from expected import Expected
from harness import COLD_ARGUMENTS, Bench, Row, faster
from timing import Command, Subject

# fastbt has a py-bt of its own, so the script's class proves that the script was loaded.
TRACEBACK: Expected = {"class .*PyBacktrace": 1, r'File ".*", line \d+, in ': 2}


def bench_py_bt(bench: Bench) -> Iterator[Row]:
    work, crash = "CPython's py-bt script", bench.crash("python")
    arguments: Command = [
        "-nx", "-batch", "-iex", f"set debug-file-directory {crash / 'debug'}:/usr/lib/debug",
        "-x", crash / "root/usr/share/gdb/auto-load/usr/bin/python3.11-gdb.py", "-ex", "py-bt",
        "-ex", "python print(PyBacktrace)", crash / "prog", crash / "core",
    ]
    ours = Subject("fastbt", [bench.fastbt, *COLD_ARGUMENTS, *arguments], TRACEBACK)
    peer = Subject("gdb", ["gdb", *arguments], TRACEBACK)
    yield faster(work, *bench.measure(work, ours, peer), 10)
