"""Writes a seed of python_fuzz.c for each version: one thread in two frames, laid out by the
table that fastbt itself uses."""

import re
import sys
from pathlib import Path

TABLE = Path(__file__).resolve().parents[2] / "cmd/engine/runtime/python/layout.c"
ROWS = {name: [int(number) for number in numbers.split(",")]
        for name, numbers in re.findall(r"\[PY_(\w+)\] = \{(.*)\}", TABLE.read_text())}
(INTERPRETER, THREAD, CFRAME, ROOT, FRAME, ENTRY, CODE, NAME, LINES, CODE_TYPE, STR_TYPE,
 BYTES_TYPE, END) = range(768, 768 + 13 * 256, 256)


def seed(minor: int) -> bytes:
    memory = bytearray(END)
    at = {name: row[min(minor, 12) - 9] for name, row in ROWS.items()}

    def put(base: int, field: str, value: int) -> None:
        memory[base + at[field]:base + at[field] + 2] = value.to_bytes(2, "little")

    if minor >= 13:
        memory[:12] = b"xdebugpy\xf0\0" + bytes([minor, 3])
        at["THREAD_FRAME"] = 72
        for name, row in ROWS.items():
            if row[minor - 9]:
                memory[row[minor - 9]:row[minor - 9] + 2] = at[name].to_bytes(2, "little")
    put(0, "RUNTIME_INTERPRETERS", INTERPRETER)
    put(INTERPRETER, "INTERPRETER_THREADS", THREAD)
    for field, value in ("INTERPRETER", INTERPRETER), ("FRAME", FRAME), ("CFRAME", CFRAME):
        put(THREAD, "THREAD_" + field, value)
    put(CFRAME, "CFRAME_PREVIOUS", ROOT)
    put(CFRAME, "CFRAME_FRAME", FRAME)
    put(FRAME, "FRAME_PREVIOUS", ENTRY)
    put(FRAME, "FRAME_CODE", CODE)
    put(FRAME, "FRAME_INSTRUCTION", CODE + at["CODE_BYTECODE"] if minor >= 11 else 0)
    put(ENTRY, "FRAME_OWNER", 3)
    put(ENTRY, "FRAME_IS_ENTRY", 1)
    for field, value in ("NAME", NAME), ("FILE", NAME), ("LINES", LINES):
        put(CODE, "CODE_" + field, value)
    for base, kind, name, size in ((CODE, CODE_TYPE, b"code", at["CODE_BYTECODE"]),
                                   (NAME, STR_TYPE, b"str", at["STRING_DATA"] + 8),
                                   (LINES, BYTES_TYPE, b"bytes", at["BYTES_DATA"] + 1)):
        put(kind, "TYPE_BASIC_SIZE", size)
        put(base, "OBJECT_TYPE", kind)
        put(base, "OBJECT_SIZE", 8)
        put(kind, "TYPE_NAME", kind + 64)
        memory[kind + 64:kind + 64 + len(name)] = name
    put(NAME, "STRING_STATE", 0x28)
    return bytes([minor - 9]) + memory


for version in range(9, 16):
    Path(sys.argv[1], f"3.{version}").write_bytes(seed(version))
