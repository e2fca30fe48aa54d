#!/usr/bin/python3
"""Runs gdb's and libstdc++'s own tests, from Debian's source packages, under the installed gdb.

Each state in which a test asks a read-only question is saved in FOLDER, with gdb's answers from the
saved state. A question counts if that answer is the one that the test got. Tests that are recorded
already are skipped. FOLDER cannot be moved afterwards.
"""

import argparse
import contextlib
import ctypes
import glob
import gzip
import json
import os
import re
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from replay import (NO_SYSTEM_DEBUG_FILES, Answer, Json, digest, environment, is_chosen, plain,
                    replay)

HOOK = Path(__file__).resolve().with_name("hook.py")
GDB_FOLDERS = ("gdb.base", "gdb.cp", "gdb.dwarf2", "gdb.fortran", "gdb.opt", "gdb.rust",
               "gdb.threads")
LIBRARY_FOLDERS = ("libstdc++-prettyprinters", "libstdc++-xmethods")
TEST_SECONDS = 20
PR_SET_CHILD_SUBREAPER = 36
# No test that could reach the network or another process, multiply itself, or fill the disk is run.
UNSAFE = re.compile(r"gdbserver|target +(extended-)?remote|socket|tcp:|debuginfod|attach|fork"
                    r"|valgrind|exec .*kill|killall|core_pattern|info os|bigcore|all-architectures")
ASKS = re.compile(r'["{](p|print|output|ptype|whatis|x|bt|backtrace|where|frame|up|down|list'
                  r"|disassemble|printf|info (args|locals|frame|symbol|line|scope|vtbl|reg|addr"
                  r"|types|func|var)\w*)\b|cp_test_ptype_class")


def unpack(package: str, archive: str, members: list[str], into: Path) -> None:
    if into.exists():
        return
    with tempfile.TemporaryDirectory(dir=into.parent) as scratch:
        subprocess.run(["apt-get", "-qq", "-o", "APT::Sandbox::User=root", "download", package],
                       cwd=scratch, check=True)
        subprocess.run(["dpkg", "-x", *glob.glob(f"{scratch}/*.deb"), scratch], check=True)
        os.mkdir(f"{scratch}/tree")
        subprocess.run(["tar", "-xf", *glob.glob(f"{scratch}/{archive}"), "-C", f"{scratch}/tree",
                        "--strip-components=1", "--wildcards", *members], check=True)
        os.rename(f"{scratch}/tree", into)


def test_code(path: Path) -> str:
    """A test's text with the files that it includes, and without comments."""
    text = path.read_text("latin-1")
    for name in re.findall(r"[\w+-]+\.exp\.tcl", text):
        text += "".join(part.read_text("latin-1") for part in path.parents[1].glob(f"gdb.*/{name}"))
    return re.sub(r"(?m)^\s*#.*", "", text)


def find_tests(root: Path, patterns: list[str]) -> dict[str, Path]:
    unpack("gdb-source", "usr/src/gdb.tar.*",
           ["gdb/gdb/testsuite", "gdb/gdb/features", "gdb/include"], root / "gdb")
    unpack("gcc-12-source", "usr/src/gcc-12/gcc-12*.tar.*",
           [f"*/libstdc++-v3/testsuite/{folder}" for folder in (*LIBRARY_FOLDERS, "util")],
           root / "gcc")
    paths = [path for folder in GDB_FOLDERS
             for path in (root / "gdb/gdb/testsuite" / folder).glob("*.exp")
             if ASKS.search(text := test_code(path)) and not UNSAFE.search(path.name + text)]
    paths += [path for folder in LIBRARY_FOLDERS
              for path in (root / "gcc/libstdc++-v3/testsuite" / folder).glob("*.cc")]
    tests = {f"{path.parent.name}/{path.stem}": path for path in paths}
    return {name: tests[name] for name in sorted(tests, key=digest) if is_chosen(name, patterns)}


def small_limits() -> None:
    resource.setrlimit(resource.RLIMIT_FSIZE, (300 << 20, 300 << 20))
    most_stack = resource.getrlimit(resource.RLIMIT_STACK)[1]
    resource.setrlimit(resource.RLIMIT_STACK, (2 << 20, most_stack))


def run_test(line: list[str], cwd: Path, out: Path, start: list[str], typed: str = "") -> None:
    """Runs a command in which ./gdb is a recording gdb, and ends whatever it leaves."""
    settings = NO_SYSTEM_DEBUG_FILES, "maint set worker-threads 0", *start
    options = [word for setting in settings for word in ("-iex", setting)] + ["-ix", str(HOOK)]
    # The hook cannot start the log itself: one that Python starts lacks frames and listings.
    log = '-iex "set logging file $GDB_SUITE_OUT/live.$$" -iex "set logging enabled on"'
    (cwd / "gdb").write_text(
        f'#!/bin/sh\nLC_ALL=C.UTF-8 exec gdb {log} {shlex.join(options)} "$@"\n')
    (cwd / "gdb").chmod(0o755)
    with contextlib.suppress(subprocess.TimeoutExpired):
        subprocess.run(line, cwd=cwd, input=typed.encode(), stdout=subprocess.DEVNULL,
                       stderr=subprocess.DEVNULL, timeout=TEST_SECONDS, start_new_session=True,
                       preexec_fn=small_limits,
                       env=environment(GDB_SUITE_OUT=str(out), MALLOC_ARENA_MAX="1"))
    while children := Path(f"/proc/self/task/{os.getpid()}/children").read_text().split():
        for child in children:
            os.kill(int(child), signal.SIGKILL)
        os.wait()


def run_gdb_test(name: str, path: Path, cwd: Path, out: Path, start: list[str]) -> None:
    machine = f"{os.uname().machine}-pc-linux-gnu"
    triplets = "".join(f"set {role}_triplet {machine}\n" for role in ("host", "target", "build"))
    (cwd / "site.exp").write_text(f"{triplets}set target_alias {machine}\nset enable_libctf no\n")
    run_test(["runtest", "--tool", "gdb", "--srcdir", str(path.parents[1]), f"GDB={cwd}/gdb",
              f"{name}.exp"], cwd, out, start)


def run_library_test(path: Path, cwd: Path, out: Path) -> None:
    text = path.read_text()
    flags = [flag for found in re.findall(r'dg-options "(.*?)"', text) for flag in found.split()]
    if "target c++2" in text:
        flags.append("-std=gnu++20")
    build = ["g++", "-w", f"-I{path.parents[1]}/util", str(path), *flags, "-o", str(cwd / "test")]
    if subprocess.run(build).returncode != 0:
        return
    stop = text[:text.index("Mark SPOT")].count("\n") + 1
    commands = [f"break {stop}", "run"]
    checks = re.findall(r'dg-final \{ ([\w-]+)-test (?:\{(.*?)\}|"(.*?)"|(\S+)) ', text)
    for kind, *spellings in checks:
        if kind != "gdb":
            expression = re.sub(r"\\(.)", r"\1", "".join(spellings))
            commands.append(f"{'whatis' if 'whatis' in kind else 'print'} {expression}")
    settings = "interactive-mode on", "width 0", "height 0", "editing off", "confirm off", "prompt"
    options = [word for setting in settings for word in ("-iex", f"set {setting}")]
    run_test(["./gdb", "-nx", "-q", *options, "test"], cwd, out, [], "\n".join(commands) + "\n")


def new_state(entry: Json, out: Path, cwd: Path, start: list[str]) -> Json:
    program, link = entry["program"], out / f"{entry['state']}.exe"
    if program and not (os.path.exists(program) and link.samefile(program)):
        program = str(link)
    return {"program": program, "core": f"{entry['state']}.core" if entry["core"] else None,
            "threads": entry["threads"], "cwd": str(cwd), "start": start, "steps": []}


def read_journal(out: Path, cwd: Path, start: list[str]) -> list[Json]:
    states: list[Json] = []
    with contextlib.suppress(FileNotFoundError, json.JSONDecodeError):
        for entry in map(json.loads, (out / "journal").read_text().splitlines()):
            if "state" in entry:
                states.append(new_state(entry, out, cwd, start))
            else:
                states[-1]["steps"].append(entry)
    return states


def agrees(live: str, answer: Answer) -> bool:
    def lines(text: str) -> list[str]:
        return sorted(line for line in plain(text).splitlines() if line)
    return lines(live) in (lines(answer.out + answer.err), lines(answer.out + "\n" + answer.err))


def add_answers(state: Json, out: Path, seen: set[tuple[str, str, str]]) -> bool:
    """Gives gdb's answer to the steps that count; others stay as context. False if none counts."""
    answers, _ = replay("gdb", state, state["core"] and out / state["core"])
    del state["steps"][len(answers):]
    for step, answer in zip(state["steps"], answers):
        live = step.pop("live", None)
        if live is None:
            continue
        key = step["command"], plain(answer.out), answer.err
        renumbered = state["threads"] > 1 and not answer.failed  # a core's threads are reordered
        if (renumbered or agrees(live, answer)) and key not in seen:
            seen.add(key)
            step["answer"] = answer
    return any("answer" in step for step in state["steps"])


def record_test(root: Path, name: str, path: Path) -> None:
    out, cwd = root / "tests" / name, root / "work" / name
    for folder in out, cwd:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
    # Rust's tests expect no printers.
    start = ["set auto-load python-scripts off"] if name.startswith("gdb.rust") else []
    if path.suffix == ".cc":
        run_library_test(path, cwd, out)
    else:
        run_gdb_test(name, path, cwd, out, start)
    seen: set[tuple[str, str, str]] = set()
    states = [state for state in read_journal(out, cwd, start) if add_answers(state, out, seen)]
    for file in list(out.iterdir()):
        if file.name in {state["core"] for state in states}:
            file.with_suffix(".core.gz").write_bytes(gzip.compress(file.read_bytes(), 1))
        if str(file) not in {state["program"] for state in states}:
            file.unlink()
    (out / "test.json").write_text(json.dumps({"name": name, "states": states}, indent=1))
    print(f"recorded {name}: {len(seen)} questions", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tests", nargs="*", help="patterns such as gdb.cp or 'gdb.base/print*'")
    options = parser.parse_args()
    if not shutil.which("runtest"):
        sys.exit("recording needs the package dejagnu")
    root = options.folder.resolve()
    root.mkdir(parents=True, exist_ok=True)
    # So that a test's orphans become our children, which are ended with it.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    for name, path in find_tests(root, options.tests).items():
        if not (root / "tests" / name / "test.json").exists():
            record_test(root, name, path)


if __name__ == "__main__":
    main()
