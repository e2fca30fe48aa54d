"""There are no breakpoints. A script may define classes of them, but can set none."""
from __future__ import annotations

import _gdb

BP_NONE, BP_BREAKPOINT, BP_HARDWARE_BREAKPOINT, BP_WATCHPOINT = 0, 1, 2, 6
WP_WRITE, WP_READ, WP_ACCESS = range(3)


class Breakpoint:
    def __init__(self, *arguments: object, **keywords: object) -> None:
        _gdb.execute("break")  # which refuses, and keeps `run` from passing it unnoticed


class FinishBreakpoint(Breakpoint):
    pass


def breakpoints() -> tuple[Breakpoint, ...]:
    return ()
