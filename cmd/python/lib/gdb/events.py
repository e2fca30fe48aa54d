"""The events that scripts connect to. Those of breakpoints and of changes never happen."""
from __future__ import annotations

import _fastbt
import gdb

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Event:
    def __init__(self, **attributes: object) -> None:
        self.__dict__.update(attributes)


class ThreadEvent(Event):
    inferior_thread = None


class ContinueEvent(ThreadEvent):
    pass


class StopEvent(ThreadEvent):
    pass


class SignalEvent(StopEvent):
    pass


class BreakpointEvent(StopEvent):
    pass


class NewThreadEvent(ThreadEvent):
    pass


class ExitedEvent(Event):
    pass


class NewObjFileEvent(Event):
    pass


class ClearObjFilesEvent(Event):
    pass


class GdbExitingEvent(Event):
    pass


class EventRegistry:
    def __init__(self) -> None:
        self._handlers: list[Callable[..., object]] = []

    def connect(self, handler: Callable[..., object]) -> None:
        if not callable(handler):
            raise RuntimeError("Function is not callable")
        self._handlers.append(handler)

    def disconnect(self, handler: Callable[..., object]) -> None:
        if handler in self._handlers:
            self._handlers.remove(handler)

    def _emit(self, *event: Event) -> None:
        for handler in list(self._handlers):
            try:
                handler(*event)
            except Exception as exception:
                _fastbt.print_exception(exception)


before_prompt, gdb_exiting = EventRegistry(), EventRegistry()
cont, stop, exited = EventRegistry(), EventRegistry(), EventRegistry()
new_objfile, clear_objfiles, new_thread = EventRegistry(), EventRegistry(), EventRegistry()
free_objfile, connection_removed = EventRegistry(), EventRegistry()
new_inferior, inferior_deleted, inferior_call = EventRegistry(), EventRegistry(), EventRegistry()
breakpoint_created, breakpoint_deleted = EventRegistry(), EventRegistry()
breakpoint_modified, memory_changed = EventRegistry(), EventRegistry()
register_changed = EventRegistry()

_posted: list[Callable[[], object]] = []
_known_files: set[str] = set()
_known_threads: set[object] = set()


def post_event(function: Callable[[], object]) -> None:
    if not callable(function):
        raise RuntimeError("Posted event is not callable")
    _posted.append(function)


def _on_prompt() -> None:
    for _ in range(len(_posted)):
        _posted.pop(0)()
    before_prompt._emit()


def _on_load() -> None:
    for objfile in gdb.objfiles() if new_objfile._handlers else ():
        if objfile.filename not in _known_files:
            _known_files.add(objfile.filename)
            new_objfile._emit(NewObjFileEvent(new_objfile=objfile))
    for thread in gdb.selected_inferior().threads() if new_thread._handlers else ():
        if thread.ptid not in _known_threads:
            _known_threads.add(thread.ptid)
            new_thread._emit(NewThreadEvent(inferior_thread=thread))


def _on_unload() -> None:
    _known_files.clear()
    _known_threads.clear()
    if clear_objfiles._handlers:
        clear_objfiles._emit(ClearObjFilesEvent(progspace=gdb.current_progspace()))
    for name in "free_objfile", "connection_removed":
        if globals()[name]._handlers:
            _fastbt.warn_once(f"fastbt does not send gdb.events.{name}.")


def _on_resume() -> None:
    cont._emit(ContinueEvent())


def _on_signal(name: str) -> None:
    stop._emit(SignalEvent(stop_signal=name))


def _on_exit(code: int) -> None:
    """The code is negative if a signal ended the process."""
    if exited._handlers:
        attributes = {"exit_code": code} if code >= 0 else {}
        exited._emit(ExitedEvent(inferior=gdb.selected_inferior(), **attributes))


def _on_quit(status: int) -> None:
    gdb_exiting._emit(GdbExitingEvent(exit_code=status))
