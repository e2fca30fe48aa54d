"""Scripts' convenience functions."""
from __future__ import annotations

import _gdb
from gdb._commands import Entry, documentation, register


class Function:
    def __init__(self, name: str) -> None:
        help = documentation(self.__doc__, "This function is not documented.")
        register("function " + name, Entry(name, self, help))
        _gdb._add_function(name, self)
