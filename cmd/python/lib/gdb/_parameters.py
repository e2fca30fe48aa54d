"""Scripts' settings, and how scripts read and change fastbt's."""
from __future__ import annotations

import os

import _gdb
from gdb._commands import Entry, check_class, documentation, register, resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

PARAM_BOOLEAN, PARAM_AUTO_BOOLEAN, PARAM_UINTEGER, PARAM_INTEGER, PARAM_STRING = range(5)
PARAM_STRING_NOESCAPE, PARAM_OPTIONAL_FILENAME, PARAM_FILENAME, PARAM_ZINTEGER = range(5, 9)
PARAM_ZUINTEGER, PARAM_ZUINTEGER_UNLIMITED, PARAM_ENUM = range(9, 12)

INT_MAX = 2**31 - 1
RANGES = {PARAM_UINTEGER: (0, 2 * INT_MAX + 1), PARAM_INTEGER: (-INT_MAX - 1, INT_MAX),
          PARAM_ZINTEGER: (-INT_MAX - 1, INT_MAX), PARAM_ZUINTEGER: (0, 2 * INT_MAX + 1),
          PARAM_ZUINTEGER_UNLIMITED: (-1, INT_MAX)}
UNLIMITED = {PARAM_UINTEGER: None, PARAM_INTEGER: None, PARAM_ZUINTEGER_UNLIMITED: -1}
ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "\r": "\\r", "\033": "\\e"}

# gdb's settings that change nothing in fastbt, as they stand in effect.
FIXED = {"pagination": False, "height": None, "width": None, "confirm": False, "verbose": False,
         "endian": "auto", "architecture": "auto", "osabi": "auto", "non-stop": False,
         "data-directory": "/usr/share/gdb", "extended-prompt": "", "editing": True,
         "print sevenbit-strings": False, "print vtbl": False, "backtrace past-entry": False,
         "max-completions": -1, "auto-solib-add": True, "scheduler-locking": "replay"}


def parse_switch(text: str, may_be_auto: bool) -> bool | None:
    spellings: list[tuple[bool | None, tuple[str, ...]]] = [
        (True, ("on", "1", "yes", "enable")), (False, ("off", "0", "no", "disable"))]
    if may_be_auto:
        spellings.append((None, ("auto", "-1")))
    elif not text:
        return True
    found = [value for value, words in spellings if any(word.startswith(text) for word in words)]
    if len(found) != 1:
        raise _gdb.GdbError(
            '"on", "off" or "auto" expected.' if may_be_auto else '"on" or "off" expected.')
    return found[0]


def parse_number(text: str, kind: int) -> int | None:
    if not text:
        unlimited = ', or "unlimited"' if kind in UNLIMITED else ""
        raise _gdb.GdbError(f"Argument required (integer to set it to{unlimited}).")
    if kind in UNLIMITED and "unlimited".startswith(text):
        return UNLIMITED[kind]
    try:
        number: int = _gdb._integer(text)
    except _gdb.error as error:
        raise _gdb.GdbError(str(error)) from None
    if not RANGES[kind][0] <= number <= RANGES[kind][1]:
        raise _gdb.GdbError(f"integer {number} out of range")
    return number


def parse_choice(text: str, choices: Sequence[str]) -> str:
    if not text:
        raise _gdb.GdbError(f"Requires an argument. Valid arguments are {', '.join(choices)}.")
    found = [text] if text in choices else [word for word in choices if word.startswith(text)]
    if len(found) != 1:
        raise _gdb.GdbError(f'Ambiguous item "{text}".' if found else f'Undefined item: "{text}".')
    return found[0]


class Setting:
    """A parameter's value. It lies apart, since scripts give their parameters any attributes."""

    def __init__(self, owner: Parameter, name: str, kind: int, choices: Sequence[str]) -> None:
        self.owner: Any = owner
        self.name = name
        self.kind = kind
        self.choices = choices
        self.value: Any = (choices[0] if choices else 0 if kind in RANGES
                           else kind == PARAM_AUTO_BOOLEAN if kind <= PARAM_AUTO_BOOLEAN else "")

    def parse(self, text: str) -> object:
        if self.kind <= PARAM_AUTO_BOOLEAN:
            return parse_switch(text, self.kind == PARAM_AUTO_BOOLEAN)
        if self.kind in RANGES:
            return parse_number(text, self.kind)
        if self.kind == PARAM_ENUM:
            return parse_choice(text, self.choices)
        if self.kind == PARAM_STRING:
            return _gdb.execute("echo " + text, to_string=True)
        if self.kind == PARAM_FILENAME and not text:
            raise _gdb.GdbError("Argument required (filename to set it to.).")
        return text if self.kind == PARAM_STRING_NOESCAPE else os.path.expanduser(text)

    def store_number(self, value: object) -> None:
        if self.kind in UNLIMITED and (value is None or value == "unlimited"):
            value = UNLIMITED[self.kind]
        elif not isinstance(value, int):
            raise RuntimeError("The value must be integer.")
        elif not RANGES[self.kind][0] <= value <= RANGES[self.kind][1]:
            raise RuntimeError("Range exceeded.")
        self.value = None if value == 0 and self.kind in (PARAM_UINTEGER, PARAM_INTEGER) else value

    def store(self, value: object) -> None:
        if self.kind in RANGES:
            return self.store_number(value)
        if self.kind <= PARAM_AUTO_BOOLEAN:
            if not isinstance(value, bool) and (value is not None or self.kind == PARAM_BOOLEAN):
                raise RuntimeError("A boolean argument is required.")
        elif self.kind == PARAM_ENUM:
            if value not in self.choices:
                raise RuntimeError("The value must be member of an enumeration.")
        elif value is None and self.kind != PARAM_FILENAME:
            value = ""
        elif not isinstance(value, str):
            raise RuntimeError("String required.")
        self.value = value

    def text(self) -> str:
        if self.kind <= PARAM_AUTO_BOOLEAN:
            return {True: "on", False: "off", None: "auto"}[self.value]
        if self.kind in UNLIMITED and self.value == UNLIMITED[self.kind]:
            return "unlimited"
        if self.kind == PARAM_STRING:
            return "".join(ESCAPES.get(character, character) for character in self.value)
        return str(self.value)

    def change(self, value: object) -> None:
        self.store(value)
        said = self.owner.get_set_string() if hasattr(self.owner, "get_set_string") else ""
        if said:
            _gdb.write(said + "\n")


class SetCommand:
    def __init__(self, setting: Setting) -> None:
        self.setting = setting

    def invoke(self, text: str, is_typed: bool) -> None:
        self.setting.change(self.setting.parse(text))

    def complete(self, text: str, word: str) -> list[str]:
        words = ("on", "off") if self.setting.kind <= PARAM_AUTO_BOOLEAN else self.setting.choices
        return [choice for choice in words if choice.startswith(word)]

    def run_with(self, text: str, command: str) -> None:
        before = self.setting.value
        self.invoke(text, False)
        try:
            _gdb.execute(command)
        except _gdb.error as error:
            raise _gdb.GdbError(str(error)) from None
        finally:
            self.setting.change(before)


class ShowCommand:
    def __init__(self, setting: Setting) -> None:
        self.setting = setting

    def invoke(self, text: str, is_typed: bool) -> None:
        setting = self.setting
        if hasattr(setting.owner, "get_show_string"):
            _gdb.write(setting.owner.get_show_string(setting.text()) + "\n")
        else:
            _gdb.write(f"The current value of '{setting.name}' is \"{setting.text()}\".\n")


class Parameter:
    def __init__(self, name: str, command_class: int, parameter_class: int,
                 enum_sequence: Sequence[str] | None = None) -> None:
        check_class(command_class)
        if not PARAM_BOOLEAN <= parameter_class <= PARAM_ENUM:
            raise RuntimeError("Invalid parameter class argument.")
        if parameter_class == PARAM_ENUM and not enum_sequence:
            raise RuntimeError("An enumeration is required for a PARAM_ENUM.")
        if parameter_class != PARAM_ENUM and enum_sequence is not None:
            raise RuntimeError("Only PARAM_ENUM accepts a fourth argument.")
        self.__setting = setting = Setting(self, name, parameter_class, list(enum_sequence or ()))
        for verb, command in ("set", SetCommand(setting)), ("show", ShowCommand(setting)):
            summary = documentation(getattr(self, verb + "_doc", None),
                                    f"{verb.title()} the current value of '{name}'.")
            help = f"{summary}\n{documentation(self.__doc__)}"
            register(f"{verb} {name}", Entry(name, command, help))

    @property
    def value(self) -> object:
        return self.__setting.value

    @value.setter
    def value(self, value: object) -> None:
        self.__setting.store(value)


def parameter(name: str) -> object:
    _, entry, rest = resolve("show " + name)
    if entry and not rest and isinstance(entry.command, ShowCommand):
        return entry.command.setting.value
    if name in FIXED:
        return FIXED[name]
    try:
        return _gdb._setting(name)
    except KeyError:
        raise RuntimeError(f"Could not find parameter `{name}'.") from None


def set_parameter(name: str, value: object) -> None:
    if isinstance(value, bool):
        value = "on" if value else "off"
    _gdb.execute(f"set {name} {'unlimited' if value is None else value}", to_string=True)


class with_parameter:
    def __init__(self, name: str, value: object) -> None:
        self.name = name
        self.value = value

    def __enter__(self) -> None:
        self.before = parameter(self.name)
        set_parameter(self.name, self.value)

    def __exit__(self, *exception: object) -> None:
        set_parameter(self.name, self.before)


def charset(name: str) -> str:
    """`show` gives the one in use last, also while it is chosen automatically."""
    shown: str = _gdb.execute("show " + name, to_string=True)
    return shown.split('"')[1].split()[-1]


def host_charset() -> str:
    return charset("host-charset")


def target_charset() -> str:
    return charset("target-charset")


def target_wide_charset() -> str:
    return charset("target-wide-charset")
