"""For gdb's `source`: gives libstdc++'s newer printers the words of GCC 12's, fastbt's reference.

They count a tuple's elements from 0, and leave out the arguments of an optional or a variant. The
library's own code still reads the values and names the types.
"""

from typing import Any, Iterator

import gdb
from libstdcxx.v6 import printers


def add_arguments(printer: type, most: int | None) -> None:
    original = printer.__init__

    def initialize(self: Any, name: str, value: gdb.Value) -> None:
        original(self, name, value)
        arguments = printers.get_template_arg_list(value.type)[:most]
        self._typename += f"<{', '.join(map(self._recognize, arguments))}>"

    printer.__init__ = initialize


def count_from_one(printer: type) -> None:
    original = printer.children

    def children(self: Any) -> Iterator[tuple[str, gdb.Value]]:
        return ((f"[{number}]", value) for number, (_, value) in enumerate(original(self), 1))

    printer.children = children


if hasattr(printers, "printer_base"):
    add_arguments(printers.StdExpOptionalPrinter, 1)
    add_arguments(printers.StdVariantPrinter, None)
    count_from_one(printers.StdTuplePrinter)
