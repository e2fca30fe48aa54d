"""Helpers for writing and registering pretty-printers."""
from __future__ import annotations

import re

import gdb
import gdb.types

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class PrettyPrinter:
    """Something with a name that is called with a value, and gives its printer or None."""

    def __init__(self, name: str, subprinters: list[Any] | None = None) -> None:
        self.name = name
        self.subprinters = subprinters
        self.enabled = True

    def __call__(self, val: Any) -> Any:
        raise NotImplementedError("PrettyPrinter __call__")


class SubPrettyPrinter:
    """A part of one that can be enabled and disabled by itself."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.enabled = True


class RegexpCollectionPrettyPrinter(PrettyPrinter):
    """Chooses a printer by the name of the value's type."""

    subprinters: list[Any]

    class RegexpSubprinter(SubPrettyPrinter):
        def __init__(self, name: str, regexp: str, gen_printer: Callable[[Any], Any]) -> None:
            super().__init__(name)
            self.regexp = regexp
            self.gen_printer = gen_printer
            self.compiled_re = re.compile(regexp)

    def __init__(self, name: str) -> None:
        super().__init__(name, [])

    def add_printer(self, name: str, regexp: str, gen_printer: Callable[[Any], Any]) -> None:
        self.subprinters.append(self.RegexpSubprinter(name, regexp, gen_printer))

    def __call__(self, val: Any) -> Any:
        name = gdb.types.get_basic_type(val.type).tag or val.type.name
        for part in self.subprinters if name else ():
            if part.enabled and part.compiled_re.search(name):
                return part.gen_printer(val)
        return None


class _Flags:
    def __init__(self, flags: list[tuple[int, str]], number: int) -> None:
        self.flags = flags
        self.number = number

    def to_string(self) -> str:
        names, rest = [], self.number
        for bits, name in self.flags:
            if rest & bits:
                names.append(name)
                rest &= ~bits
        if rest or not names:
            names.append(f"<unknown: 0x{rest:x}>")
        return f"0x{self.number:x} [{' | '.join(names)}]"


class FlagEnumerationPrinter(PrettyPrinter):
    """Shows a value of an enumeration whose members are sets of bits, which may overlap."""

    def __init__(self, enum_type: str) -> None:
        super().__init__(enum_type)
        self.enum_type = enum_type

    def __call__(self, val: Any) -> Any:
        flags = [(field.enumval, field.name) for field in gdb.lookup_type(self.enum_type).fields()]
        return _Flags(sorted(flags, key=lambda flag: flag[0]), int(val)) if self.enabled else None


def register_pretty_printer(obj: Any, printer: Any, replace: bool = False) -> None:
    """Puts it first among those of an objfile, of a program space, or for None of all."""
    if not hasattr(printer, "name") and not hasattr(printer, "__name__"):
        raise TypeError("printer missing attribute: name")
    if hasattr(printer, "name") and not hasattr(printer, "enabled"):
        raise TypeError("printer missing attribute: enabled")
    if not callable(printer):
        raise TypeError("printer missing attribute: __call__")
    printers = (gdb if obj is None else obj).pretty_printers
    if hasattr(printer, "name"):
        if not isinstance(printer.name, str):
            raise TypeError("printer name is not a string")
        if ";" in printer.name:
            raise ValueError("semicolon ';' in printer name")
        others = [other for other in printers if getattr(other, "name", None) != printer.name]
        if len(others) < len(printers) and not replace:
            raise RuntimeError(f"pretty-printer already registered: {printer.name}")
        printers[:] = others
    printers.insert(0, printer)
