#!/usr/bin/python3 -S
"""Puts what a newer gdb prints into the words of gdb 13, which is fastbt's reference.

As a program it is a filter. Each rule says which release needs it, and keeps what gdb found.
"""

import re
import subprocess
import sys

WORDINGS = [
    # 18 numbers new threads, and says where a local is declared if two have one name.
    (r"^(\[New (?:LWP|Thread|process) .*) \(id \d+\)\]$", r"\1]"),
    (r"\t<[^<>\n]+:\d+(?:, shadowed)?>$", ""),
    # 18 may say that it has no value on entry.
    (r", \w+@entry=<error reading variable: value has been optimized out>", ""),
    # 18 names the core in `info inferiors`.
    (r"^\tcore file /.*\n", ""),
    # 16 has longer messages.
    (r"(A syntax error in expression, near )the end of `.*'\.$", r"\1`'."),
    (r"^No breakpoints, watchpoints, tracepoints, or catchpoints", "No breakpoints or watchpoints"),
    # 16 gives a template's character by its number.
    (r"(?<=[ <]\(char\))\d+(?=[,>])", lambda number: f"'{chr(int(number[0]))}'"),
    # 16 has names for the kernel's restartable sequences.
    (r"^(2[78]) +AT_RSEQ_\w+ .* (\d+)$", lambda tag: f"{tag[1]:4} {'???':51} {int(tag[2]):#x}"),
]
MAPPINGS = re.compile(r"^Start Addr +End Addr +Size +Offset +File *\n((?:0x.*\n)*)", re.MULTILINE)
LIBRARY = re.compile(r"^(0x\w+000) +0x\w+000( +Yes(?: \(\*\))? +)(/.*)$", re.MULTILINE)


def mappings_table(table: re.Match[str]) -> str:
    """16 aligns the columns of `info proc mappings` on the left."""
    rows = [line.split(maxsplit=4) for line in table[1].splitlines()]
    width = len(rows[0][0])
    indent = "  " if width == 18 else "\t"
    cells = [["Start Addr", "End Addr", "Size", "Offset", "objfile"]]
    cells += [[*(hex(int(number, 16)) for number in row[:4]), row[4].rstrip()] for row in rows]
    return "".join(f"{indent}{start:>{width}} {end:>{width}} {size:>10} {offset:>10} {file}\n"
                   for start, end, size, offset, file in cells)


def library_row(row: re.Match[str]) -> str:
    """For `info sharedlibrary`, 18 gives all of a library's pages, and 13 only its .text."""
    sections = subprocess.check_output(["readelf", "--wide", "--sections", row[3]], text=True)
    address, size = re.findall(r" \.text +\w+ +(\w+) \w+ (\w+)", sections)[0]
    start, width = int(row[1], 16) + int(address, 16), len(row[1])
    return f"{start:#0{width}x}  {start + int(size, 16):#0{width}x}{row[2]}{row[3]}"


def reworded(text: str) -> str:
    for newer, older in WORDINGS:
        text = re.sub(newer, older, text, flags=re.MULTILINE)
    return LIBRARY.sub(library_row, MAPPINGS.sub(mappings_table, text))


if __name__ == "__main__":
    answer = sys.stdin.buffer.read().decode(errors="surrogateescape")
    sys.stdout.buffer.write(reworded(answer).encode(errors="surrogateescape"))
