/* Where one version of CPython keeps the fields that lead to its frames, in a 64-bit process.
 * tests/programs/python_layout.c names each field, and checks it against the version's headers. */
#pragma once

#include "core/base/cursor.h"

enum { OLDEST_PYTHON = 9, NEWEST_PYTHON = 15, FIRST_DESCRIBED_PYTHON = 13 };
/* As much of _Py_DebugOffsets as is needed. */
enum { PYTHON_DESCRIPTION_SIZE = 752 };

enum python_field {
    PY_RUNTIME_INTERPRETERS,
    PY_RUNTIME_GIL,
    PY_INTERPRETER_NEXT,
    PY_INTERPRETER_THREADS,
    PY_INTERPRETER_GIL, /* a pointer */
    PY_INTERPRETER_OWN_GIL,
    PY_GIL_HOLDER,
    PY_GIL_LOCKED,
    PY_THREAD_NEXT,
    PY_THREAD_INTERPRETER,
    PY_THREAD_PTHREAD,
    PY_THREAD_FRAME,
    PY_THREAD_CFRAME,
    PY_THREAD_ROOT_CFRAME,
    PY_CFRAME_PREVIOUS,
    PY_CFRAME_FRAME,
    PY_FRAME_PREVIOUS,
    PY_FRAME_CODE,
    PY_FRAME_INSTRUCTION,
    PY_FRAME_OWNER,
    PY_FRAME_IS_ENTRY,
    PY_FRAME_COPY, /* which of a free-threaded build's copies of the bytecode it runs */
    PY_FRAME_VARIABLES,
    PY_FRAME_LOCALS,
    PY_FRAME_GLOBALS,
    PY_FRAME_BUILTINS,
    PY_CODE_FLAGS,
    PY_CODE_ARGUMENT_COUNT,
    PY_CODE_VARIABLE_NAMES,
    PY_CODE_NAME,
    PY_CODE_FILE,
    PY_CODE_FIRST_LINE,
    PY_CODE_LINES,
    PY_CODE_BYTECODE,
    PY_CODE_FIRST_TRACEABLE,
    PY_CODE_COPIES,
    PY_OBJECT_TYPE,
    PY_OBJECT_SIZE,
    PY_TYPE_NAME,
    PY_TYPE_BASIC_SIZE,
    PY_TYPE_MEMBERS,
    PY_TYPE_QUALIFIED_NAME,
    PY_TUPLE_ITEMS,
    PY_BYTES_DATA,
    PY_STRING_LENGTH,
    PY_STRING_STATE,
    PY_STRING_ASCII_DATA,
    PY_STRING_DATA,
    PY_FIELD_COUNT
};

struct python_layout {
    unsigned minor;              /* 11 for 3.11 */
    unsigned string_kind_shift;  /* the first bit of `kind` in a string's state */
    uint64_t at[PY_FIELD_COUNT]; /* 0 for a field that the version lacks */
};

/* The PY_VERSION_HEX of a _PyRuntime that starts with its own description; else 0. */
uint64_t python_described_version(struct span runtime);
/* `version` is a PY_VERSION_HEX, and `runtime` the start of _PyRuntime. False if it is unknown. */
bool python_layout_of(uint64_t version, struct span runtime, struct python_layout *out);
