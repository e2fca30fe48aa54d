"""Python's frames among the native ones, beside pystack. PYSTACK names it if it is not in PATH."""

import os
import shutil
from collections.abc import Iterator

from expected import Expected
from harness import COLD_ARGUMENTS, Bench, Row, faster, not_measured
from timing import Subject

FRAMES: Expected = {"wait_for_work": 8, "store_row": 1, "ffi_call": 1}


def bench_python_frames(bench: Bench) -> Iterator[Row]:
    pystack = shutil.which(os.environ.get("PYSTACK", "pystack"))
    if not pystack:
        yield not_measured("pystack", "PYSTACK")
        return
    work, crash = "Python's and native frames", bench.crash("script")
    files = [crash / "core", (crash / "prog").resolve()]
    ours = Subject("fastbt", [bench.fastbt, *COLD_ARGUMENTS, *files], FRAMES)
    peer = Subject("pystack", [pystack, "core", "--native", *files], FRAMES)
    yield faster(work, *bench.measure(work, ours, peer), 5)
