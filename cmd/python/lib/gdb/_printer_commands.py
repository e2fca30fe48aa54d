"""info, enable and disable, for pretty-printers and type printers."""
from __future__ import annotations

import re
from typing import Any, NamedTuple

import gdb


class Builtin:
    """fastbt's own printers, which are switched as one."""

    name = "builtin"
    libraries = ("glibc", "libstdc++", "libc++", "rust")

    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled


class Group(NamedTuple):
    heading: str
    name: str  # what the first pattern is matched with
    printers: list[Any]


class Patterns(NamedTuple):
    owner: re.Pattern[str]
    printer: re.Pattern[str]
    part: re.Pattern[str] | None


def name_of(printer: Any) -> str:
    return str(getattr(printer, "name", None) or getattr(printer, "__name__", "<anonymous>"))


def is_enabled(printer: Any) -> bool:
    return bool(getattr(printer, "enabled", True))


def parts_of(printer: Any) -> list[Any] | None:
    return getattr(printer, "subprinters", None)


def labelled(printer: Any) -> str:
    return name_of(printer) + ("" if is_enabled(printer) else " [disabled]")


def read_patterns(arguments: str) -> Patterns:
    words = gdb.string_to_argv(arguments)
    if len(words) > 3:
        raise gdb.GdbError("Too many arguments.")
    owner, names = [*words, "", ""][:2]
    printer, has_part, part = names.partition(";")
    try:
        return Patterns(re.compile(owner), re.compile(printer),
                        re.compile(part) if has_part else None)
    except re.error as error:
        raise gdb.GdbError(f"Invalid regexp: {error}") from None


def all_groups(builtin: Builtin) -> list[Group]:
    space = gdb.current_progspace()
    return [
        Group("global", "global", [*gdb.pretty_printers, builtin]),
        Group(f"progspace {space.filename}", "progspace", space.pretty_printers),
        *(Group(f"objfile {file.filename}", file.filename, file.pretty_printers)
          for file in gdb.objfiles()),
    ]


def list_printers(groups: list[Group], patterns: Patterns) -> None:
    for group in groups:
        if not group.printers or not patterns.owner.match(group.name):
            continue
        print(f"{group.heading} pretty-printers:")
        for printer in sorted(group.printers, key=name_of):
            if not patterns.printer.match(name_of(printer)):
                continue
            if isinstance(printer, Builtin):
                state = "" if printer.enabled else " [disabled]"
                print("  builtin")
                for library in printer.libraries:
                    print(f"    {library}{state}")
                continue
            print(f"  {labelled(printer)}")
            for part in sorted(parts_of(printer) or [], key=name_of):
                if not patterns.part or patterns.part.match(name_of(part)):
                    print(f"    {labelled(part)}")


def count(groups: list[Group]) -> tuple[int, int]:
    """How many are in use, and how many there are. One that has parts counts as those."""
    states = [
        is_enabled(printer) and is_enabled(part)
        for group in groups
        for printer in group.printers
        for part in ([printer] if parts_of(printer) is None else printer.subprinters)
    ]
    return sum(states), len(states)


def switch_printers(groups: list[Group], patterns: Patterns, is_on: bool) -> None:
    before, total = count(groups)
    for group in groups:
        for printer in group.printers if patterns.owner.match(group.name) else ():
            if not patterns.printer.match(name_of(printer)):
                continue
            parts = parts_of(printer)
            if patterns.part is None or (parts is None and not patterns.part.pattern):
                printer.enabled = is_on
                continue
            for part in parts or ():
                if patterns.part.match(name_of(part)):
                    part.enabled = is_on
    after, _ = count(groups)
    changed = abs(after - before)
    print(f"{changed} printer{'' if changed == 1 else 's'} {'enabled' if is_on else 'disabled'}")
    print(f"{after} of {total} printers enabled")


def type_groups() -> list[Group]:
    return [
        *(Group(f"Type printers for {file.filename}:", "", file.type_printers)
          for file in gdb.objfiles()),
        Group("Type printers for program space:", "", gdb.current_progspace().type_printers),
        Group("Global type printers:", "", gdb.type_printers),
    ]


def list_type_printers() -> None:
    for number, group in enumerate(group for group in type_groups() if group.printers):
        print(("\n" if number else "") + group.heading)
        for printer in sorted(group.printers, key=name_of):
            print(f"  {labelled(printer)}")


def switch_type_printers(names: list[str], is_on: bool) -> None:
    for name in names:
        named = [printer for group in type_groups() for printer in group.printers
                 if printer.name == name]
        for printer in named:
            printer.enabled = is_on
        if not named:
            print(f"No type printer named '{name}'")


def run(command: str, arguments: str, has_builtin: bool) -> bool:
    """Runs such as "info pretty-printer", and returns the built-in printers' new state."""
    verb, subject = command.split()
    builtin = Builtin(has_builtin)
    if subject == "pretty-printer" and verb == "info":
        list_printers(all_groups(builtin), read_patterns(arguments))
    elif subject == "pretty-printer":
        switch_printers(all_groups(builtin), read_patterns(arguments), verb == "enable")
    elif verb == "info":
        list_type_printers()
    else:
        switch_type_printers(arguments.split(), verb == "enable")
    return builtin.enabled
