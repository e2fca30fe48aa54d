"""What runs first: it imports the embedded modules, and ties Python's streams to fastbt's."""
from __future__ import annotations

import builtins
import io
import sys

import _gdb

TYPE_CHECKING = False  # importing typing would double the time to start
if TYPE_CHECKING:
    from collections.abc import Iterable
    from importlib.machinery import ModuleSpec
    from types import CodeType, ModuleType
    from typing import Any
else:
    ModuleSpec = type(sys.__spec__)


class Importer:
    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        stem = name.replace(".", "/")
        for file in (stem + ".py", stem + "/__init__.py"):
            if _gdb._embedded(file) is not None:
                loader: Any = self
                return ModuleSpec(name, loader, origin=file, is_package=file != stem + ".py")
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        file = module.__spec__.origin  # type: ignore[union-attr]
        code = compile(_gdb._embedded(file), f"<fastbt>/{file}", "exec", dont_inherit=True)
        exec(code, module.__dict__)


class Stream:
    encoding = "UTF-8"
    errors = "strict"
    closed = False

    def __init__(self, number: int) -> None:
        self.number = number

    def write(self, text: str) -> int:
        _gdb.write(text, self.number)
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        _gdb.flush(self.number)

    def isatty(self) -> bool:
        return False

    def close(self) -> None:
        pass


def read_line(prompt: object = "") -> str:
    _gdb.write(str(prompt))
    _gdb.flush()
    line = _gdb._read_line()
    if not line:
        raise EOFError("EOF when reading a line")
    return line.removesuffix("\n")


def print_traceback(exception: BaseException) -> None:
    traceback = exception.__traceback__
    while traceback and traceback.tb_frame.f_code.co_filename.startswith("<fastbt>"):
        traceback = traceback.tb_next
    sys.excepthook(type(exception), exception.with_traceback(traceback), traceback)


def print_exception(exception: BaseException) -> None:
    mode = _gdb._setting("python print-stack")
    if mode == "full":
        print_traceback(exception)
    elif mode == "message":
        _gdb.write(f"Python Exception {type(exception)}: {exception}\n", _gdb.STDERR)


def exit_status(exception: SystemExit) -> int:
    if exception.code is None or isinstance(exception.code, int):
        return (exception.code or 0) & 0xff
    _gdb.write(f"{exception.code}\n", _gdb.STDERR)
    return 1


def warn_once(message: str) -> bool:
    """Returns whether the user has now seen it."""
    if message not in warnings and _gdb._warn(message):
        warnings.add(message)
    return message in warnings


def check_unused(is_backtrace: bool) -> None:
    from gdb import _unused
    (_unused.on_backtrace if is_backtrace else _unused.on_refused_call)()


def check_prompt_hook() -> None:
    if sys.modules["gdb"].prompt_hook is not None:
        warn_once("fastbt does not call gdb.prompt_hook.")


def interact(text: str) -> None:
    if text:
        exec(compile(text + "\n", "<string>", "single", dont_inherit=True), main)
    else:
        import code
        code.interact("", local=main, exitmsg="")


def compile_ahead(path: str) -> None:
    """A script with warnings is compiled again when it is run, so that they come in their place."""
    with open(path, "rb") as file:
        source = file.read()
    errors, complaints = sys.stderr, io.StringIO()
    sys.stderr = complaints
    try:
        code = compile(source, path, "exec", dont_inherit=True)
    finally:
        sys.stderr = errors
    if not complaints.getvalue():
        compiled[source, path] = code
        import_ahead(set(code.co_names))


def import_ahead(names: set[str]) -> None:
    """Imports the slow modules that a script names at its top level, if they only define things."""
    if "Command" in names:
        __import__("gdb._commands")
    if "path" not in names:  # or else it may mean its own modules of these names
        for name in names & {"argparse", "collections", "enum", "json", "locale", "re", "typing"}:
            __import__(name)


def run(source: bytes, name: str) -> None:
    code = compiled.pop((source, name), None)
    exec(code or compile(source, name, "exec", dont_inherit=True), main)


def run_file(path: str) -> None:
    with open(path, "rb") as file:
        source = file.read()
    outer = main.get("__file__")
    main["__file__"] = path
    try:
        run(source, path)
    finally:
        main.pop("__file__", None)
        if outer is not None:
            main["__file__"] = outer


compiled: dict[tuple[bytes, str], CodeType] = {}
warnings: set[str] = set()
sys.meta_path.insert(0, Importer())
sys.stdout = Stream(_gdb.STDOUT)  # type: ignore[assignment]
sys.stderr = Stream(_gdb.STDERR)  # type: ignore[assignment]
builtins.input = read_line
sys.executable = f"{sys.base_prefix}/bin/python3.{sys.version_info.minor}"
main = sys.modules["__main__"].__dict__
main["gdb"] = __import__("gdb")
sys.path.append(main["gdb"].PYTHONDIR)  # packages put modules for scripts there
