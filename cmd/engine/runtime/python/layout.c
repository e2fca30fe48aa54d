#include "cmd/engine/runtime/python/layout.h"

/* A column for each version. Up to 3.12 it has the field's offset; from 3.13 on, the place in
 * _Py_DebugOffsets that has the offset. */
static const uint16_t table[PY_FIELD_COUNT][NEWEST_PYTHON - OLDEST_PYTHON + 1] = {
    [PY_RUNTIME_INTERPRETERS] = {32, 32, 40, 40, 40, 40, 40},
    [PY_RUNTIME_GIL] = {352, 352, 360, 0, 0, 0, 0},
    [PY_INTERPRETER_NEXT] = {0, 0, 0, 0, 64, 64, 64},
    [PY_INTERPRETER_THREADS] = {8, 8, 16, 72, 72, 72, 72},
    [PY_INTERPRETER_GIL] = {0, 0, 0, 384, 112, 120, 120},
    [PY_INTERPRETER_OWN_GIL] = {0, 0, 0, 0, 120, 128, 128},
    [PY_GIL_HOLDER] = {8, 8, 8, 8, 144, 152, 152},
    [PY_GIL_LOCKED] = {16, 16, 16, 16, 136, 144, 144},
    [PY_THREAD_NEXT] = {8, 8, 8, 8, 168, 192, 192},
    [PY_THREAD_INTERPRETER] = {16, 16, 16, 16, 176, 200, 200},
    [PY_THREAD_PTHREAD] = {176, 176, 152, 136, 192, 216, 240},
    [PY_THREAD_FRAME] = {24, 24, 0, 0, 184, 208, 208},
    [PY_THREAD_CFRAME] = {0, 48, 56, 56, 0, 0, 0},
    [PY_THREAD_ROOT_CFRAME] = {0, 264, 0, 0, 0, 0, 0},
    [PY_CFRAME_PREVIOUS] = {0, 8, 16, 8, 0, 0, 0},
    [PY_CFRAME_FRAME] = {0, 0, 8, 0, 0, 0, 0},
    [PY_FRAME_PREVIOUS] = {24, 24, 48, 8, 232, 256, 320},
    [PY_FRAME_CODE] = {32, 32, 32, 0, 240, 264, 328},
    [PY_FRAME_INSTRUCTION] = {104, 96, 56, 56, 248, 272, 336},
    [PY_FRAME_OWNER] = {0, 0, 69, 70, 264, 288, 352},
    [PY_FRAME_IS_ENTRY] = {0, 0, 68, 0, 0, 0, 0},
    [PY_FRAME_COPY] = {0, 0, 0, 0, 0, 304, 368},
    [PY_FRAME_VARIABLES] = {360, 352, 72, 72, 256, 280, 344},
    [PY_FRAME_LOCALS] = {56, 56, 24, 40, 0, 0, 0},
    [PY_FRAME_GLOBALS] = {48, 48, 8, 24, 0, 0, 0},
    [PY_FRAME_BUILTINS] = {40, 40, 16, 32, 0, 0, 0},
    [PY_CODE_FLAGS] = {36, 36, 48, 48, 0, 0, 0},
    [PY_CODE_ARGUMENT_COUNT] = {16, 16, 56, 52, 320, 360, 424},
    [PY_CODE_VARIABLE_NAMES] = {72, 72, 96, 96, 328, 368, 432},
    [PY_CODE_NAME] = {112, 112, 120, 120, 288, 328, 392},
    [PY_CODE_FILE] = {104, 104, 112, 112, 280, 320, 384},
    [PY_CODE_FIRST_LINE] = {40, 40, 72, 68, 312, 352, 416},
    [PY_CODE_LINES] = {120, 120, 136, 136, 304, 344, 408},
    [PY_CODE_BYTECODE] = {0, 0, 184, 192, 344, 384, 448},
    [PY_CODE_FIRST_TRACEABLE] = {0, 0, 168, 176, 0, 0, 0},
    [PY_CODE_COPIES] = {0, 0, 0, 0, 0, 392, 456},
    [PY_OBJECT_TYPE] = {8, 8, 8, 8, 360, 408, 472},
    [PY_OBJECT_SIZE] = {16, 16, 16, 16, 520, 600, 696},
    [PY_TYPE_NAME] = {24, 24, 24, 24, 376, 424, 488},
    [PY_TYPE_BASIC_SIZE] = {32, 32, 32, 32, 0, 0, 512},
    [PY_TYPE_MEMBERS] = {240, 240, 240, 240, 0, 0, 0},
    [PY_TYPE_QUALIFIED_NAME] = {856, 864, 864, 872, 0, 0, 0},
    [PY_TUPLE_ITEMS] = {24, 24, 24, 24, 408, 456, 552},
    [PY_BYTES_DATA] = {32, 32, 32, 32, 528, 608, 704},
    [PY_STRING_LENGTH] = {16, 16, 16, 16, 552, 632, 728},
    [PY_STRING_STATE] = {32, 32, 32, 32, 544, 624, 720},
    [PY_STRING_ASCII_DATA] = {48, 48, 48, 40, 560, 640, 736},
    [PY_STRING_DATA] = {72, 72, 72, 56, 0, 0, 744},
};

enum { DESCRIBED_VERSION = 1, DESCRIBED_FREE_THREADING = 2 }; /* words of _Py_DebugOffsets */

uint64_t python_described_version(struct span runtime)
{
    return span_starts_with(runtime, "xdebugpy") ? span_element(runtime, DESCRIBED_VERSION, 8) : 0;
}

/* False if it is cut short. */
static bool follow_description(struct span runtime, struct python_layout *layout)
{
    uint64_t *at = layout->at;
    for (size_t field = 0; field < PY_FIELD_COUNT; field++) {
        if (at[field] + 8 > runtime.size)
            return false;
        at[field] = at[field] ? span_element(runtime, at[field] / 8, 8) : 0;
    }
    at[PY_GIL_HOLDER] -= at[PY_INTERPRETER_OWN_GIL];
    at[PY_GIL_LOCKED] -= at[PY_INTERPRETER_OWN_GIL];
    /* Where these are not described, they lie at known distances from fields that are. */
    at[PY_CODE_FIRST_TRACEABLE] = (at[PY_CODE_COPIES] ?: at[PY_CODE_BYTECODE]) - 16;
    at[PY_STRING_DATA] = at[PY_STRING_DATA] ?: at[PY_STRING_ASCII_DATA] + 16;
    at[PY_TYPE_BASIC_SIZE] = at[PY_TYPE_BASIC_SIZE] ?: at[PY_TYPE_NAME] + 8;
    at[PY_TYPE_MEMBERS] = at[PY_TYPE_NAME] + 216;
    at[PY_TYPE_QUALIFIED_NAME] = at[PY_TYPE_NAME] + (layout->minor >= 15 ? 856 : 848);
    at[PY_CODE_FLAGS] = at[PY_CODE_ARGUMENT_COUNT] - 4;
    at[PY_FRAME_GLOBALS] = at[PY_FRAME_PREVIOUS] + 16;
    at[PY_FRAME_BUILTINS] = at[PY_FRAME_PREVIOUS] + 24;
    at[PY_FRAME_LOCALS] = at[PY_FRAME_PREVIOUS] + 32;
    if (layout->minor >= 14 && span_element(runtime, DESCRIBED_FREE_THREADING, 8))
        layout->string_kind_shift = 8;
    return true;
}

bool python_layout_of(uint64_t version, struct span runtime, struct python_layout *out)
{
    enum { RELEASE_CANDIDATE = 0xc }; /* before which the structures still change */
    const unsigned minor = version >> 16 & 0xff;
    if (version >> 24 != 3 || minor < OLDEST_PYTHON || minor > NEWEST_PYTHON ||
        (version >> 4 & 0xf) < RELEASE_CANDIDATE)
        return false;
    *out = (struct python_layout){minor, .string_kind_shift = 2};
    for (size_t field = 0; field < PY_FIELD_COUNT; field++)
        out->at[field] = table[field][minor - OLDEST_PYTHON];
    if (minor < FIRST_DESCRIBED_PYTHON)
        return true;
    return python_described_version(runtime) == version && follow_description(runtime, out);
}
