"""A gdb script: finds the variables that gdb reads from a place that no longer holds them.

`list_doubts(THREAD, LEVEL)` prints `doubt THREAD LEVEL NAME` for each one in that frame. NAME ends
in `@entry` if the doubt is about the value on entry, and is `<CLASS>` for a base class that gdb
calls empty because it has no definition.
"""

import functools
import re
import subprocess
from collections.abc import Iterator

import gdb

CLOBBERED = re.compile(r"\$([re][acd]x|r[sd]i|r[89]|r1[01]|[xy]mm\d+|st\d|x1?[0-8]|x9|v\d+)\b")
CALLEE_SAVED = re.compile(r"\$(rb[xp]|r1[2-5])\b")
STACK = re.compile(r"\$[re]?sp\b|DW_OP_fbreg|frame base")
RANGE = re.compile(r"Range (0x\w+)-(0x\w+): (.*?)(?=Range 0x|\Z)", re.DOTALL)
ENTRY_VALUE = re.compile(r"DW_OP_(?:GNU_)?entry_value.*\n.*")
TEXT_START = re.compile(r"(0x\w+) - (0x\w+) is \.text(?: in (.*))?$", re.MULTILINE)


def callees(frame: gdb.Frame) -> Iterator[gdb.Frame]:
    """The real frames inside this one, up to a signal, which saves every register."""
    while (frame := frame.newer()) and frame.type() != gdb.SIGTRAMP_FRAME:
        if frame.type() != gdb.INLINE_FRAME:
            yield frame


def lookup_address(frame: gdb.Frame) -> int:
    return frame.pc() - any(callees(frame))


def description(frame: gdb.Frame, symbol: gdb.Symbol) -> str:
    """`info address` cannot name a variable that an inner one hides."""
    lines = [other.line for other in variables(frame) if other.name == symbol.name]
    if hidden_by := lines.index(symbol.line):
        scope = gdb.execute(f"info scope *{lookup_address(frame)}", to_string=True)
        found = [part for part in scope.split("\nSymbol ") if part.startswith(f"{symbol.name} ")]
        return found[hidden_by] if len(found) == len(lines) else ""
    return gdb.execute(f"info address {symbol.name}", to_string=True)


def location(frame: gdb.Frame, symbol: gdb.Symbol) -> str:
    """Where the selected frame's variable is, leaving out registers as they were on entry."""
    text = ENTRY_VALUE.sub("", description(frame, symbol))
    address = lookup_address(frame)
    if "multi-location" not in text:
        return text
    ranges = RANGE.findall(text)
    return "".join(place for low, high, place in ranges if int(low, 16) <= address < int(high, 16))


@functools.cache
def described_ranges(file: str) -> list[range]:
    """The code that has CFI, as offsets in the file's .text."""
    command = ["readelf", "--wide", "--sections", "--debug-dump=frames,no-follow-links", file]
    text = subprocess.run(command, capture_output=True, encoding="utf-8").stdout
    section = re.search(r" \.text +\w+ +(\w+)", text)
    start = int(section[1], 16) if section else 0
    entries = re.findall(r" FDE .* pc=(\w+)\.\.(\w+)", text)
    return [range(int(low, 16) - start, int(high, 16) - start) for low, high in entries]


def has_cfi(frame: gdb.Frame) -> bool:
    address = lookup_address(frame)
    for low, high, file in TEXT_START.findall(gdb.execute("info files", to_string=True)):
        if int(low, 16) <= address < int(high, 16):
            ranges = described_ranges(file or gdb.current_progspace().filename)
            return any(address - int(low, 16) in described for described in ranges)
    return False


def is_tail_call(frame: gdb.Frame) -> bool:
    while frame.type() == gdb.INLINE_FRAME:
        frame = frame.older()
    return frame.type() == gdb.TAILCALL_FRAME


def is_stale(frame: gdb.Frame, symbol: gdb.Symbol) -> bool:
    place = location(frame, symbol)
    if is_tail_call(frame) and (STACK.search(place) or CLOBBERED.search(place)):
        return True
    is_gcc = (symbol.symtab.producer or "").startswith("GNU ")
    if CLOBBERED.search(place) and not is_gcc and any(callees(frame)):
        return True
    in_register = CLOBBERED.search(place) or CALLEE_SAVED.search(place)
    return bool(in_register) and not all(map(has_cfi, callees(frame)))


def variables(frame: gdb.Frame) -> Iterator[gdb.Symbol]:
    block = frame.block()
    while block:
        yield from (symbol for symbol in block if symbol.is_argument or symbol.is_variable)
        block = None if block.function else block.superblock


def has_stale_bound(frame: gdb.Frame, symbol: gdb.Symbol) -> bool:
    """clang keeps the length of a variable-length array in a variable of its own."""
    bounds = [other for other in variables(frame) if other.name.startswith("__vla_expr")]
    return symbol.type.dynamic and bool(bounds) and all(is_stale(frame, bound) for bound in bounds)


def undefined_bases(kind: gdb.Type) -> Iterator[str]:
    kind = kind.strip_typedefs()
    for field in kind.fields() if kind.code == gdb.TYPE_CODE_STRUCT else []:
        if field.is_base_class:
            yield from undefined_bases(field.type) if field.type.sizeof else [field.name]


def list_doubts(thread: int, level: int) -> None:
    gdb.execute(f"thread {thread}", to_string=True)
    gdb.execute(f"frame {level}", to_string=True)
    frame = gdb.selected_frame()
    for symbol in variables(frame):
        if is_stale(frame, symbol) or has_stale_bound(frame, symbol):
            print("doubt", thread, level, symbol.name)
        if symbol.is_argument and frame.type() == gdb.INLINE_FRAME:
            print("doubt", thread, level, symbol.name + "@entry")
        for base in undefined_bases(symbol.type):
            print("doubt", thread, level, f"<{base}>")
