/* Loaded into a Python whose headers it was built with: compares them with fastbt's table. */
#define Py_BUILD_CORE 1
#include <Python.h>
#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif

#include "cmd/engine/runtime/python/layout.h"

static const size_t expected[PY_FIELD_COUNT] = {
    [PY_RUNTIME_INTERPRETERS] = offsetof(_PyRuntimeState, interpreters.head),
    [PY_INTERPRETER_NEXT] = offsetof(PyInterpreterState, next),
    [PY_GIL_HOLDER] = offsetof(struct _gil_runtime_state, last_holder),
    [PY_GIL_LOCKED] = offsetof(struct _gil_runtime_state, locked),
    [PY_THREAD_NEXT] = offsetof(PyThreadState, next),
    [PY_THREAD_INTERPRETER] = offsetof(PyThreadState, interp),
    [PY_THREAD_PTHREAD] = offsetof(PyThreadState, thread_id),
    [PY_CODE_NAME] = offsetof(PyCodeObject, co_name),
    [PY_CODE_FILE] = offsetof(PyCodeObject, co_filename),
    [PY_CODE_FIRST_LINE] = offsetof(PyCodeObject, co_firstlineno),
    [PY_CODE_FLAGS] = offsetof(PyCodeObject, co_flags),
    [PY_CODE_ARGUMENT_COUNT] = offsetof(PyCodeObject, co_argcount),
    [PY_TYPE_QUALIFIED_NAME] = offsetof(PyHeapTypeObject, ht_qualname),
    [PY_TUPLE_ITEMS] = offsetof(PyTupleObject, ob_item),
    [PY_OBJECT_TYPE] = offsetof(PyObject, ob_type),
    [PY_OBJECT_SIZE] = offsetof(PyVarObject, ob_size),
    [PY_TYPE_NAME] = offsetof(PyTypeObject, tp_name),
    [PY_TYPE_BASIC_SIZE] = offsetof(PyTypeObject, tp_basicsize),
    [PY_TYPE_MEMBERS] = offsetof(PyTypeObject, tp_members),
    [PY_BYTES_DATA] = offsetof(PyBytesObject, ob_sval),
    [PY_STRING_LENGTH] = offsetof(PyASCIIObject, length),
    [PY_STRING_STATE] = offsetof(PyASCIIObject, state),
    [PY_STRING_ASCII_DATA] = sizeof(PyASCIIObject),
    [PY_STRING_DATA] = sizeof(PyCompactUnicodeObject),
#if PY_MINOR_VERSION == 9
    [PY_CODE_LINES] = offsetof(PyCodeObject, co_lnotab),
#else
    [PY_CODE_LINES] = offsetof(PyCodeObject, co_linetable),
#endif
#if PY_MINOR_VERSION <= 10
    [PY_INTERPRETER_THREADS] = offsetof(PyInterpreterState, tstate_head),
    [PY_THREAD_FRAME] = offsetof(PyThreadState, frame),
    [PY_FRAME_PREVIOUS] = offsetof(PyFrameObject, f_back),
    [PY_FRAME_CODE] = offsetof(PyFrameObject, f_code),
    [PY_FRAME_INSTRUCTION] = offsetof(PyFrameObject, f_lasti),
    [PY_FRAME_VARIABLES] = offsetof(PyFrameObject, f_localsplus),
    [PY_FRAME_LOCALS] = offsetof(PyFrameObject, f_locals),
    [PY_FRAME_GLOBALS] = offsetof(PyFrameObject, f_globals),
    [PY_FRAME_BUILTINS] = offsetof(PyFrameObject, f_builtins),
    [PY_CODE_VARIABLE_NAMES] = offsetof(PyCodeObject, co_varnames),
#else
    [PY_FRAME_VARIABLES] = offsetof(_PyInterpreterFrame, localsplus),
    [PY_FRAME_LOCALS] = offsetof(_PyInterpreterFrame, f_locals),
    [PY_FRAME_GLOBALS] = offsetof(_PyInterpreterFrame, f_globals),
    [PY_FRAME_BUILTINS] = offsetof(_PyInterpreterFrame, f_builtins),
    [PY_CODE_VARIABLE_NAMES] = offsetof(PyCodeObject, co_localsplusnames),
    [PY_INTERPRETER_THREADS] = offsetof(PyInterpreterState, threads.head),
    [PY_FRAME_PREVIOUS] = offsetof(_PyInterpreterFrame, previous),
    [PY_FRAME_OWNER] = offsetof(_PyInterpreterFrame, owner),
    [PY_CODE_BYTECODE] = offsetof(PyCodeObject, co_code_adaptive),
    [PY_CODE_FIRST_TRACEABLE] = offsetof(PyCodeObject, _co_firsttraceable),
#endif
#if PY_MINOR_VERSION <= 11
    [PY_RUNTIME_GIL] = offsetof(_PyRuntimeState, ceval.gil),
#else
    [PY_INTERPRETER_GIL] = offsetof(PyInterpreterState, ceval.gil),
#endif
#if PY_MINOR_VERSION == 10
    [PY_THREAD_CFRAME] = offsetof(PyThreadState, cframe),
    [PY_THREAD_ROOT_CFRAME] = offsetof(PyThreadState, root_cframe),
    [PY_CFRAME_PREVIOUS] = offsetof(CFrame, previous),
#elif PY_MINOR_VERSION == 11 || PY_MINOR_VERSION == 12
    [PY_THREAD_CFRAME] = offsetof(PyThreadState, cframe),
    [PY_CFRAME_PREVIOUS] = offsetof(_PyCFrame, previous),
    [PY_CFRAME_FRAME] = offsetof(_PyCFrame, current_frame),
    [PY_FRAME_CODE] = offsetof(_PyInterpreterFrame, f_code),
    [PY_FRAME_INSTRUCTION] = offsetof(_PyInterpreterFrame, prev_instr),
#elif PY_MINOR_VERSION >= 13
    [PY_INTERPRETER_OWN_GIL] = offsetof(PyInterpreterState, _gil),
    [PY_THREAD_FRAME] = offsetof(PyThreadState, current_frame),
    [PY_FRAME_CODE] = offsetof(_PyInterpreterFrame, f_executable),
    [PY_FRAME_INSTRUCTION] = offsetof(_PyInterpreterFrame, instr_ptr),
#endif
#if PY_MINOR_VERSION == 11
    [PY_FRAME_IS_ENTRY] = offsetof(_PyInterpreterFrame, is_entry),
#endif
#if PY_MINOR_VERSION >= 14 && defined Py_GIL_DISABLED
    [PY_FRAME_COPY] = offsetof(_PyInterpreterFrame, tlbc_index),
    [PY_CODE_COPIES] = offsetof(PyCodeObject, co_tlbc),
#endif
};

/* Prints each difference, and returns how many there are. */
int count_differences(void);

int count_differences(void)
{
    const struct span runtime = {(const uint8_t *)&_PyRuntime, PYTHON_DESCRIPTION_SIZE};
    struct python_layout layout = {0};
    int count = !python_layout_of(PY_VERSION_HEX, runtime, &layout);
    for (int field = 0; field < PY_FIELD_COUNT; field++)
        if (layout.at[field] != expected[field])
            count += printf("field %d is at %zu, not %zu\n", field, expected[field],
                            (size_t)layout.at[field]) > 0;
    const PyASCIIObject string = {.state = {.kind = 7, .compact = 1}};
    uint32_t state;
    memcpy(&state, &string.state, sizeof state);
    if (state != 15U << layout.string_kind_shift)
        count += printf("a string's kind and compact bits are %#x\n", state) > 0;
    fflush(stdout);
    return count;
}
