"""A gdb script: finds the variables that gdb reads from a place that no longer holds them.

`list_doubts(THREAD, LEVEL)` prints `doubt THREAD LEVEL NAME` for each one in that frame. NAME is
`<CLASS>` for a base class that gdb calls empty because it has no definition. Where gdb's value on
entry is provably wrong, it prints the right one: `entry THREAD LEVEL NAME VALUE`, and the same
after `value` if the argument's location is nothing but that value on entry.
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
ONLY_ENTRY_VALUE = re.compile(
    r"a complex DWARF expression:\s+0: DW_OP_(?:GNU_)?entry_value\s+2: DW_OP_reg\d+ \[(\$\w+)\]"
    r"\s+3: DW_OP_stack_value\s*\.?\s*"
)
IN_REGISTER = re.compile(r"a variable in (\$\w+)")
ABSENT = "<optimized out>"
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


def whole_location(frame: gdb.Frame, symbol: gdb.Symbol, address: int) -> str:
    text = description(frame, symbol)
    if "multi-location" not in text:
        return text
    ranges = RANGE.findall(text)
    return "".join(place for low, high, place in ranges if int(low, 16) <= address < int(high, 16))


def location(frame: gdb.Frame, symbol: gdb.Symbol, address: int) -> str:
    """Where the selected frame's variable is, leaving out registers as they were on entry."""
    return ENTRY_VALUE.sub("", whole_location(frame, symbol, address))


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


def real_frame(frame: gdb.Frame) -> gdb.Frame:
    while frame.type() == gdb.INLINE_FRAME:
        frame = frame.older()
    return frame


def is_stale(frame: gdb.Frame, symbol: gdb.Symbol) -> bool:
    place = location(frame, symbol, lookup_address(frame))
    is_tail_call = real_frame(frame).type() == gdb.TAILCALL_FRAME
    if is_tail_call and (STACK.search(place) or CLOBBERED.search(place)):
        return True
    is_gcc = (symbol.symtab.producer or "").startswith("GNU ")
    if CLOBBERED.search(place) and not is_gcc and any(callees(frame)):
        return True
    in_register = CLOBBERED.search(place) or CALLEE_SAVED.search(place)
    return bool(in_register) and not all(map(has_cfi, callees(frame)))


def variables(frame: gdb.Frame) -> Iterator[gdb.Symbol]:
    block = frame.block() if frame.function() else None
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


def entry_register(frame: gdb.Frame, symbol: gdb.Symbol) -> str | None:
    """The register that held the argument at the first instruction of the real function."""
    frame.select()
    start = int(real_frame(frame).function().value().address)
    found = IN_REGISTER.search(location(frame, symbol, start))
    return found and found[1]


def is_reference(kind: gdb.Type) -> bool:
    return kind.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF)


def entry_text(frame: gdb.Frame, symbol: gdb.Symbol, kind: gdb.Type) -> str:
    frame.select()
    try:
        # A reference is never rebound, so it still holds the address that was passed.
        is_address = is_reference(symbol.type) and not is_reference(kind)
        expression = f"&{symbol.name}" if is_address else f"{symbol.name}@entry"
        value = gdb.parse_and_eval(expression).cast(kind)
        return value.format_string(summary=True, deref_refs=True)
    except gdb.error:
        return ABSENT


def corrected_entry(frame: gdb.Frame, symbol: gdb.Symbol) -> str | None:
    """An inline frame's argument on entry, if gdb contradicts itself about it.

    gdb evaluates the call site's expression in the next older frame. That is the caller only for
    a real frame, so the real frame's argument that arrived in the same register has the truth.
    """
    real, register = real_frame(frame), entry_register(frame, symbol)
    for twin in variables(real) if register else []:
        if twin.is_argument and entry_register(real, twin) == register:
            right = entry_text(real, twin, symbol.type)
            return right if right != entry_text(frame, symbol, symbol.type) else None
    return None


def is_as_on_entry(frame: gdb.Frame, symbol: gdb.Symbol) -> bool:
    register = entry_register(frame, symbol)
    found = ONLY_ENTRY_VALUE.fullmatch(whole_location(frame, symbol, lookup_address(frame)))
    return bool(found) and found[1] == register


def list_doubts(thread: int, level: int) -> None:
    gdb.execute(f"thread {thread}", to_string=True)
    gdb.execute(f"frame {level}", to_string=True)
    frame = gdb.selected_frame()
    for symbol in variables(frame):
        if is_stale(frame, symbol) or has_stale_bound(frame, symbol):
            print("doubt", thread, level, symbol.name)
        if symbol.is_argument and frame.type() == gdb.INLINE_FRAME:
            if right := corrected_entry(frame, symbol):
                print("entry", thread, level, symbol.name, right)
                if is_as_on_entry(frame, symbol):
                    print("value", thread, level, symbol.name, right)
            frame.select()
        for base in undefined_bases(symbol.type):
            print("doubt", thread, level, f"<{base}>")
