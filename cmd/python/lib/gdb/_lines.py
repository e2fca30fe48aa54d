"""gdb.Symtab, Symtab_and_line and LineTable. A line table is read only for its addresses."""
from __future__ import annotations

import _gdb

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from gdb._objfiles import Module, Objfile


def start_of(module: Module, what: str) -> int:
    """Where the module lies now, which in another core may be elsewhere."""
    facts = _gdb._describe_module(module)
    if not facts:
        raise RuntimeError(f"{what} is invalid.")
    return int(facts["start"])


class Symtab:
    __module__ = "gdb"

    def __init__(self, filename: str, full_path: str | None, module: Module, inside: Any) -> None:
        """`inside` is a block of its unit, or the offset in the module of some of its code."""
        self.filename, self._full_path = filename, full_path
        self._module, self._inside = module, inside

    def is_valid(self) -> bool:
        return _gdb._describe_module(self._module) is not None

    def fullname(self) -> str:
        return self._full_path or self.filename

    @property
    def objfile(self) -> Objfile:
        from gdb._objfiles import describing_objfile

        start_of(self._module, "Symbol Table")
        return describing_objfile(self._module)

    @property
    def producer(self) -> Any:
        return _gdb._producer_at(self.static_block().start)

    def static_block(self) -> Any:
        start = start_of(self._module, "Symbol Table")
        inside = self._inside
        block = _gdb.block_for_pc(start + inside) if isinstance(inside, int) else inside
        if block is None:
            raise RuntimeError("Cannot locate block for symbol table.")
        return block.static_block

    def global_block(self) -> Any:
        return self.static_block().global_block

    def linetable(self) -> LineTable:
        return LineTable(self)

    def __str__(self) -> str:
        return self.filename


class Symtab_and_line:
    __module__ = "gdb"

    def __init__(self, file: str | None, full_path: str | None, line: int, module: Module,
                 address: int, has_pc: bool, is_row: bool) -> None:
        self.symtab = Symtab(file, full_path, module, address - module[1]) if file else None
        self.line = line
        self._address, self._has_pc, self._is_row = address, has_pc, is_row

    def _extent(self) -> tuple[int, int | None]:
        if not self._has_pc:
            return 0, None
        if not self.symtab:
            return self._address, None
        address = start_of(self.symtab._module, "Symbol Table and Line") + self.symtab._inside
        row = _gdb._row_at(address) if self._is_row else None
        return (row[0], row[1] - 1) if row else (address, None)

    @property
    def pc(self) -> int:
        return self._extent()[0]

    @property
    def last(self) -> int | None:
        return self._extent()[1]

    def is_valid(self) -> bool:
        return not self.symtab or self.symtab.is_valid()

    def __str__(self) -> str:
        return f"symbol and line for {self.symtab or '<unknown>'}, line {self.line}"


class LineTableEntry:
    __module__ = "gdb"

    def __init__(self, line: int, pc: int) -> None:
        self.line, self.pc = line, pc


class LineTable:
    __module__ = "gdb"

    def __init__(self, symtab: Symtab) -> None:
        self._symtab = symtab
        self._start: int | None = None
        self._entries: list[LineTableEntry] = []
        self._by_line: dict[int, list[LineTableEntry]] = {}

    def _read(self) -> LineTable:
        start = start_of(self._symtab._module, "Symbol Table in line table")
        if start != self._start:
            rows = self._symtab.static_block()._statements(self._symtab.fullname())
            self._entries = [LineTableEntry(*row) for row in rows]
            self._start, self._by_line = start, {}
            for entry in self._entries:
                self._by_line.setdefault(entry.line, []).append(entry)
        return self

    def __iter__(self) -> Iterator[LineTableEntry]:
        return iter(self._read()._entries)

    def line(self, line: int) -> tuple[LineTableEntry, ...] | None:
        return tuple(self._read()._by_line.get(line, ())) or None

    def has_line(self, line: int) -> bool:
        return line in self._read()._by_line

    def source_lines(self) -> list[int]:
        return list(self._read()._by_line)

    def is_valid(self) -> bool:
        return self._symtab.is_valid()


def decode_line(text: str = "") -> tuple[str | None, tuple[Symtab_and_line, ...] | None]:
    end = len(text.encode()[:_gdb._linespec_length(text)].decode())
    for keyword in (" if ", " thread ", " task "):
        if keyword in text[:end]:
            end = text.index(keyword)
    lines = _gdb._find_linespec(text[:end].strip() or None)
    return text[end:].lstrip() or None, tuple(lines) or None
