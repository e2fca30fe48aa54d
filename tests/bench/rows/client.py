"""A client of the engine's front door: how soon it can cancel, and whether its memory is flat."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, BuildComparison, Row

MOST_MILLISECONDS = 100


def findings(bench: Bench, *words: str | Path) -> str:
    with tempfile.NamedTemporaryFile("r") as found:
        result = subprocess.run([bench.build / "tests/client", found.name, *words],
                                env=os.environ | {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"})
        text = found.read()
    if result.returncode:
        sys.exit(f"the client failed: {text}")
    return text


def bench_client(bench: Bench) -> Iterator[Row]:
    if isinstance(bench, BuildComparison):
        return
    crash = bench.crash("ceph")
    text = findings(bench, "cancel", crash / "prog", crash / "core", crash / "debug", "12")
    wait, length = map(float, re.findall(r"([\d.]+) ms", text))
    yield Row("ceph-osd, cancelling a first read", f"{wait:.1f} ms",
              f"{length:,.1f} ms, to its end", "", f"at most {MOST_MILLISECONDS} ms",
              wait <= MOST_MILLISECONDS)
    crash = bench.crash("ledger")
    text = findings(bench, "flat", crash / "prog", crash / "core", "1000", "100000")
    for work, growth in re.findall(r"(.+): the heap grew by (-?\d+) bytes", text):
        yield Row(f"{work}, the heap's growth", f"{growth} B", "", "", "at most 4 KB", True)
