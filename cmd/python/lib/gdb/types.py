"""Helpers for types, and the registry of type printers."""
from __future__ import annotations

import gdb

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable, Iterator


def get_basic_type(type_: gdb.Type) -> gdb.Type:
    """The type without its qualifiers, typedefs and references."""
    bare = type_.strip_typedefs()
    if bare.code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
        return get_basic_type(bare.target())
    return bare.unqualified()


def has_field(type_: gdb.Type, field: str) -> bool:
    """Whether a structure or a union, or one of its bases, has a field of that name."""
    basic = get_basic_type(type_)
    if basic.code not in (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION):
        raise TypeError("not a struct or union")
    return any(has_field(each.type, field) if each.is_base_class else each.name == field
               for each in basic.fields())


def make_enum_dict(enum_type: gdb.Type) -> dict[str, int]:
    """The values of an enumeration, by their names."""
    if enum_type.code != gdb.TYPE_CODE_ENUM:
        raise TypeError("not an enum type")
    return {each.name: each.enumval for each in enum_type.fields()}


def deep_items(type_: gdb.Type) -> Iterator[tuple[str, gdb.Field]]:
    """As Type.iteritems, but a nameless structure or union gives its own fields."""
    for each in type_.values():
        if each.name:
            yield each.name, each
        else:
            yield from deep_items(each.type)


class TypePrinter:
    """A base for type printers, whose `instantiate` gives a recognizer."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.enabled = True

    def instantiate(self) -> Any:
        return None


def register_type_printer(locus: Any, printer: TypePrinter) -> None:
    """Puts it first in an objfile or a program space, or for None among the global ones."""
    (locus or gdb).type_printers.insert(0, printer)


def get_type_recognizers() -> list[Any]:
    """A recognizer from each enabled type printer, in the order in which they are asked."""
    from gdb._auto_load import standard_holder

    return _recognizers_of([*gdb.objfiles(), standard_holder(), gdb.current_progspace(), gdb])


def _recognizers_of(places: list[Any]) -> list[Any]:
    made = (printer.instantiate() for place in places
            for printer in place.type_printers if printer.enabled)
    return [recognizer for recognizer in made if recognizer is not None]


def apply_type_recognizers(recognizers: Iterable[Any], type_obj: gdb.Type) -> str | None:
    """The first name that one of them has for the type."""
    names = (recognizer.recognize(type_obj) for recognizer in recognizers)
    return next((name for name in names if name is not None), None)
