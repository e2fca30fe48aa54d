"""Running the scripts that come with a module. Their safety has been checked before."""
from __future__ import annotations

import _fastbt
import _gdb
from gdb import _objfiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_done: set[tuple[Any, str]] = set()  # each objfile, with a script that was run for it


def objfile_named(*names: str) -> Any:
    modules = (module for module in _gdb._list_modules()
               if _gdb._describe_module(module)["name"] in names)
    return next(map(_objfiles.objfile_of, modules), None)


def run_for(objfile: Any, path: str, text: str | None) -> None:
    outer, _objfiles.loading = _objfiles.loading, objfile
    try:
        if text is None:
            _fastbt.run_file(path)
        else:
            _fastbt.run(text.encode(errors="surrogateescape"), path)
    finally:
        _objfiles.loading = outer


def run(module: str, file: str, path: str, text: str | None) -> None:
    objfile = objfile_named(module, file)
    if (objfile, path) not in _done:
        _done.add((objfile, path))
        run_for(objfile, path, text)


class Holder(_objfiles.Registry):
    """Takes an objfile's place, so that what a script registers stays out of use."""

    def __init__(self, filename: str) -> None:
        super().__init__()
        self.filename = self.username = filename


_standard = Holder("")
_searched: object = None  # the modules among which it was last looked for


def standard_holder() -> Holder:
    """What libstdc++'s script registers. Only a script that asks for a printer needs these."""
    global _standard, _searched
    modules = _gdb._list_modules()
    script = None if _standard.filename or modules == _searched else _gdb._standard_script()
    _searched = modules
    if script:
        module, _, path, text = script
        _standard = Holder(module)
        run_for(_standard, path, text)
    return _standard
