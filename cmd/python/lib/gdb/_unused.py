"""Unwinders, frame filters and xmethods shape no answer. One that would have gets a warning."""
from __future__ import annotations

import _fastbt
import gdb
from gdb._objfiles import known, progspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# An unwinder or a filter is tried on at most so many of a stack's frames.
MOST_FRAMES = 256

# Of the unwinders and filters that have had their warning, by their ids.
reported: dict[int, object] = {}


def add_named(locus: Any, attribute: str, kind: str, item: Any, replace: bool) -> None:
    items = getattr(gdb if locus is None else locus, attribute)
    if not replace and any(other.name == item.name for other in items):
        raise RuntimeError(f"{kind} {item.name} already exists.")
    items[:] = [item] + [other for other in items if other.name != item.name]


def enabled(attribute: str) -> list[Any]:
    found: list[Any] = []
    for locus in gdb, progspace, *(each for each in known.values() if each.is_valid()):
        items = getattr(locus, attribute, ())
        found += items.values() if isinstance(items, dict) else items
    return [item for item in found if getattr(item, "enabled", False) and id(item) not in reported]


class UnwindInfo:
    def add_saved_register(self, register: object, value: object) -> None:
        pass


class PendingFrame:
    def __init__(self, frame: object) -> None:
        self._frame = frame

    def __getattr__(self, name: str) -> object:
        return getattr(self._frame, name)

    def create_unwind_info(self, frame_id: object) -> UnwindInfo:
        return UnwindInfo()


def claims_frame(unwinder: Any, frames: list[Any]) -> bool:
    return any(unwinder(PendingFrame(frame)) is not None for frame in frames)


def appearance(decorator: Any) -> list[object]:
    function = decorator.function()
    frame = decorator.inferior_frame()
    variables = [[(str(variable.symbol()), variable.value() is None) for variable in each or ()]
                 for each in (decorator.frame_args(), decorator.frame_locals())]
    return [frame.name() if function == frame.pc() else function, decorator.address(),
            decorator.filename(), decorator.line(), list(decorator.elided() or ()), variables]


def changes_frames(frame_filter: Any, frames: list[Any]) -> bool:
    from gdb.FrameDecorator import FrameDecorator
    plain = [FrameDecorator(frame) for frame in frames]
    filtered = list(frame_filter.filter(iter(plain)))
    return filtered != plain and list(map(appearance, filtered)) != list(map(appearance, plain))


def report(kind: str, items: list[Any], matters: Callable[[Any], bool], outcome: str) -> None:
    for item in items:
        try:
            is_missed = matters(item)
        except Exception:
            is_missed = True
        name = getattr(item, "name", type(item).__name__)
        if is_missed and _fastbt.warn_once(f'fastbt does not use the {kind} "{name}"; {outcome}.'):
            reported[id(item)] = item


def on_backtrace() -> None:
    unwinders, filters = enabled("frame_unwinders"), enabled("frame_filters")
    frames: list[Any] = []
    frame = gdb.newest_frame() if unwinders or filters else None
    while frame is not None and len(frames) < MOST_FRAMES:
        frames.append(frame)
        frame = frame.older()
    report("unwinder", unwinders, lambda each: claims_frame(each, frames),
           "gdb may find other frames")
    report("frame filter", filters, lambda each: changes_frames(each, frames),
           "gdb may show these frames otherwise")


def on_refused_call() -> None:
    if enabled("xmethods"):
        _fastbt.warn_once("fastbt does not call scripts' xmethods.")
