"""The module that gdb's scripts expect. Every start compiles this file, so what is seldom used lies in others."""
from __future__ import annotations

from _gdb import *  # noqa: F401, F403

# The public names that other modules define, which are imported when they are first wanted.
_HOMES: dict[str, str] = {
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'gdb' has no attribute '{name}'")
    globals()[name] = getattr(__import__(_HOMES[name], fromlist=[name]), name)
    return globals()[name]
