"""A gdb script: lists the frames whose line row, as gdb chose it, lies in another function.

For each it prints `foreign-row THREAD LEVEL OFFSET FILE`, where OFFSET is the frame's look-up
address within .text, and FILE holds the line table. For other frames it prints the same after
`own-row`.
"""

import re
from collections.abc import Iterator

import gdb

TEXT_SECTION = re.compile(r"(0x\w+) - (0x\w+) is \.text(?: in .*)?$", re.MULTILINE)


def frames_with_own_row() -> Iterator[gdb.Frame]:
    """Leaves out the callers of inline frames, whose lines are not from the line table."""
    frame = gdb.newest_frame()
    while frame:
        if not frame.newer() or frame.newer().type() != gdb.INLINE_FRAME:
            yield frame
        frame = frame.older()


def row_is_foreign(frame: gdb.Frame) -> bool:
    """Whether the row is in another file than the frame's function, or above its start."""
    function, row = frame.function(), frame.find_sal()
    if not function or not row.symtab:
        return False
    return row.symtab.fullname() != function.symtab.fullname() or row.line < function.line


def lookup_address(frame: gdb.Frame) -> int:
    interrupted = not frame.newer() or frame.newer().type() == gdb.SIGTRAMP_FRAME
    return frame.pc() if interrupted else frame.pc() - 1


def list_labels() -> None:
    """Prints `label THREAD LEVEL NAME` for each label, which `bt full` may take for a local."""
    for thread in gdb.selected_inferior().threads():
        thread.switch()
        frame = gdb.newest_frame()
        while frame:
            block = frame.block() if frame.function() else None
            while block:
                for symbol in (symbol for symbol in block if str(symbol.type) == "__CORE_ADDR"):
                    print("label", thread.num, frame.level(), symbol.name)
                block = None if block.function else block.superblock
            frame = frame.older()


def main() -> None:
    sections = TEXT_SECTION.findall(gdb.execute("info files", to_string=True))
    texts = [range(int(start, 16), int(end, 16)) for start, end in sections]
    for thread in gdb.selected_inferior().threads():
        thread.switch()
        for frame in frames_with_own_row():
            if not frame.find_sal().symtab:
                continue
            kind = "foreign-row" if row_is_foreign(frame) else "own-row"
            address = lookup_address(frame)
            file = frame.find_sal().symtab.objfile.filename
            for text in (text for text in texts if address in text):
                print(kind, thread.num, frame.level(), hex(address - text.start), file)


main()
