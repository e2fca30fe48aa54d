"""What `fastbt run` adds to a build, and a crash under it beside one under gdb."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Bench, Row, faster
from timing import Command, Subject

SOURCE = Path(__file__).resolve().parents[3]


def bench_run_build(bench: Bench) -> Iterator[Row]:
    """One folder of fastbt at -O0. Short compilations start the most processes a second."""
    with TemporaryDirectory() as build:
        objects = [f"{build}/obj/core/live/{source.stem}.o"
                   for source in (SOURCE / "core/live").glob("*.c")]
        make: Command = ["env", "--unset=MAKEFLAGS", "make", "--always-make", "--jobs=2", "-C",
                         SOURCE, f"BUILD={build}", "CC=gcc", "CFLAGS=-O0", *objects]
        expected = {r"^gcc .* core/live/\w+\.c": len(objects)}
        yield bench.close_to(
            "run: building core/live",
            Subject("fastbt", [bench.fastbt, "run", "--", *make], expected),
            Subject("make alone", make, expected), 1.05)


def bench_run_crash(bench: Bench) -> Iterator[Row]:
    """ceph-osd formats a store, as in its recipe, and is aborted. Its parent exits with -6."""
    crash = bench.crash("ceph")
    libraries = crash / "root/usr/lib/x86_64-linux-gnu"
    with TemporaryDirectory() as folder:
        store = f"{folder}/store"
        variables = [f"LD_PRELOAD={crash}/interrupt.so", "ABORT_AT_SYNC=20",
                     f"LD_LIBRARY_PATH={libraries}:{crash}/root/lib/x86_64-linux-gnu"]
        osd: Command = [
            crash / "prog", "--mkfs", "--id", "0", "--conf", "/dev/null", "--no-mon-config",
            "--keyring", "/dev/null", "--fsid", "11111111-2222-3333-4444-555555555555",
            "--osd-data", store, "--bluestore-block-size", "2G", "--plugin-dir",
            libraries / "ceph", "--log-file=", "--admin-socket=", "--crash-dir="]
        afresh: Command = [
            "unshare", "--net", "--map-root-user", "sh", "-c",
            'ulimit -c 0; rm -rf "$0"; mkdir "$0"; exec "$@" 2>&1', store]
        expected = {r"^#\d+ .*BlueStore::mkfs .* at ": 1}
        work = "run: a crash of ceph-osd"
        ours, gdb = bench.measure(
            work,
            Subject("fastbt", [*afresh, bench.fastbt, "run", "--debug-dir", crash / "debug", "--",
                               "env", *variables, *osd], expected, statuses=(250,)),
            Subject("gdb", [*afresh, "gdb", "-nx", "-batch",
                            "-iex", f"set debug-file-directory {crash}/debug:/usr/lib/debug",
                            "-ex", f"set exec-wrapper env {' '.join(variables)}",
                            "-ex", "set follow-fork-mode child",
                            "-ex", "run", "-ex", "bt", "--args", *osd], expected))
    yield faster(work, ours, gdb, 10)
