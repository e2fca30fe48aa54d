"""gdb.Objfile and gdb.Progspace. An objfile is valid whenever a module of its file is loaded."""
from __future__ import annotations

import _gdb

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Module = tuple[int, int]


class Registry:
    """What scripts can register with an objfile or with the program space."""

    def __init__(self) -> None:
        self.pretty_printers: list[Any] = []
        self.type_printers: list[Any] = []
        self.frame_filters: dict[str, Any] = {}
        self.frame_unwinders: list[Any] = []
        self.xmethods: list[Any] = []


class Objfile(Registry):
    __module__ = "gdb"

    def __init__(self, module: Module, owner: Objfile | None) -> None:
        super().__init__()
        self._module = module
        self.owner = owner

    def _facts(self) -> dict[str, Any] | None:
        facts: dict[str, Any] | None = _gdb._describe_module(self._module)
        return facts if facts and (facts["debug_file"] or not self.owner) else None

    def _valid_facts(self) -> dict[str, Any]:
        facts = self._facts()
        if not facts:
            raise RuntimeError("Objfile no longer exists.")
        return facts

    def is_valid(self) -> bool:
        return self._facts() is not None

    @property
    def filename(self) -> str | None:
        facts = self._facts()
        return facts["debug_file" if self.owner else "name"] if facts else None

    username = filename

    @property
    def is_file(self) -> bool | None:
        facts = self._facts()
        return not facts["is_vdso"] if facts else None

    @property
    def build_id(self) -> str | None:
        return self._valid_facts()["build_id"].hex() or None

    @property
    def progspace(self) -> Progspace | None:
        return progspace if self.is_valid() else None

    def lookup_global_symbol(self, name: str, domain: int = _gdb.SYMBOL_VAR_DOMAIN) -> Any:
        self._valid_facts()
        return _gdb.lookup_global_symbol(name, domain, _module=self._module)

    def lookup_static_symbol(self, name: str, domain: int = _gdb.SYMBOL_VAR_DOMAIN) -> Any:
        self._valid_facts()
        return _gdb.lookup_static_symbol(name, domain, _module=self._module)

    def add_separate_debug_file(self, file_name: str) -> None:
        raise _gdb.error('fastbt finds debug files by itself. Use "set debug-file-directory".')

    def __repr__(self) -> str:
        name = self.filename
        return f"<gdb.Objfile filename={name}>" if name else "<gdb.Objfile (invalid)>"


class Progspace(Registry):
    __module__ = "gdb"

    @property
    def filename(self) -> str | None:
        facts = next(map(_gdb._describe_module, _gdb._list_modules()), None)
        return facts["name"] if facts and facts["is_executable"] else None

    def is_valid(self) -> bool:
        return True

    def objfiles(self) -> list[Objfile]:
        return objfiles()

    def solib_name(self, address: object) -> str | None:
        return solib_name(address)

    def block_for_pc(self, pc: object) -> Any:
        return _gdb.block_for_pc(pc)

    def find_pc_line(self, pc: object) -> Any:
        return _gdb.find_pc_line(pc)


progspace = Progspace()
# Those that scripts have seen. No other has anything registered.
known: dict[tuple[int, bool], Objfile] = {}
loading: Objfile | None = None  # the one whose script is being loaded unasked


def objfile_of(module: Module, is_debug_file: bool = False) -> Objfile:
    key = module[0], is_debug_file
    if key not in known:
        known[key] = Objfile(module, objfile_of(module) if is_debug_file else None)
    known[key]._module = module
    return known[key]


def describing_objfile(module: Module) -> Objfile:
    """The one that has a module's debug information."""
    return objfile_of(module, _gdb._describe_module(module)["debug_file"] is not None)


def objfiles() -> list[Objfile]:
    """In gdb's order: a debug file before its owner, and the vdso last."""
    found = []
    modules = _gdb._list_modules()
    for module in sorted(modules, key=lambda module: _gdb._describe_module(module)["is_vdso"]):
        if _gdb._describe_module(module)["debug_file"]:
            found.append(objfile_of(module, is_debug_file=True))
        found.append(objfile_of(module))
    return found


def lookup_objfile(name: str, by_build_id: bool = False) -> Objfile:
    if by_build_id and (len(name) % 2 or name.strip("0123456789abcdefABCDEF")):
        raise TypeError("Not a valid build id.")
    for objfile in map(objfile_of, _gdb._list_modules()):
        has_name = f"/{objfile.filename}".endswith("/" + name)
        if objfile.build_id == name.lower() if by_build_id else has_name:
            return objfile
    raise ValueError("Objfile not found.")


def solib_name(address: object) -> str | None:
    module = _gdb._module_at(address)
    facts = module and _gdb._describe_module(module)
    return facts["name"] if facts and not facts["is_executable"] and not facts["is_vdso"] else None


def current_objfile() -> Objfile | None:
    return loading


def current_progspace() -> Progspace:
    return progspace


def progspaces() -> list[Progspace]:
    return [progspace]
