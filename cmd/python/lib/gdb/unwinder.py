"""Scripts' unwinders. They can be registered, but fastbt unwinds by itself."""
from __future__ import annotations

from gdb._unused import add_named


class Unwinder:
    def __init__(self, name: str) -> None:
        self.name = name
        self.enabled = True

    def __call__(self, pending_frame: object) -> object:
        raise NotImplementedError("Unwinder __call__.")


class FrameId:
    def __init__(self, sp: object, pc: object, special: object = None) -> None:
        self.sp = sp
        self.pc = pc
        self.special = special


def register_unwinder(locus: object, unwinder: Unwinder, replace: bool = False) -> None:
    add_named(locus, "frame_unwinders", "Unwinder", unwinder, replace)
