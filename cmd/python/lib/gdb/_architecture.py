"""gdb.Architecture, with its registers and instructions."""
from __future__ import annotations

import _gdb

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

GROUPS = {"general": 1, "float": 2, "vector": 4, "all": 7}  # enum register_group


class RegisterGroup:
    __module__ = "gdb"

    def __init__(self, name: str) -> None:
        self.name = name

    def __str__(self) -> str:
        return self.name


class RegisterDescriptor:
    __module__ = "gdb"

    def __init__(self, name: str) -> None:
        self.name = name

    def __str__(self) -> str:
        return self.name


class RegisterDescriptorIterator:
    __module__ = "gdb"

    def __init__(self, registers: list[RegisterDescriptor]) -> None:
        self._all, self._left = registers, iter(registers)

    def __iter__(self) -> RegisterDescriptorIterator:
        return self

    def __next__(self) -> RegisterDescriptor:
        return next(self._left)

    def find(self, name: str) -> RegisterDescriptor | None:
        return next((register for register in self._all if register.name == name), None)


class Architecture:
    __module__ = "gdb"

    def __init__(self, name: str) -> None:
        self._name = name
        self._registers: dict[str, RegisterDescriptor] = {}
        self._groups = [RegisterGroup(group) for group in GROUPS]

    def _check_loaded(self) -> None:
        if self is not current():
            raise RuntimeError("Architecture is invalid.")

    def name(self) -> str:
        return self._name

    def registers(self, reggroup: str = "all") -> RegisterDescriptorIterator:
        self._check_loaded()
        if (reggroup or "all") not in GROUPS:
            raise ValueError("Unknown register group name.")
        names = _gdb._register_names(GROUPS[reggroup or "all"])
        return RegisterDescriptorIterator(
            [self._registers.setdefault(name, RegisterDescriptor(name)) for name in names])

    def register_groups(self) -> Iterator[RegisterGroup]:
        return iter(self._groups)

    def integer_type(self, size: int, signed: bool = True) -> Any:
        names = {8: "char", 16: "short", 32: "int", 64: "long long", 128: "__int128"}
        if size not in names:
            raise ValueError("no integer type of that size is available")
        return _gdb.lookup_type(("signed " if signed else "unsigned ") + names[size])

    def disassemble(self, start_pc: object, end_pc: object = None,
                    count: int | None = None) -> list[dict[str, Any]]:
        self._check_loaded()
        address = _gdb._address_of(start_pc)
        last = None if end_pc is None else _gdb._address_of(end_pc)
        if last is not None and last < address:
            raise ValueError("Argument 'end_pc' should be greater than or equal to 'start_pc'.")
        if count is not None and (not isinstance(count, int) or count < 0):
            raise TypeError("Argument 'count' should be an non-negative integer.")
        if last is None and count is None:
            count = 1
        found: list[dict[str, Any]] = []
        while (last is None or address <= last) and len(found) != count:
            text, length = _gdb._instruction_at(address)
            found.append({"addr": address, "asm": text, "length": length})
            address += length
        return found


known: dict[str, Architecture] = {}


def current() -> Architecture:
    name = _gdb._architecture_name()
    if name not in known:
        known[name] = Architecture(name)
    return known[name]


def register_name(register: object) -> str:
    """Of a descriptor, or of gdb's number for a general register."""
    if isinstance(register, RegisterDescriptor):
        return register.name
    if not isinstance(register, int):
        raise TypeError("Invalid type for register")
    names: list[str] = _gdb._register_names(GROUPS["general"])
    if not 0 <= register < len(names):
        raise ValueError("Bad register")
    return names[register]
