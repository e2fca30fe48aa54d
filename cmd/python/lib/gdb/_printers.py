"""Which of the scripts' printers is for a value or a type."""
from __future__ import annotations

import gdb
from gdb import _objfiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

_owners: list[Any] = []  # those that have printers, while a value is printed
_recognizers: list[Any] | None = None


class ValuePrinter:
    """The base that marks a printer as one that keeps to the documented methods."""


def start_printing() -> bool:
    """Whether there is any printer to ask."""
    global _owners, _recognizers
    owners: list[Any] = [*_objfiles.known.values(), _objfiles.progspace, gdb]
    _owners = [
        owner for owner in owners
        if (owner.pretty_printers or owner.type_printers) and (owner is gdb or owner.is_valid())
    ]
    _recognizers = None
    return bool(_owners)


def first_match(lookups: Iterable[Any], value: Any) -> Any:
    for lookup in lookups:
        if getattr(lookup, "enabled", True):
            printer = lookup(value)
            if printer is not None:
                return printer
    return None


def standard_printer(value: Any) -> Any:
    if not is_standard(str(value.type.strip_typedefs())):
        return None
    from gdb._auto_load import standard_holder

    return first_match(standard_holder().pretty_printers, value)


def find(value: Any) -> Any:
    for owner in _owners:
        try:
            printer = first_match(owner.pretty_printers, value)
        except Exception:
            # gdb asks libstdc++'s script before global ones, which so never meet its classes.
            if standard_printer(value) is None:
                raise
            return None
        if printer is not None:
            return printer
    return None


def is_standard(type_name: str) -> bool:
    return "std::" in type_name or "__gnu_" in type_name


def default_visualizer(value: Any) -> Any:
    if not isinstance(value, gdb.Value):
        raise TypeError("Argument must be a gdb.Value.")
    start_printing()
    printer = find(value)
    return standard_printer(value) if printer is None else printer


def name_type(type_: Any) -> str | None:
    global _recognizers
    from gdb.types import _recognizers_of, apply_type_recognizers

    if _recognizers is None:
        _recognizers = []  # so that a printer that throws does it once
        _recognizers = _recognizers_of(_owners)
    return apply_type_recognizers(_recognizers, type_)
