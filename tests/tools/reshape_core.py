#!/usr/bin/python3
"""reshape_core.py CORE CHANGE: makes a 64-bit core look as other kernels and dumpers write it."""
import mmap
import struct
import sys

SEGMENT = struct.Struct("<IIQQQQQQ")
PT_NOTE, NT_FILE = 4, 0x46494C45


def segment_table(core):
    start, = struct.unpack_from("<Q", core, 32)
    count, = struct.unpack_from("<H", core, 56)
    return start, [SEGMENT.unpack_from(core, start + i * SEGMENT.size) for i in range(count)]


def drop_file_note(core):
    """The kernel leaves the note out when a process has very many mappings."""
    _, _, at, _, _, size, _, _ = next(s for s in segment_table(core)[1] if s[0] == PT_NOTE)
    end = at + size
    while at < end:
        owner, data, kind = struct.unpack_from("<III", core, at)
        if kind == NT_FILE:
            struct.pack_into("<I", core, at + 8, 0)
            return
        at += 12 + (owner + 3) // 4 * 4 + (data + 3) // 4 * 4
    sys.exit("the core has no NT_FILE")


def sort_by_size(core):
    """As with kernel.core_sort_vma."""
    start, segments = segment_table(core)
    segments.sort(key=lambda segment: (segment[0] != PT_NOTE, segment[5]))
    for i, segment in enumerate(segments):
        SEGMENT.pack_into(core, start + i * SEGMENT.size, *segment)


def add_segments(core):
    """The kernel's layout for very many mappings: their count is in a section header at the end."""
    start, segments = segment_table(core)
    extra, old_size = 70000, len(core)
    shift, end = extra * SEGMENT.size, start + len(segments) * SEGMENT.size
    core.resize(old_size + shift + 64)
    core.move(end + shift, end, old_size - end)
    segments = [(*s[:2], s[2] + shift, *s[3:]) for s in segments]
    segments[1:1] = [(1, 0, end + shift, (1 << 40) + 8192 * i, 0, 0, 4096, 0) for i in range(extra)]
    core[start:end + shift] = b"".join(SEGMENT.pack(*segment) for segment in segments)
    struct.pack_into("<Q", core, 40, old_size + shift)
    struct.pack_into("<HHHH", core, 56, 0xFFFF, 64, 1, 0)
    struct.pack_into("<QII", core, old_size + shift + 32, 1, 0, len(segments))


CHANGES = {"drop-file-note": drop_file_note, "sort-by-size": sort_by_size,
           "add-segments": add_segments}

if __name__ == "__main__":
    with open(sys.argv[1], "r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        CHANGES[sys.argv[2]](mapped)
