"""What an editor asks over GDB/MI, beside gdb; and over DAP, beside lldb's adapter."""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from expected import functions
from harness import COLD_ARGUMENTS, Bench, Row, faster, memory
from timing import Subject

CLIENT = Path(__file__).resolve().parents[2] / "tools/mi_browse.py"
DAP_CLIENT = CLIENT.with_name("dap_browse.py")
BROWSED_FRAMES = 40


def opening(crash: Path) -> list[str]:
    return [f"-gdb-set debug-file-directory {crash / 'debug'}:/usr/lib/debug",
            "-enable-pretty-printing", f"-file-exec-and-symbols {crash / 'prog'}",
            f"-target-select core {crash / 'core'}"]


def record(bench: Bench, crash: Path, frame_count: int) -> list[str]:
    """The requests of a browse. They depend on the replies, so they are found beforehand."""
    transcript = subprocess.run(
        [sys.executable, CLIENT, bench.fastbt, "-nx", "-i=mi", *COLD_ARGUMENTS],
        input="\n".join([*opening(crash), f"browse {frame_count}"]),
        check=True, text=True, stdout=subprocess.PIPE).stdout
    return re.findall(r"^-.*", transcript, re.MULTILINE)


def subjects(bench: Bench, crash: Path, requests: list[str], script: Path) -> list[Subject]:
    """Nearly every request must succeed: gdb refuses a few that fastbt answers."""
    script.write_text("".join(f"{request}\n" for request in requests))
    expected = {rf'func="{name}': count for name, count in functions(crash).items()}
    expected[r"^\^done"] = len(requests) * 8 // 10
    ours = Subject("fastbt", [bench.fastbt, "-nx", "-i=mi", *COLD_ARGUMENTS], expected,
                   input_file=script)
    return [ours, replace(ours, name="gdb", command=["gdb", "-nx", "-i=mi"])]


def browse_rows(bench: Bench, crash: Path, name: str,
                targets: tuple[float | None, float | None]) -> Iterator[Row]:
    works = ("every stack", 0), ("a whole browse", BROWSED_FRAMES)
    with tempfile.TemporaryDirectory() as folder:
        for (work, frame_count), target in zip(works, targets):
            work = f"{name}, MI, {work}"
            pair = subjects(bench, crash, record(bench, crash, frame_count),
                            Path(folder, str(frame_count)))
            yield faster(work, *bench.measure(work, *pair), target)


def bench_editor_ceph(bench: Bench) -> Iterator[Row]:
    return browse_rows(bench, bench.crash("ceph"), "ceph-osd", (25, 20))


def bench_editor_python(bench: Bench) -> Iterator[Row]:
    return browse_rows(bench, bench.crash("python"), "python", (None, None))


def bench_editor_memory(bench: Bench) -> Iterator[Row]:
    """The same browse again and again, with its objects deleted each time."""
    crash = bench.crash("python")
    requests = record(bench, crash, BROWSED_FRAMES)
    start, browse = requests[:len(opening(crash))], requests[len(opening(crash)):]
    browse += [f"-var-delete {name}" for name in re.findall(r" (v\d+) \* ", "\n".join(browse))]
    work = "python, MI, 50 browses"
    with tempfile.TemporaryDirectory() as folder:
        long, short = (subjects(bench, crash, start + browse * times, Path(folder, str(times)))[0]
                       for times in (50, 1))
        many, one = bench.measure(work, long, replace(short, name="one browse"))
    yield memory(work, many, one, one.megabytes * 1.05)


def bench_editor_dap(bench: Bench) -> Iterator[Row]:
    """Both times include the client's, whose requests depend on the replies. lldb unfolds less."""
    crash = bench.crash("python")
    files = {"coreFile": str(crash / "core"), "program": str(crash / "prog")}
    setting = {"initCommands": [f"settings set target.debug-file-search-paths {crash / 'debug'}"]}
    frames = {rf"^frame {name}": count for name, count in functions(crash).items()}
    for work, frame_count, target in ("every stack", 0, 2), ("a whole browse", BROWSED_FRAMES, 1):
        work = f"python, DAP, {work}"
        expected = frames | {"^variable ": 4 * frame_count}
        ours = Subject("fastbt", [
            sys.executable, DAP_CLIENT, json.dumps(files), str(frame_count), bench.fastbt,
            "--interpreter=dap", *COLD_ARGUMENTS, "--debug-dir", crash / "debug"], expected)
        peer = Subject("lldb-vscode", [
            sys.executable, DAP_CLIENT, json.dumps(files | setting), str(frame_count),
            "lldb-vscode-14"], expected)
        yield faster(work, *bench.measure(work, ours, peer), target)
