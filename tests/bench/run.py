#!/usr/bin/python3
"""Measures fastbt beside its peers or another build, and exits 1 if a target is missed."""

import argparse
import importlib
import os
import sys
from pathlib import Path

from harness import Bench, Benchmark, BuildComparison

LAYOUT = "{:<40} {:>11}  {:<30} {:<19} {:<16} {}"
VERDICTS = {True: "pass", False: "MISS", None: ""}
AIM_VERDICTS = {True: "aim met", False: "short of the aim", None: ""}


def find_benchmarks() -> dict[str, Benchmark]:
    """Each function `bench_NAME` in a file of rows/ is the benchmark NAME."""
    files = sorted(Path(__file__).with_name("rows").glob("*.py"))
    return {
        name.removeprefix("bench_"): function
        for file in files
        for name, function in vars(importlib.import_module(f"rows.{file.stem}")).items()
        if name.startswith("bench_")
    }


def print_table(bench: Bench, benchmarks: list[Benchmark]) -> bool:
    """Prints each row once it is measured, and returns whether all targets were met."""
    print(LAYOUT.format("work", "fastbt", "peer", "ratio", "target", "").rstrip(), flush=True)
    verdicts = []
    for row in (row for benchmark in benchmarks for row in bench.rows(benchmark)):
        verdict = (AIM_VERDICTS if row.is_aim else VERDICTS)[row.passed]
        cells = row.work, row.ours, row.peer, row.ratio, row.target, verdict
        print(LAYOUT.format(*cells).rstrip(), flush=True)
        verdicts.append(row.passed or row.is_aim or row.passed is None)
    return all(verdicts)


def main() -> int:
    benchmarks = find_benchmarks()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="where fastbt is")
    parser.add_argument("--against", type=Path, help="another fastbt, to take the peers' place")
    parser.add_argument("only", nargs="*", help="run the benchmarks with one of these in its name")
    options = parser.parse_args()
    for word in options.only:
        if not any(word in name for name in benchmarks):
            parser.error(f"no benchmark matches {word}; there are: {', '.join(benchmarks)}")

    inputs = Path(os.environ.get("BENCH_DIR") or options.build / "bench")
    chosen = [benchmark for name, benchmark in benchmarks.items()
              if any(word in name for word in options.only or [""])]
    folders = options.build.resolve(), inputs.resolve()
    if options.against and not (options.against.is_file() and os.access(options.against, os.X_OK)):
        parser.error(f"{options.against} is not a program")
    bench = BuildComparison(*folders, options.against.resolve()) if options.against \
        else Bench(*folders)
    os.environ["DEBUGINFOD_URLS"] = ""
    return int(not print_table(bench, chosen))


if __name__ == "__main__":
    sys.exit(main())
