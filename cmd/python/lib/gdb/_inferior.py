"""gdb.Inferior and gdb.InferiorThread. There is one inferior, whatever is loaded."""
from __future__ import annotations

import _gdb

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SEARCH_STEP = 1 << 16


class Process:
    """What is loaded now. Threads are known by their places, from 1."""

    def __init__(self) -> None:
        (self.pid, self.thread_count, self.selected,
         self.is_running, self.was_started) = _gdb._describe_process()
        self.places = range(1, self.thread_count + 1)


class InferiorThread:
    __module__ = "gdb"

    def __init__(self, pid: int, lwp: int) -> None:
        self._pid, self._lwp, self._place = pid, lwp, 0
        self._name: str | None = None

    def is_valid(self) -> bool:
        process = Process()
        if process.pid != self._pid:
            return False
        if self._place not in process.places or _gdb._describe_thread(self._place)[0] != self._lwp:
            self._place = next((place for place in process.places
                                if _gdb._describe_thread(place)[0] == self._lwp), 0)
        return self._place != 0

    def _facts(self) -> tuple[int, int, int, str | None]:
        if not self.is_valid():
            raise RuntimeError("Thread no longer exists.")
        facts: tuple[int, int, int, str | None] = _gdb._describe_thread(self._place)
        return facts

    @property
    def num(self) -> int:
        return self._facts()[1]

    global_num = num

    @property
    def name(self) -> str | None:
        return self._name or self._facts()[3]

    @name.setter
    def name(self, name: str | None) -> None:
        if name is not None and not isinstance(name, str):
            raise TypeError("The value of `name' must be a string.")
        self._name = name

    @property
    def ptid(self) -> tuple[int, int, int]:
        return self._pid, self._facts()[0], 0

    @property
    def inferior(self) -> Inferior:
        self._facts()
        return inferior

    details = None

    def switch(self) -> None:
        self._facts()
        _gdb._select_thread(self._place)

    def handle(self) -> bytes:
        pthread = self._facts()[2]
        if not pthread:
            raise RuntimeError("Thread handle not found.")
        return pthread.to_bytes(_gdb._word_size(), "little")

    def is_stopped(self) -> bool:
        return bool(self._facts())

    def is_running(self) -> bool:
        return not self.is_stopped()

    is_exited = is_running


class TargetConnection:
    __module__ = "gdb"
    num = 1
    details = None

    def __init__(self, type: str, description: str) -> None:
        self.type, self.description = type, description

    def is_valid(self) -> bool:
        return inferior.connection is self


class Inferior:
    __module__ = "gdb"
    num = 1

    @property
    def pid(self) -> int:
        return int(Process().pid)

    @property
    def was_attached(self) -> bool:
        process = Process()
        return bool(process.is_running and not process.was_started)

    @property
    def connection(self) -> TargetConnection | None:
        process = Process()
        return (NATIVE if process.is_running else CORE) if process.thread_count else None

    @property
    def connection_num(self) -> int | None:
        return 1 if self.connection else None

    @property
    def progspace(self) -> Any:
        from gdb._objfiles import progspace

        return progspace

    def is_valid(self) -> bool:
        return True

    def architecture(self) -> Any:
        from gdb._architecture import current

        return current()

    def threads(self) -> tuple[InferiorThread, ...]:
        """The newest first, as in gdb."""
        process = Process()
        threads = [thread_at(process, place) for place in process.places]
        return tuple(sorted(threads, key=lambda thread: -thread.num))

    def thread_from_handle(self, handle: Any) -> InferiorThread | None:
        is_value = isinstance(handle, _gdb.Value)
        pthread = _gdb._address_of(handle) if is_value else int.from_bytes(handle, "little")
        found = (thread for thread in self.threads() if thread._facts()[2] == pthread)
        return next(found, None) if pthread else None

    thread_from_thread_handle = thread_from_handle

    def read_memory(self, address: object, length: object) -> memoryview:
        view = memoryview(bytearray(_gdb._read_memory(address, length)))
        return view.cast("c") if view else view

    def write_memory(self, address: object, buffer: object, length: object = None) -> None:
        raise _gdb.MemoryError(f"Cannot access memory at address {_gdb._address_of(address):#x}")

    def search_memory(self, address: object, length: object, pattern: Any) -> int | None:
        wanted = pattern.encode() if isinstance(pattern, str) else bytes(memoryview(pattern))
        start, size = _gdb._address_of(address), _gdb._address_of(length)
        if not size:
            raise ValueError("Search range is empty.")
        if start + size > 1 << 64:
            raise ValueError("The search range is too large.")
        for at in range(start, start + size, SEARCH_STEP):
            piece, is_whole = read_prefix(at, min(SEARCH_STEP + len(wanted), start + size - at))
            if wanted in piece:
                return int(at + piece.index(wanted))
            if not is_whole:
                _gdb.write(f"warning: Unable to access target memory at {at + len(piece):#x}, "
                           "halting search.\n", _gdb.STDERR)
                break
        return None

    def __repr__(self) -> str:
        return f"<gdb.Inferior num=1, pid={self.pid}>"


def read_prefix(address: int, size: int) -> tuple[bytes, bool]:
    """As much as can be read, and whether that is all."""
    try:
        return _gdb._read_memory(address, size), True
    except _gdb.MemoryError:
        if size == 1:
            return b"", False
    first, is_whole = read_prefix(address, size // 2)
    rest = read_prefix(address + size // 2, size - size // 2)[0] if is_whole else b""
    return first + rest, False


CORE = TargetConnection("core", "Local core dump file")
NATIVE = TargetConnection("native", "Native process")
inferior = Inferior()
known_threads: dict[tuple[int, int], InferiorThread] = {}  # scripts compare them by identity


def thread_at(process: Process, place: int) -> InferiorThread:
    key = process.pid, _gdb._describe_thread(place)[0]
    if key not in known_threads:
        known_threads[key] = InferiorThread(*key)
    known_threads[key]._place = place
    return known_threads[key]


def selected_thread() -> InferiorThread | None:
    process = Process()
    return thread_at(process, process.selected) if process.thread_count else None


def selected_inferior() -> Inferior:
    return inferior


def inferiors() -> tuple[Inferior]:
    return (inferior,)


def connections() -> list[TargetConnection]:
    return [inferior.connection] if inferior.connection else []
