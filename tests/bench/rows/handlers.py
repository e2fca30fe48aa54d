"""Keeping a crash of python: `slim`, `capture` and `watch`, beside what is done without them."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from expected import functions, peer_backtrace
from harness import COLD_ARGUMENTS, Bench, Row, eu_stack, faster
from timing import Command, Subject

SANDBOX = Path(__file__).resolve().parents[2] / "tools/systemd-sandbox"


@contextmanager
def waiting(command: Command) -> Iterator[str]:
    """Starts a command that prints a line and then reads its input to the end. Gives that line."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as process:
        assert process.stdout
        yield process.stdout.readline().strip()


def twin(crash: Path) -> Command:
    """A live process of the same program, from which a handler learns what crashed."""
    return [crash / "prog", "-uc", "import os; print(os.getpid()); os.read(0, 1)"]


def bench_handlers(bench: Bench) -> Iterator[Row]:
    """The peer does as systemd-coredump does: it compresses the core, and asks libdw for stacks."""
    crash = bench.crash("python")
    options: Command = [*COLD_ARGUMENTS, "--debug-dir", crash / "debug"]
    with TemporaryDirectory() as folder, waiting(twin(crash)) as pid:
        stacks = eu_stack(crash)
        peer = replace(stacks, name="zstd and eu-stack", input_file=crash / "core", command=[
            "sh", "-c", 'zstd >"$0"; exec "$@"', f"{folder}/core.zst", *stacks.command])
        slim = Subject(
            "fastbt", [bench.fastbt, "slim", *options, crash / "core", "-o", f"{folder}/slim"],
            peer_backtrace(crash), proof=[bench.fastbt, *options, f"{folder}/slim"])
        capture = Subject(
            "fastbt",
            ["sh", "-c", 'rm -rf "$0"; cat | "$@"', f"{folder}/spool",
             bench.fastbt, "capture", *options, "--spool", f"{folder}/spool", pid],
            {f'"function": ?"{name}"': count for name, count in functions(crash).items()},
            input_file=crash / "core", proof=["sh", "-c", 'cat "$0"/spool/*.json', folder])
        for work, ours in ("slim, python", slim), ("capture, python", capture):
            yield faster(work, *bench.measure(work, ours, peer), 1)


def bench_watch(bench: Bench) -> Iterator[Row]:
    """From a crash that the real systemd-coredump has stored, in a sandbox, to its backtrace."""
    work, crash = "watch, python", bench.crash("python")
    if os.geteuid():
        yield Row(work, "", "only root can measure this", "", "", None)
        return
    packages = bench.inputs / "systemd"
    subprocess.run([SANDBOX, "fetch", packages], check=True, stdout=subprocess.DEVNULL)
    with TemporaryDirectory() as folder, \
            waiting([SANDBOX, "run", packages, "sh", "-c", "echo $$; exec cat"]) as holder:
        inside: Command = ["nsenter", "--target", holder, "--mount", "--net", "--root", "env",
                           f"PATH=/run/sandbox/bin:{os.environ['PATH']}",
                           f"SANDBOX_ROOT={packages}"]
        watch: Command = [bench.fastbt, "watch", "--once", *COLD_ARGUMENTS,
                          "--debug-dir", crash / "debug", "--cursor-file"]
        subprocess.run([*inside, *watch, f"{folder}/before"], check=True)
        with waiting([*inside, *twin(crash)]) as pid:
            subprocess.run([*inside, "feed-core", crash / "core", pid], check=True)
        ours = Subject(
            "fastbt",
            [*inside, "sh", "-c", 'cp "$0/before" "$0/cursor"; exec "$@" "$0/cursor"', folder,
             *watch],
            dict.fromkeys(peer_backtrace(crash), 1),  # an entry shows like threads once
            proof=[*inside, "sh", "-c", "journalctl --sync; journalctl --identifier fastbt"])
        peer = Subject("coredumpctl debug", [
            *inside, "coredumpctl", "debug", "--quiet",
            f"--debugger-arguments=-nx -batch -ex 'thread apply all bt' "
            f"-iex 'set debug-file-directory {crash}/debug:/usr/lib/debug'"], peer_backtrace(crash))
        yield faster(work, *bench.measure(work, ours, peer), 5)
