"""The module that gdb's scripts expect.

Every start compiles this file, so what few scripts use lies in others.
"""
from __future__ import annotations

import sys

from _gdb import *  # noqa: F401, F403

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The release whose answers are given, for scripts that choose by it.
VERSION = "13.1"
HOST_CONFIG = TARGET_CONFIG = getattr(sys.implementation, "_multiarch", "linux-gnu")
PYTHONDIR = "/usr/share/gdb/python"

prompt_hook: object = None
frame_filters: dict[str, object] = {}
frame_unwinders: list[object] = []
xmethods: list[object] = []
pretty_printers: list[object] = []
type_printers: list[object] = []

# The public names that other modules define, which are imported when they are first wanted.
_NAMES = {
    "gdb._architecture": """Architecture RegisterDescriptor RegisterDescriptorIterator
        RegisterGroup""",
    "gdb._inferior": """Inferior InferiorThread TargetConnection connections inferiors
        selected_inferior selected_thread""",
    "gdb._lines": "LineTable LineTableEntry Symtab Symtab_and_line decode_line",
    "gdb._objfiles": """Objfile Progspace current_objfile current_progspace lookup_objfile objfiles
        progspaces solib_name""",
    "gdb._printers": "ValuePrinter default_visualizer",
    "gdb._commands": """Command string_to_argv COMMAND_NONE COMMAND_RUNNING COMMAND_DATA
        COMMAND_STACK COMMAND_FILES COMMAND_SUPPORT COMMAND_STATUS COMMAND_BREAKPOINTS
        COMMAND_TRACEPOINTS COMMAND_OBSCURE COMMAND_MAINTENANCE COMMAND_TUI COMMAND_USER
        COMPLETE_NONE COMPLETE_FILENAME COMPLETE_LOCATION COMPLETE_COMMAND COMPLETE_SYMBOL
        COMPLETE_EXPRESSION""",
    "gdb._parameters": """Parameter parameter set_parameter with_parameter host_charset
        target_charset target_wide_charset PARAM_BOOLEAN PARAM_AUTO_BOOLEAN PARAM_UINTEGER
        PARAM_INTEGER PARAM_STRING PARAM_STRING_NOESCAPE PARAM_OPTIONAL_FILENAME PARAM_FILENAME
        PARAM_ZINTEGER PARAM_ZUINTEGER PARAM_ZUINTEGER_UNLIMITED PARAM_ENUM""",
    "gdb._functions": "Function",
    "gdb._breakpoints": """Breakpoint FinishBreakpoint breakpoints BP_NONE BP_BREAKPOINT
        BP_HARDWARE_BREAKPOINT BP_WATCHPOINT WP_WRITE WP_READ WP_ACCESS""",
    "gdb.events": """post_event Event EventRegistry ThreadEvent ContinueEvent StopEvent SignalEvent
        BreakpointEvent NewThreadEvent ExitedEvent NewObjFileEvent ClearObjFilesEvent
        GdbExitingEvent""",
    "gdb._unused": "PendingFrame UnwindInfo",
}
_HOMES = {name: home for home, names in _NAMES.items() for name in names.split()}
# gdb has imported these before any script runs.
_SUBMODULES = ("events", "printing", "types", "FrameDecorator", "FrameIterator")


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES, *_SUBMODULES} - {"TYPE_CHECKING", "annotations"})


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return [each for each in __dir__() if not each.startswith("_")]
    if name in _SUBMODULES:
        return __import__("gdb." + name, fromlist=["__name__"])
    if name not in _HOMES:
        raise AttributeError(f"module 'gdb' has no attribute '{name}'")
    globals()[name] = getattr(__import__(_HOMES[name], fromlist=[name]), name)
    return globals()[name]
