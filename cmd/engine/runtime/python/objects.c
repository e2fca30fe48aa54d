/* From a frame to its function, file and line. Each object must be of the type that is expected. */
#include "cmd/engine/runtime/python/heap.h"
#include "cmd/engine/runtime/python/lines.h"
#include "core/base/text.h"

/* Anything longer is taken for damage. */
enum { LONGEST_NAME = 4096, LONGEST_LINE_TABLE = 64 << 20 };
enum { OWNED_BY_GENERATOR = 1, CODE_UNIT = 2 };

bool python_uint(struct python_heap *heap, uint64_t base, enum python_field field, size_t size,
                 uint64_t *out)
{
    return base && process_read_uint(heap->process, base + heap->layout->at[field], size, out);
}

bool python_word(struct python_heap *heap, uint64_t base, enum python_field field, uint64_t *out)
{
    return python_uint(heap, base, field, 8, out);
}

/* In pieces, so that a false size allocates no more than there is. */
bool python_read_bytes(struct python_heap *heap, uint64_t address, uint64_t size,
                       struct buffer *out)
{
    while (out->size < size) {
        const size_t piece = MIN(size - out->size, ELF_PAGE_SIZE);
        if (process_read(heap->process, address + out->size, buffer_room(out, piece), piece) !=
            READ_OK)
            return false;
        out->size += piece;
    }
    return true;
}

/* A byte of a file's name that was no UTF-8 is kept as a surrogate (PEP 383). */
static void append_utf8(uint64_t character, struct buffer *out)
{
    if (character < 0x80 || (character >= 0xdc80 && character <= 0xdcff)) {
        buffer_byte(out, (uint8_t)character);
        return;
    }
    unsigned left = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    buffer_byte(out, (uint8_t)(0xff80U >> left | character >> 6 * left));
    while (left--)
        buffer_byte(out, 0x80 | (character >> 6 * left & 0x3f));
}

bool python_find_text(struct python_heap *heap, uint64_t string, struct python_text *out)
{
    enum { KIND = 7, IS_COMPACT = 8, IS_ASCII = 16 };
    uint64_t state;
    if (!python_word(heap, string, PY_STRING_LENGTH, &out->length) ||
        !python_uint(heap, string, PY_STRING_STATE, 4, &state))
        return false;
    state >>= heap->layout->string_kind_shift;
    out->width = state & KIND;
    out->data = string + heap->layout->at[state & IS_ASCII ? PY_STRING_ASCII_DATA : PY_STRING_DATA];
    return (out->width == 1 || out->width == 2 || out->width == 4) &&
           (state & IS_COMPACT || python_word(heap, string, PY_STRING_DATA, &out->data));
}

static char *read_string(struct python_heap *heap, uint64_t string)
{
    struct python_text found;
    AUTO_BUFFER units = {0};
    if (!python_has_type(heap, string, "str") || !python_find_text(heap, string, &found) ||
        found.length > LONGEST_NAME ||
        !python_read_bytes(heap, found.data, found.length * found.width, &units))
        return NULL;
    AUTO_BUFFER text = {0};
    for (uint64_t i = 0; i < found.length; i++)
        append_utf8(span_element(buffer_span(&units), i, found.width), &text);
    return arena_printable(&heap->arena, buffer_span(&text));
}

const char *python_name(struct python_heap *heap, uint64_t string)
{
    char *text = map_get(&heap->strings, string).pointer ?: read_string(heap, string);
    if (text)
        map_put_pointer(&heap->strings, string, text);
    return text;
}

static const char *string_in(struct python_heap *heap, uint64_t code, enum python_field field)
{
    uint64_t string;
    return python_word(heap, code, field, &string) ? python_name(heap, string) : NULL;
}

/* Empty if it cannot be read. */
static const struct span *line_table_at(struct python_heap *heap, uint64_t bytes)
{
    struct span *table = map_get(&heap->line_tables, bytes).pointer;
    if (table)
        return table;
    table = arena_new(&heap->arena, struct span);
    map_put_pointer(&heap->line_tables, bytes, table);
    AUTO_BUFFER data = {0};
    uint64_t size;
    if (python_has_type(heap, bytes, "bytes") && python_word(heap, bytes, PY_OBJECT_SIZE, &size) &&
        size <= LONGEST_LINE_TABLE &&
        python_read_bytes(heap, bytes + heap->layout->at[PY_BYTES_DATA], size, &data))
        *table = (struct span){(const uint8_t *)arena_text(&heap->arena, buffer_span(&data)), size};
    return table;
}

/* A negative offset is before the first instruction. */
static uint32_t line_of(struct python_heap *heap, uint64_t code, int64_t offset)
{
    const uint64_t key = hash_mix(hash_mix(0, code), (uint64_t)offset);
    uint64_t first, bytes;
    if (map_get(&heap->lines, key).number)
        return (uint32_t)(map_get(&heap->lines, key).number - 1);
    if (!python_uint(heap, code, PY_CODE_FIRST_LINE, 4, &first) ||
        !python_word(heap, code, PY_CODE_LINES, &bytes))
        return 0;
    const struct span *table = line_table_at(heap, bytes);
    const uint32_t line = offset < 0    ? (uint32_t)first
                          : table->data ? python_line_at(heap->layout->minor, *table,
                                                         (uint32_t)first, (uint64_t)offset)
                                        : 0;
    map_put_number(&heap->lines, key, line + 1ULL);
    return line;
}

/* The copies are a _PyCodeArray: a count, and then the pointers. */
static bool find_bytecode(struct python_heap *heap, uint64_t frame, uint64_t code, uint64_t *out)
{
    uint64_t copies, copy;
    *out = code + heap->layout->at[PY_CODE_BYTECODE];
    return !heap->layout->at[PY_CODE_COPIES] ||
           (python_word(heap, code, PY_CODE_COPIES, &copies) &&
            python_uint(heap, frame, PY_FRAME_COPY, 4, &copy) &&
            process_read_word(heap->process, copies + 8 * (1 + copy), out));
}

/* How many bytes into its bytecode the frame is. */
static bool find_offset(struct python_heap *heap, uint64_t frame, uint64_t code, int64_t *out)
{
    uint64_t instruction, start, units;
    if (heap->layout->minor <= 10) {
        if (!python_uint(heap, frame, PY_FRAME_INSTRUCTION, 4, &instruction))
            return false;
        *out = (int64_t)(int32_t)instruction * (heap->layout->minor == 10 ? CODE_UNIT : 1);
        return *out >= -CODE_UNIT;
    }
    if (!python_word(heap, frame, PY_FRAME_INSTRUCTION, &instruction) ||
        !find_bytecode(heap, frame, code, &start) ||
        !python_word(heap, code, PY_OBJECT_SIZE, &units))
        return false;
    *out = (int64_t)(instruction - start);
    return *out == -CODE_UNIT || (uint64_t)*out / CODE_UNIT < MIN(units, INT32_MAX);
}

/* No version describes this field. It counts instructions, and the interpreter's own code objects
 * put it just past their last. */
static bool has_sound_beginning(struct python_heap *heap, uint64_t code)
{
    uint64_t first, units;
    return heap->layout->minor <= 10 ||
           (python_uint(heap, code, PY_CODE_FIRST_TRACEABLE, 4, &first) &&
            python_word(heap, code, PY_OBJECT_SIZE, &units) && first / 2 <= units);
}

/* As _PyFrame_IsIncomplete. The frames that the interpreter pushes for itself never begin. */
static bool is_yet_to_begin(struct python_heap *heap, uint64_t frame, uint64_t code, int64_t offset)
{
    uint64_t owner, first;
    return heap->layout->minor >= 11 && python_uint(heap, frame, PY_FRAME_OWNER, 1, &owner) &&
           owner != OWNED_BY_GENERATOR &&
           python_uint(heap, code, PY_CODE_FIRST_TRACEABLE, 4, &first) &&
           offset < (int64_t)first * CODE_UNIT;
}

static bool is_of_standard_library(const char *file)
{
    return starts_with(file, "<frozen ") ||
           ((strstr(file, "/lib/python3.") || strstr(file, "/lib64/python3.")) &&
            !strstr(file, "-packages/"));
}

bool python_describe_frame(struct python_heap *heap, uint64_t frame, struct script_frame *out)
{
    uint64_t code;
    int64_t offset;
    *out = (struct script_frame){0};
    if (!python_word(heap, frame, PY_FRAME_CODE, &code))
        return true;
    code &= ~(uint64_t)REFERENCE_TAGS;
    if (!python_has_type(heap, code, "code") || !has_sound_beginning(heap, code))
        return true;
    const bool has_offset = find_offset(heap, frame, code, &offset);
    if (has_offset && is_yet_to_begin(heap, frame, code, offset))
        return false;
    const char *function = string_in(heap, code, PY_CODE_NAME),
               *file = string_in(heap, code, PY_CODE_FILE);
    const uint32_t line = has_offset ? line_of(heap, code, offset) : 0;
    if (function && file)
        *out = (struct script_frame){
            function, file, line, .is_of_library = is_of_standard_library(file), .address = frame};
    return true;
}
