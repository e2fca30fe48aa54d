#!/usr/bin/python3
"""Make a damaged copy of a little-endian ELF64 executable or core. Deterministic, stdlib only.

usage: damage.py KIND IN OUT
       damage.py --each PATTERN EXE CORE   writes KIND/prog and KIND/core for each matching kind
       damage.py --list

Kinds that hurt one unit pick unit number $DAMAGE_UNIT (default 1, counted from 0): link a file
that is not on the crashing stack second. Debug sections must be uncompressed 32-bit DWARF.
Exits 2 when IN lacks what KIND needs; never writes an unchanged copy.
"""

import os
import random
import re
import struct
import sys
import zlib

UNIT = int(os.environ.get("DAMAGE_UNIT", "1"))
SHDR, PHDR = "<IIQQQQIIQQ", "<IIQQQQQQ"
NAME, TYPE, FLAGS, ADDR, OFF, SIZE, LINK, INFO, ALIGN, ENTSIZE = range(10)
P_TYPE, P_FLAGS, P_OFF, P_VADDR, P_PADDR, P_FILESZ, P_MEMSZ, P_ALIGN = range(8)
E_PHOFF, E_SHOFF, E_PHNUM, E_SHENTSIZE, E_SHNUM, E_SHSTRNDX = 32, 40, 56, 58, 60, 62
NT_PRSTATUS, NT_PRPSINFO, NT_AUXV, NT_FILE = 1, 3, 6, 0x46494C45
KINDS = {}


class Unfit(Exception):
    pass


def noise(n):
    r = random.Random(1)
    return bytes(r.getrandbits(8) for _ in range(n))


class Elf:
    def __init__(self, data):
        if data[:6] != b"\x7fELF\x02\x01":
            raise Unfit("not little-endian ELF64")
        self.b = bytearray(data)
        self.is_core = self.get("H", 16) == 4
        self.ph = self.table(PHDR, self.get("Q", E_PHOFF), self.get("H", E_PHNUM))
        self.sh = self.table(SHDR, self.get("Q", E_SHOFF), self.get("H", E_SHNUM))

    def table(self, fmt, off, n):
        size = struct.calcsize(fmt)
        return [list(struct.unpack_from(fmt, self.b, off + i * size)) for i in range(n)]

    def get(self, fmt, off):
        return struct.unpack_from("<" + fmt, self.b, off)[0]

    def put(self, fmt, off, *values):
        struct.pack_into("<" + fmt, self.b, off, *values)

    def fill(self, off, data):
        self.b[off:off + len(data)] = data

    def append(self, data, rem=0):
        """Append at an offset that is rem modulo 8."""
        self.b += bytes((rem - len(self.b)) % 8)
        self.b += data
        return len(self.b) - len(data)

    def names(self):
        if not self.sh:
            raise Unfit("no sections")
        return self.sh[self.get("H", E_SHSTRNDX)]

    def sec(self, name):
        base, want = self.names()[OFF], name.encode() + b"\0"
        for s in self.sh:
            if self.b.startswith(want, base + s[NAME]):
                if s[FLAGS] & 0x800:
                    raise Unfit(name + " is compressed")
                return s
        raise Unfit("no " + name)

    def data(self, s):
        return bytes(self.b[s[OFF]:s[OFF] + s[SIZE]])

    def replace(self, s, data):
        s[OFF], s[SIZE] = self.append(data), len(data)

    def add(self, name, data):
        t = self.names()
        self.sh.append([t[SIZE], 1, 0, 0, self.append(data), len(data), 0, 0, 1, 0])
        self.replace(t, self.data(t) + name.encode() + b"\0")
        self.write_sh(0)

    def write_sh(self, move_to_rem=None):
        raw = b"".join(struct.pack(SHDR, *s) for s in self.sh)
        if move_to_rem is None:
            self.fill(self.get("Q", E_SHOFF), raw)
        else:
            self.put("Q", E_SHOFF, self.append(raw, move_to_rem))
            self.put("H", E_SHNUM, len(self.sh))

    def write_ph(self):
        self.fill(self.get("Q", E_PHOFF), b"".join(struct.pack(PHDR, *p) for p in self.ph))

    def records(self, name):
        """(file offset, total size) of each length-prefixed record in a section."""
        s, out = self.sec(name), []
        o = s[OFF]
        while o + 4 <= s[OFF] + s[SIZE] and self.get("I", o):
            out.append((o, self.get("I", o) + 4))
            o += out[-1][1]
        return out

    def victim(self, name):
        r = self.records(name)
        if UNIT >= len(r):
            raise Unfit("%s has no unit %d" % (name, UNIT))
        return r[UNIT]

    def aranges(self):
        """(unit offset, start, length) of each range."""
        return [(self.get("I", o + 6), self.get("Q", p), self.get("Q", p + 8))
                for o, n in self.records(".debug_aranges")
                for p in range(o + 16, o + n - 15, 16) if self.get("Q", p + 8)]

    def notes(self):
        """(segment, type, note offset, descriptor offset, end) of each note."""
        for p in self.ph:
            o = p[P_OFF]
            while p[P_TYPE] == 4 and o + 12 <= p[P_OFF] + p[P_FILESZ]:
                nsz, dsz, t = struct.unpack_from("<III", self.b, o)
                d = o + 12 + (nsz + 3 & ~3)
                yield p, t, o, d, d + (dsz + 3 & ~3)
                o = d + (dsz + 3 & ~3)

    def note(self, want):
        for n in self.notes():
            if n[1] == want:
                return n
        raise Unfit("no note %#x" % want)

    def drop_note(self, want):
        p, _, o, _, end = self.note(want)
        self.fill(o, self.b[end:p[P_OFF] + p[P_FILESZ]] + bytes(end - o))
        p[P_FILESZ] -= end - o
        self.write_ph()

    def segment(self, addr):
        for p in self.ph:
            if p[P_TYPE] == 1 and 0 <= addr - p[P_VADDR] < p[P_FILESZ]:
                return p
        raise Unfit("%#x is not in the core" % addr)


def kind(name, doc):
    def register(f):
        KINDS[name] = (f, doc)
        return f
    return register


def header(name, doc, section, field, value):
    @kind(name, doc)
    def change(e):
        s = e.sec(section)
        s[field] = value(s[field])
        e.write_sh()


def poke(name, doc, section, fmt, v4_off, v5_off, value):
    @kind(name, doc)
    def change(e):
        o, _ = e.victim(section)
        o += v5_off if e.get("H", o + 4) >= 5 else v4_off
        e.put(fmt, o, value(e.get(fmt, o)))


# Layout

@kind("odd-offsets", "every non-alloc section at an odd file offset")
def odd_offsets(e):
    for s in e.sh[1:]:
        if not s[FLAGS] & 2 and s[TYPE] != 8:
            data = e.data(s)
            e.fill(s[OFF], bytes(len(data)))
            s[OFF] = e.append(data, 1)
    e.write_sh(0)


@kind("shdr-misaligned", "section header table at an odd offset")
def shdr_misaligned(e):
    e.write_sh(3)


@kind("shdr-removed", "e_shoff and e_shnum zeroed, table erased, section bytes kept")
def shdr_removed(e):
    e.fill(e.get("Q", E_SHOFF), bytes(64 * len(e.sh)))
    e.put("Q", E_SHOFF, 0)
    e.put("HH", E_SHNUM, 0, 0)


@kind("shdr-cut", "file ends 100 bytes before the end of the section header table")
def shdr_cut(e):
    del e.b[e.get("Q", E_SHOFF) + 64 * len(e.sh) - 100:]


@kind("exe-cut", "file ends in the middle of .debug_info")
def exe_cut(e):
    s = e.sec(".debug_info")
    del e.b[s[OFF] + s[SIZE] // 2:]


@kind("shstrndx-bad", "e_shstrndx out of range")
def shstrndx_bad(e):
    e.put("H", E_SHSTRNDX, 999)


header("comment-past-eof", ".comment (needed by nobody) runs past the end of the file",
       ".comment", SIZE, lambda v: 1 << 40)
header("info-past-eof", ".debug_info's size runs past the end of the file",
       ".debug_info", SIZE, lambda v: 1 << 24 | v)
header("symtab-link", ".symtab's sh_link out of range", ".symtab", LINK, lambda v: 999)
header("symtab-entsize", ".symtab's sh_entsize is 0", ".symtab", ENTSIZE, lambda v: 0)


@kind("build-id-changed", "same code, different build ID (a rebuild)")
def build_id_changed(e):
    e.b[e.sec(".note.gnu.build-id")[OFF] + 16] ^= 0xFF


# Indexes

header("aranges-missing", ".debug_aranges renamed away", ".debug_aranges", NAME, lambda v: v + 7)
header("aranges-empty", ".debug_aranges has size 0", ".debug_aranges", SIZE, lambda v: 0)


@kind("aranges-partial", ".debug_aranges covers only the first unit (gcc and clang objects mixed)")
def aranges_partial(e):
    e.sec(".debug_aranges")[SIZE] = e.records(".debug_aranges")[0][1]
    e.write_sh()


@kind("aranges-wrong", "each address range names the next unit")
def aranges_wrong(e):
    at = [o + 6 for o, _ in e.records(".debug_aranges")]
    units = [e.get("I", o) for o in at]
    for o, u in zip(at, units[1:] + units[:1]):
        e.put("I", o, u)


def gdb_index(e, shift, rotate):
    base = e.sec(".debug_info")[OFF]
    units = [(o - base, n) for o, n in e.records(".debug_info")]
    number = {o: i for i, (o, _) in enumerate(units)}
    cus = b"".join(struct.pack("<QQ", o + shift * (o > 0), n + shift * (o == 0)) for o, n in units)
    addrs = b"".join(struct.pack("<QQI", a, a + n, (number[u] + rotate) % len(units))
                     for u, a, n in e.aranges())
    a, s = 24 + len(cus), 24 + len(cus) + len(addrs)
    head = struct.pack("<6I", 8, 24, a, a, s, s + 8192)
    e.add(".gdb_index", head + cus + addrs + bytes(8192 + 8))


@kind("gdb-index-good", "control: a .gdb_index with right units and addresses, no names")
def gdb_index_good(e):
    gdb_index(e, 0, 0)


@kind("gdb-index-stale", ".gdb_index from when the first unit was 24 bytes longer")
def gdb_index_stale(e):
    gdb_index(e, 24, 0)


@kind("gdb-index-wrong", ".gdb_index maps each address to the next unit")
def gdb_index_wrong(e):
    gdb_index(e, 0, 1)


# One unit

poke("unit-length-huge", "one unit's length runs past the section",
     ".debug_info", "I", 0, 0, lambda v: 0x7FFFFFF0)
poke("unit-length-short", "one unit's length is 7 too small",
     ".debug_info", "I", 0, 0, lambda v: v - 7)
poke("unit-length-zero", "one unit's length is 0", ".debug_info", "I", 0, 0, lambda v: 0)
poke("unit-version", "one unit has version 99", ".debug_info", "H", 4, 4, lambda v: 99)
poke("unit-abbrev", "one unit's abbrev offset is out of range",
     ".debug_info", "I", 6, 8, lambda v: 0x7FFFFFF0)
poke("unit-addrsize", "one unit has address size 3", ".debug_info", "B", 10, 7, lambda v: 3)


@kind("unit-dies", "the second half of one unit's DIEs is noise")
def unit_dies(e):
    o, n = e.victim(".debug_info")
    e.fill(o + n // 2, noise(n - n // 2))


@kind("unit-form", "one unit's root DIE uses an unknown form (a newer producer)")
def unit_form(e):
    o, _ = e.victim(".debug_info")
    abbrev = e.sec(".debug_abbrev")
    p = abbrev[OFF] + e.get("I", o + (8 if e.get("H", o + 4) >= 5 else 6))
    p = e.b.find(b"\x11\x01\x25", p, abbrev[OFF] + abbrev[SIZE])
    if p < 0:
        raise Unfit("no compile_unit abbrev that starts with DW_AT_producer")
    e.b[p + 3] = 0x7E


poke("line-length", "one line table's length runs past the section",
     ".debug_line", "I", 0, 0, lambda v: 0x7FFFFFF0)
poke("line-version", "one line table has version 99", ".debug_line", "H", 4, 4, lambda v: 99)
poke("line-range-zero", "one line table has line_range 0", ".debug_line", "B", 14, 16, lambda v: 0)


@kind("line-noise", "one line table is noise after its length and version")
def line_noise(e):
    o, n = e.victim(".debug_line")
    e.fill(o + 6, noise(n - 6))


header("str-cut", ".debug_str cut to half", ".debug_str", SIZE, lambda v: v // 2)
# lld orders strings by their hashes, so half of the section may by chance hold all that is needed.
header("line-str-cut", ".debug_line_str cut to a byte", ".debug_line_str", SIZE, lambda v: 1)


@kind("loclists-zlib", "the location lists compressed, with a broken stream")
def loclists_zlib(e):
    is_dwarf5 = e.get("H", e.sec(".debug_info")[OFF] + 4) >= 5
    s = e.sec(".debug_loclists" if is_dwarf5 else ".debug_loc")
    z = zlib.compress(e.data(s), 0)
    e.replace(s, struct.pack("<IIQQ", 1, 0, s[SIZE], 1) + z[:2] + noise(len(z) - 2))
    s[FLAGS] |= 0x800
    e.write_sh(0)


# Unwind tables

@kind("ehhdr-noise", ".eh_frame_hdr is noise")
def ehhdr_noise(e):
    s = e.sec(".eh_frame_hdr")
    e.fill(s[OFF], noise(s[SIZE]))


@kind("ehhdr-unsorted", ".eh_frame_hdr's table is reversed")
def ehhdr_unsorted(e):
    o = e.sec(".eh_frame_hdr")[OFF] + 12
    entries = [e.b[p:p + 8] for p in range(o, o + 8 * e.get("I", o - 4), 8)]
    e.fill(o, b"".join(reversed(entries)))


@kind("ehhdr-count", ".eh_frame_hdr's entry count is huge")
def ehhdr_count(e):
    e.put("I", e.sec(".eh_frame_hdr")[OFF] + 8, 0x7FFFFFF0)


@kind("eh-fde-length", "the first FDE's length is huge")
def eh_fde_length(e):
    e.put("I", e.records(".eh_frame")[1][0], 0x7FFFFFF0)


@kind("eh-early-end", "a zero terminator replaces the first FDE's length")
def eh_early_end(e):
    e.put("I", e.records(".eh_frame")[1][0], 0)


@kind("eh-zeroed", ".eh_frame is all zeros")
def eh_zeroed(e):
    e.fill(e.sec(".eh_frame")[OFF], bytes(e.sec(".eh_frame")[SIZE]))


# Cores

for percent in (10, 50, 90, 99):
    @kind("core-cut-%d" % percent, "only the first %d%% of the core" % percent)
    def core_cut(e, percent=percent):
        del e.b[len(e.b) * percent // 100:]


@kind("core-cut-notes", "core ends just after its NT_FILE note")
def core_cut_notes(e):
    del e.b[e.note(NT_FILE)[4] + 20:]


@kind("core-no-nt-file", "NT_FILE removed")
def core_no_nt_file(e):
    e.drop_note(NT_FILE)


@kind("core-no-auxv", "NT_AUXV removed")
def core_no_auxv(e):
    e.drop_note(NT_AUXV)


@kind("core-no-file-auxv", "NT_FILE and NT_AUXV removed")
def core_no_file_auxv(e):
    e.drop_note(NT_FILE)
    e.drop_note(NT_AUXV)


@kind("core-nt-file-count", "NT_FILE's entry count is huge")
def core_nt_file_count(e):
    e.put("Q", e.note(NT_FILE)[3], 1 << 60)


@kind("core-note-size", "the last note's size is huge")
def core_note_size(e):
    e.put("I", list(e.notes())[-1][2] + 4, 0x7FFFFFF0)


@kind("core-odd-offsets", "every segment at an odd file offset")
def core_odd_offsets(e):
    first = min(p[P_OFF] for p in e.ph if p[P_FILESZ])
    if e.sh:
        e.put("Q", E_SHOFF, e.get("Q", E_SHOFF) + 1)
    e.b[first:first] = b"\0"
    for p in e.ph:
        p[P_OFF] += 1
    e.write_ph()


@kind("core-no-elf-headers", "first pages of mapped files left out (coredump_filter without bit 4)")
def core_no_elf_headers(e):
    for p in e.ph:
        if p[P_TYPE] == 1 and p[P_FILESZ] == 4096 and e.b.startswith(b"\x7fELF", p[P_OFF]):
            p[P_FILESZ] = 0
    e.write_ph()


@kind("core-link-map", "the dynamic linker's writable data (r_debug, link map) is zeroed")
def core_link_map(e):
    d = e.note(NT_FILE)[3]
    n = e.get("Q", d)
    for i, path in enumerate(e.b[d + 16 + 24 * n:e.note(NT_FILE)[4]].split(b"\0")[:n]):
        for p in e.ph:
            if b"/ld-" in path and p[P_VADDR] == e.get("Q", d + 16 + 24 * i) and p[P_FLAGS] & 2:
                e.fill(p[P_OFF], bytes(p[P_FILESZ]))


@kind("core-xnum", "valid, not damage: 70,000 more segments, counted through PN_XNUM")
def core_xnum(e):
    # Offset 0 would make each pad look like a mapped ELF file; the kernel writes the running one.
    pad = [[1, 0, len(e.b), (1 << 40) + 8192 * i, 0, 0, 4096, 4096] for i in range(70000)]
    e.ph = sorted(e.ph + pad, key=lambda p: (p[P_TYPE] == 1, p[P_VADDR]))
    e.put("Q", E_PHOFF, e.append(bytes(56 * len(e.ph))))
    e.write_ph()
    e.put("HHHH", E_PHNUM, 0xFFFF, 64, 1, 0)
    e.sh = [[0, 0, 0, 0, 0, 1, 0, len(e.ph), 0, 0]]
    e.write_sh(0)


def write_damaged(name, src, dst):
    with open(src, "rb") as f:
        original = f.read()
    e = Elf(original)
    if e.is_core != name.startswith("core-"):
        raise Unfit("wrong type of ELF file for this kind")
    KINDS[name][0](e)
    if e.b == original:
        raise Unfit("nothing to change")
    with open(dst, "wb") as f:
        f.write(e.b)
    os.chmod(dst, os.stat(src).st_mode & 0o777)


def write_pair(name, exe, core):
    """A folder with the damaged file, and a link to the sound one."""
    os.mkdir(name)
    for src, role in (exe, "prog"), (core, "core"):
        if (role == "core") == name.startswith("core-"):
            write_damaged(name, src, os.path.join(name, role))
        else:
            os.link(src, os.path.join(name, role))


def main(args):
    if args == ["--list"]:
        for name, (_, doc) in KINDS.items():
            print("%-20s %-4s %s" % (name, "core" if name.startswith("core-") else "exe", doc))
        return 0
    if len(args) == 4 and args[0] == "--each":
        names, write = [name for name in KINDS if re.match(args[1], name)], write_pair
    elif len(args) == 3 and args[0] in KINDS:
        names, write = args[:1], write_damaged
    else:
        print(__doc__, file=sys.stderr)
        return 2
    for name in names:
        try:
            write(name, *args[-2:])
        except (Unfit, OSError, struct.error) as why:
            print("damage: %s: %s" % (name, why), file=sys.stderr)
            return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
