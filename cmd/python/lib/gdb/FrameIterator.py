"""The frames from one outwards."""
from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class FrameIterator:
    def __init__(self, frame: Any) -> None:
        self.frame = frame

    def __iter__(self) -> FrameIterator:
        return self

    def __next__(self) -> Any:
        frame = self.frame
        if frame is None:
            raise StopIteration
        self.frame = frame.older()
        return frame
