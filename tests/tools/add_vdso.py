#!/usr/bin/python3 -S
"""add_vdso.py QEMU CORE: adds the vDSO to a guest's core, as the kernel would have.

Since 8.2, qemu gives its guest a vDSO, through which signal handlers return, but leaves it out of
the core. The image is taken from qemu's executable.
"""

import mmap
import struct
import sys

PT_LOAD, PT_NOTE, NT_AUXV, AT_SYSINFO_EHDR, ET_DYN, PAGE = 1, 4, 6, 33, 3, 4096


class Elf:
    """The headers of an ELF image of either class and byte order."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.is_64 = data[4] == 2
        self.order = "<" if data[5] == 1 else ">"
        self.word = "Q" if self.is_64 else "I"
        self.table, self.sections, _, _, self.step, self.count, size, count = self.read(
            f"2{self.word}I5H", 32 if self.is_64 else 28)
        self.size = self.sections + size * count

    def read(self, layout: str, offset: int) -> tuple[int, ...]:
        return struct.unpack_from(self.order + layout, self.data, offset)

    def segments(self, kind: int) -> list[tuple[int, ...]]:
        """For each: where its p_offset is, then p_offset, p_vaddr, p_paddr and p_filesz."""
        starts = range(self.table, self.table + self.step * self.count, self.step)
        fields = [at + struct.calcsize(self.word) for at in starts if self.read("I", at)[0] == kind]
        return [(at, *self.read(f"4{self.word}", at)) for at in fields]

    def vdso_address(self) -> int | None:
        _, at, _, _, size = self.segments(PT_NOTE)[0]
        end = at + size
        while at < end:
            name_size, size, kind = self.read("3I", at)
            at += 12 + (name_size + 3 & ~3)
            if kind == NT_AUXV:
                words = self.read(f"{size // struct.calcsize(self.word)}{self.word}", at)
                return dict(zip(words[::2], words[1::2])).get(AT_SYSINFO_EHDR)
            at += size + 3 & ~3
        return None


def vdso_image(qemu: str, core: Elf) -> bytes:
    """The shared object within qemu that has the core's class, byte order and machine."""
    kind = struct.pack(core.order + "H", ET_DYN) + core.data[18:20]
    with open(qemu, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as program:
        at = 0
        while (at := program.find(core.data[:7], at + 1)) > 0:
            if program[at + 16:at + 20] == kind:
                return program[at:at + Elf(program[at:at + 64]).size]
    sys.exit(f"{qemu} holds no vDSO")


def main(qemu: str, path: str) -> None:
    with open(path, "r+b") as file:
        core = Elf(file.read(1 << 20))
        vdso = core.vdso_address()
        for at, _, address, _, size in core.segments(PT_LOAD):
            if address == vdso and size == 0:
                image = vdso_image(qemu, core)
                image += bytes(-len(image) % PAGE)
                offset = file.seek(0, 2)
                file.write(image)
                file.seek(at)
                file.write(struct.pack(f"{core.order}4{core.word}", offset, address, 0, len(image)))


main(*sys.argv[1:])
