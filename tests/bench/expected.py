"""What a run must print before its time counts, known from how recipes/ made each crash."""

import re
from collections.abc import Callable
from pathlib import Path

# Each regular expression, and the fewest matches that it must have.
Expected = dict[str, int]

# The frames that a stack of some size holds at least: recursion.c's take 32 bytes, and the
# environment and the kernel's random offset take the rest.
FRAME_BYTES, STACK_RESERVE = 32, 1 << 16

# For each recipe: functions with DWARF, and how often they are on its stacks.
FUNCTIONS: dict[str, Callable[..., Expected]] = {
    "big": lambda megabytes: {"touch": 1, "run": 1, "main": 1},
    "ceph": lambda sync=0: {"BlueStore::mkfs": 1, "OSD::mkfs": 1, "main": 1},
    "hotspot": lambda malloc=0: {"os::malloc": 2, "Threads::create_vm": 1, "JavaMain": 1},
    "libraries": lambda count: {r"hop\d+": count, "main": 1},
    "overflow": lambda size: {"p[io]ng": (size - STACK_RESERVE) // FRAME_BYTES, "main": 1},
    "pile": lambda count: {"main": 1},
    "python": lambda: {"_PyEval_EvalFrameDefault": 9, "Py_BytesMain": 1},
    "rocksdb": lambda: {"rocksdb::DB::Open": 1, "rocksdb::LDBCommand::Run": 1, "main": 1},
    "small": lambda: {"put_row": 1, "deliver": 1, "wait_for_work": 2, "main": 1},
    "templates": lambda: {r"stage<\d>": 3, "main": 1},
    "why": lambda count: {"greet": 1, "main": 1},
    "threads": lambda count: {"descend": 5 * count, "idler": count, "culprit": 1},
    "workbench": lambda: {"caret::SessionManager::deleteSessionManager": 1, "main": 1},
}


def functions(crash: Path) -> Expected:
    """The directory is RECIPE-ARGUMENT, or one of the links inside `templates`."""
    directory = crash.parent if crash.parent.name == "templates" else crash
    recipe, *arguments = directory.name.split("-")
    return FUNCTIONS[recipe](*map(int, arguments))


def backtrace(crash: Path) -> Expected:
    """fastbt's: each function with its arguments and line, and then the summary."""
    frames = {rf"^#\d+ +(0x\w+ in )?{name} \(.*\) at .+:\d+$": count
              for name, count in functions(crash).items()}
    # These fault inside malloc, where the code that is to blame is unknown.
    is_in_malloc = crash.name.split("-")[0] in ("hotspot", "python", "workbench")
    mark = r" \(provisional\)" if is_in_malloc else ""
    return frames | {rf"^Signature: \w{{16}}{mark}$": 1}


def peer_backtrace(crash: Path) -> Expected:
    """Each peer has its own layout, so only the names are looked for."""
    return {rf"#\d+.*\b{name}": count for name, count in functions(crash).items()}


def shortfalls(expected: Expected, output: str) -> list[str]:
    found = {pattern: len(re.findall(pattern, output, re.MULTILINE)) for pattern in expected}
    return [f"{found[pattern]} matches of {pattern}, instead of {count}"
            for pattern, count in expected.items() if found[pattern] < count]
