"""The link named llvm-symbolizer, asked what a sanitizer would ask for a report."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Row, faster
from timing import Subject

ASK_IN_TURN = Path(__file__).resolve().parent.parent / "ask_in_turn"


def requests_of(bench: Bench, crash: Path) -> list[str]:
    """One for each of the program's own frames in the thread that failed."""
    report = json.loads(subprocess.run([*bench.cached(crash).command, "--no-cache", "--json"],
                                       stdout=subprocess.PIPE, check=False).stdout)
    program = report["modules"][0]
    return [f'CODE "{crash / "prog"}" {int(frame["pc"], 16) - int(program["start"], 16) - 1:#x}\n'
            for frame in report["threads"][0]["frames"]
            if frame["kind"] == "normal" and frame["module"] == program["path"]]


def answers(subject: Subject) -> list[str]:
    return subprocess.run(subject.command, input=Path(subject.input_file).read_text(), text=True,
                          stdout=subprocess.PIPE, check=True).stdout.split("\n\n")[:-1]


def bench_ceph_symbolizer(bench: Bench) -> Iterator[Row]:
    crash = bench.crash("ceph")
    requests = requests_of(bench, crash)
    expected = {r"\.(cc|h):[1-9]\d*:\d+$": len(requests), r"^BlueFS::fsync\(": 1}
    for work, debug in ("a sanitizer's report, ceph-osd", "debug"), \
            ("a sanitizer's report, ceph-osd, uncompressed", "debug-plain"):
        folder = f"--debug-file-directory={crash / debug}"
        with tempfile.NamedTemporaryFile("w") as file:
            file.writelines(requests)
            file.flush()
            ours = Subject("fastbt", [ASK_IN_TURN, bench.fastbt, "--no-cache", folder], expected,
                           input_file=file.name)
            peer = Subject("llvm-symbolizer 19", [ASK_IN_TURN, "llvm-symbolizer-19", folder],
                           expected, input_file=file.name)
            yield faster(work, *bench.measure(work, ours, peer), 5)
            same = sum(our == their
                       for our, their in zip(answers(ours), answers(peer), strict=True))
        yield Row(work, f"{same} of {len(requests)}", peer.name, "answers the same", "all",
                  same == len(requests))
