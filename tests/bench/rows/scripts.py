"""Python's frames among the native ones, beside pystack. PYSTACK names it if it is not in PATH."""

import os
from collections.abc import Iterator

from expected import Expected
from harness import COLD_ARGUMENTS, Bench, Row, faster
from timing import Subject

FRAMES: Expected = {"wait_for_work": 8, "store_row": 1, "ffi_call": 1}


def bench_python_frames(bench: Bench) -> Iterator[Row]:
    work, crash = "Python's and native frames", bench.crash("script")
    files = [crash / "core", (crash / "prog").resolve()]
    ours = Subject("fastbt", [bench.fastbt, *COLD_ARGUMENTS, *files], FRAMES)
    peer = Subject("pystack", [os.environ.get("PYSTACK", "pystack"), "core", "--native", *files],
                   FRAMES)
    yield faster(work, *bench.measure(work, ours, peer), 5)
