"""What a frame filter says of a frame. It wraps a frame or another decorator."""
from __future__ import annotations

import gdb

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class SymValueWrapper:
    def __init__(self, symbol: object, value: object) -> None:
        self.sym = symbol
        self.val = value

    def symbol(self) -> object:
        return self.sym

    def value(self) -> object:
        return self.val


def _variables(frame: Any, are_arguments: bool) -> list[SymValueWrapper] | None:
    try:
        block = frame.block()
    except RuntimeError:
        return None
    found = []
    while block is not None:
        found += [SymValueWrapper(symbol, None) for symbol in block
                  if (symbol.is_argument if are_arguments else symbol.is_variable)]
        block = None if block.function else block.superblock
    return found


class FrameDecorator:
    _base: Any = None

    def __init__(self, base: object) -> None:
        self._base = base

    def _wraps_frame(self) -> bool:
        return not hasattr(self._base, "inferior_frame")

    def inferior_frame(self) -> Any:
        return self._base if self._wraps_frame() else self._base.inferior_frame()

    def elided(self) -> Any:
        return None if self._wraps_frame() else self._base.elided()

    def function(self) -> Any:
        if not self._wraps_frame():
            return self._base.function()
        if self._base.type() == gdb.SIGTRAMP_FRAME:
            return "<signal handler called>"
        symbol = self._base.function()
        return self._base.pc() if symbol is None else str(symbol)

    def address(self) -> Any:
        return self._base.pc() if self._wraps_frame() else self._base.address()

    def filename(self) -> Any:
        if not self._wraps_frame():
            return self._base.filename()
        symtab = self._base.find_sal().symtab
        return symtab.filename if symtab else gdb.solib_name(self._base.pc())

    def line(self) -> Any:
        return (self._base.find_sal().line or None) if self._wraps_frame() else self._base.line()

    def frame_args(self) -> Any:
        return _variables(self._base, True) if self._wraps_frame() else self._base.frame_args()

    def frame_locals(self) -> Any:
        return _variables(self._base, False) if self._wraps_frame() else self._base.frame_locals()
