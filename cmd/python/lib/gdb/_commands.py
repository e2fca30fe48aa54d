"""Scripts' commands: finding the one that a line names, running it, its help and its completion."""
from __future__ import annotations

import _gdb

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

COMMAND_NONE, COMMAND_RUNNING, COMMAND_DATA, COMMAND_STACK, COMMAND_FILES = range(-1, 4)
COMMAND_SUPPORT, COMMAND_STATUS, COMMAND_BREAKPOINTS, COMMAND_TRACEPOINTS = range(4, 8)
COMMAND_OBSCURE, COMMAND_MAINTENANCE, COMMAND_TUI, COMMAND_USER = range(10, 14)
COMPLETE_NONE, COMPLETE_FILENAME, COMPLETE_LOCATION = range(3)
COMPLETE_COMMAND, COMPLETE_SYMBOL, COMPLETE_EXPRESSION = range(3, 6)

# A command of fastbt's whose arguments are completed in that way.
COMPLETED_LIKE = {COMPLETE_FILENAME: "source", COMPLETE_COMMAND: "help", COMPLETE_SYMBOL: "print",
                  COMPLETE_LOCATION: "print", COMPLETE_EXPRESSION: "print"}
# gdb's, which scripts add to, and which fastbt's tables lack.
OTHER_WORDS = {"": ("maintenance", "function"), "maintenance": ("info", "print", "set", "show"),
               "set": ("variable",), "show": ("version", "values", "convenience")}


class Entry:
    def __init__(self, name: str, command: Any, help: str, is_prefix: bool = False,
                 completer: int = -1) -> None:
        self.name = name
        self.command = command
        self.help = help
        self.is_prefix = is_prefix
        self.completer = completer


# By the full name of their prefix, which may be empty, and then by their last word.
entries: dict[str, dict[str, Entry]] = {}


def split_word(text: str) -> tuple[str, str]:
    length = 0
    while length < len(text) and (text[length].isalnum() or text[length] in "-_."):
        length += 1
    return text[:length], text[length:].lstrip()


def full_word(prefix: str, word: str) -> str | None:
    """A script's whole word goes first, then fastbt's own, and then a script's abbreviated."""
    own = entries.get(prefix, {})
    if word in own:
        return word
    found: str | None = _gdb._built_in(prefix, word)
    if found:
        return found
    others = [name for name in OTHER_WORDS.get(prefix, ()) if name.startswith(word)]
    if others and len(word) >= 3:
        return others[0]
    matches = sorted(name for name in own if name.startswith(word))
    if len(matches) > 1:
        kind = prefix + " " if prefix else ""
        raise _gdb.GdbError(f'Ambiguous {kind}command "{word}": {", ".join(matches)}.')
    return matches[0] if matches else None


def resolve(line: str) -> tuple[str, Entry | None, str]:
    """The full name that the line opens with, its entry if it is a script's, and the rest."""
    name = ""
    entry = None
    while entry is None or entry.is_prefix:
        word, rest = split_word(line)
        full = full_word(name, word) if word else None
        if full is None:
            break
        entry = entries.get(name, {}).get(full)
        name, line = f"{name} {full}".lstrip(), rest
    return name, entry, line


def register(name: str, entry: Entry) -> None:
    words = name.split()
    if not words:
        raise RuntimeError("No command name found.")
    given = " ".join(words[:-1])
    prefix, parent, rest = resolve(given)
    if rest or (parent and not parent.is_prefix):
        raise RuntimeError(f"'{given}' is not a prefix command.")
    entry.name = f"{prefix} {words[-1]}".lstrip()
    entries.setdefault(prefix, {})[words[-1]] = entry


def documentation(text: object, otherwise: str = "This command is not documented.") -> str:
    if not isinstance(text, str) or not text.strip():
        return otherwise
    first, *others = text.rstrip().split("\n")
    margin = min((len(line) - len(line.lstrip()) for line in others if line.strip()), default=0)
    return "\n".join([first.lstrip()] + [line[margin:] for line in others]).lstrip("\n")


def check_class(command_class: int) -> None:
    if not COMMAND_NONE <= command_class <= COMMAND_USER:
        raise RuntimeError("Invalid command class argument.")


class Command:
    def __init__(self, name: str, command_class: int, completer_class: int = -1,
                 prefix: bool = False) -> None:
        check_class(command_class)
        if not -1 <= completer_class <= COMPLETE_EXPRESSION:
            raise RuntimeError("Invalid completion type argument.")
        register(name, Entry(name, self, documentation(self.__doc__), prefix, completer_class))

    def dont_repeat(self) -> None:
        _gdb._forbid_repeat()


def list_entries(prefix: str) -> None:
    for _, entry in sorted(entries.get(prefix, {}).items()):
        _gdb.write(f"{entry.name} -- {entry.help.splitlines()[0]}\n")


def describe(text: str) -> bool:
    """Returns whether that was all the help that there is."""
    name, entry, _ = resolve(text)
    if entry:
        _gdb.write(entry.help + "\n")
        if entry.is_prefix:
            _gdb.write(f"\nList of {name} subcommands:\n\n")
            list_entries(name)
        return True
    if text == "user-defined":
        list_entries("")
        return True
    if text == name:
        list_entries(name)
    return text == "function"


def invoke(entry: Entry, arguments: str, is_typed: bool) -> None:
    if hasattr(entry.command, "invoke"):
        entry.command.invoke(arguments, is_typed)
    elif not entry.is_prefix:
        raise _gdb.GdbError("Python command object missing 'invoke' method.")
    elif arguments:
        raise _gdb.GdbError(
            f'Undefined {entry.name} command: "{arguments}".  Try "help {entry.name}".')


def run(line: str, is_typed: bool) -> bool:
    """Returns whether the line was a script's to run."""
    name, entry, arguments = resolve(line)
    if entry and not name.startswith("function "):
        invoke(entry, arguments, is_typed)
        return True
    if name == "help":
        return describe(arguments)
    if name == "with":
        setting, _, command = f"{arguments} ".partition(" -- ")
        _, entry, value = resolve("set " + setting.strip())
        if entry and hasattr(entry.command, "run_with"):
            entry.command.run_with(value, command)
            return True
    return False


def complete_arguments(entry: Entry, arguments: str) -> tuple[str, list[str]]:
    word = arguments.rpartition(" ")[2]
    kind: Any = entry.completer
    if kind == -1 and hasattr(entry.command, "complete"):
        kind = entry.command.complete(arguments, word)
        if kind is not None and not isinstance(kind, int):
            return word, [match for match in kind if isinstance(match, str)]
    if kind not in COMPLETED_LIKE:
        return word, []
    found: tuple[str, list[str]] = _gdb._completions(f"{COMPLETED_LIKE[kind]} {arguments}")
    return found


def complete(line: str) -> tuple[bool, str, list[str]]:
    """Whether the line is a script's alone, its last word, and the ways to finish that."""
    head, _, word = line.rpartition(" ")
    name, entry, rest = resolve(head)
    if name == "help":
        name, entry, rest = resolve(rest)
    if entry and (rest or not entry.is_prefix):
        return True, *complete_arguments(entry, f"{rest} {word}".lstrip())
    matches = [] if rest else [own for own in entries.get(name, {}) if own.startswith(word)]
    return entry is not None, word, matches


def string_to_argv(text: str) -> list[str]:
    words: list[str] = []
    word: str | None = None
    quote = ""
    characters = iter(text)
    for character in characters:
        if character.isspace() and not quote:
            if word is not None:
                words.append(word)
            word = None
            continue
        if character == "\\":
            character = next(characters, "")
        elif character == quote or (not quote and character in "'\""):
            quote = "" if quote else character
            character = ""
        word = (word or "") + character
    if word is not None or (text and not words):
        words.append(word or "")
    return words
