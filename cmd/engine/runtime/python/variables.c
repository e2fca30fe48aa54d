/* A frame's variables. A function keeps them in slots that its code names; a module or the body of
 * a class keeps them in a dictionary. */
#include "cmd/engine/runtime/python/contents.h"
#include "core/base/text.h"

enum { MOST_VARIABLES = 1 << 16 };
enum { CO_OPTIMIZED = 1, CO_VARARGS = 4, CO_VARKEYWORDS = 8 };
enum { CO_FAST_CELL = 0x40, CO_FAST_FREE = 0x80 };

struct reader {
    struct python_heap *heap;
    uint64_t frame, code, flags;
    uint64_t argument_count;
    bool only_arguments;
    python_entries entries;
};

static bool read_code(struct reader *reader)
{
    enum { KEYWORD_ONLY = 8 }; /* from the count of arguments on */
    struct python_heap *heap = reader->heap;
    uint64_t positional, keyword_only;
    if (!python_word(heap, reader->frame, PY_FRAME_CODE, &reader->code))
        return false;
    reader->code &= ~(uint64_t)REFERENCE_TAGS;
    if (!python_has_type(heap, reader->code, "code") ||
        !python_uint(heap, reader->code, PY_CODE_FLAGS, 4, &reader->flags) ||
        !python_uint(heap, reader->code, PY_CODE_ARGUMENT_COUNT, 4, &positional) ||
        !python_uint(heap, reader->code + KEYWORD_ONLY, PY_CODE_ARGUMENT_COUNT, 4, &keyword_only))
        return false;
    reader->argument_count = positional + keyword_only + !!(reader->flags & CO_VARARGS) +
                             !!(reader->flags & CO_VARKEYWORDS);
    return true;
}

/* Adds an entry without a value for each name in one of the code's tuples. */
static bool add_names(struct reader *reader, uint64_t tuple_number)
{
    struct python_heap *heap = reader->heap;
    uint64_t tuple, count, name;
    if (!python_word(heap, reader->code + 8 * tuple_number, PY_CODE_VARIABLE_NAMES, &tuple) ||
        !python_has_type(heap, tuple, "tuple") || !python_body_word(heap, tuple, 0, &count) ||
        count > MOST_VARIABLES)
        return false;
    for (uint64_t i = 0; i < count; i++) {
        if (!python_word(heap, tuple + 8 * i, PY_TUPLE_ITEMS, &name))
            return false;
        array_push(&reader->entries,
                   (struct python_entry){name, .is_argument =
                                                   reader->entries.count < reader->argument_count});
    }
    return true;
}

static bool read_slot(struct reader *reader, size_t index, bool is_cell)
{
    struct python_heap *heap = reader->heap;
    uint64_t value;
    if (!python_word(heap, reader->frame + 8 * index, PY_FRAME_VARIABLES, &value))
        return false;
    value &= ~(uint64_t)REFERENCE_TAGS;
    if (is_cell && python_has_type(heap, value, "cell") &&
        !python_body_word(heap, value, 0, &value))
        return false;
    reader->entries.items[index].value = value;
    return true;
}

/* Up to 3.10 the slots are plain variables, cells, and free variables. An argument that an inner
 * function uses has moved to a cell of the same name. */
static bool read_slots_by_group(struct reader *reader)
{
    enum { PLAIN_NAMES, FREE_NAMES, CELL_NAMES };
    python_entries *entries = &reader->entries;
    if (!add_names(reader, PLAIN_NAMES))
        return false;
    const size_t plain_count = entries->count;
    if (!add_names(reader, CELL_NAMES) ||
        (reader->flags & CO_OPTIMIZED && !add_names(reader, FREE_NAMES)))
        return false;
    struct map arguments = {0};
    bool is_read = true;
    for (size_t i = 0; is_read && i < entries->count; i++) {
        struct python_entry *entry = &entries->items[i];
        struct python_entry *argument = map_get(&arguments, entry->key).pointer;
        is_read = read_slot(reader, i, i >= plain_count);
        if (entry->is_argument) {
            map_put_pointer(&arguments, entry->key, entry);
        } else if (argument) {
            argument->value = entry->value;
            entry->value = 0;
        }
    }
    map_deinit(&arguments);
    return is_read;
}

/* Since 3.11 the names are followed by bytes that give each slot's kind. */
static bool read_slots_by_kind(struct reader *reader)
{
    struct python_heap *heap = reader->heap;
    uint64_t kinds, kind;
    if (!add_names(reader, 0) ||
        !python_word(heap, reader->code + 8, PY_CODE_VARIABLE_NAMES, &kinds) ||
        !python_has_type(heap, kinds, "bytes"))
        return false;
    for (size_t i = 0; i < reader->entries.count; i++) {
        if (reader->only_arguments && i >= reader->argument_count)
            break;
        if (!python_uint(heap, kinds + i, PY_BYTES_DATA, 1, &kind))
            return false;
        /* A class's body only passes its free variables on. */
        if ((reader->flags & CO_OPTIMIZED || !(kind & CO_FAST_FREE)) &&
            !read_slot(reader, i, kind & (CO_FAST_CELL | CO_FAST_FREE)))
            return false;
    }
    return true;
}

static bool read_namespace(struct reader *reader, enum python_field field)
{
    uint64_t dict;
    if (!python_word(reader->heap, reader->frame, field, &dict))
        return false;
    const struct python_class *class = python_class_of(reader->heap, dict);
    return class && class->flags & PY_IS_DICT &&
           python_dict_entries(reader->heap, dict, MOST_VARIABLES, &reader->entries) &&
           reader->entries.count < MOST_VARIABLES;
}

static bool read_scope(struct reader *reader, enum script_scope scope)
{
    if (scope != SCRIPT_LOCALS)
        return read_namespace(reader,
                              scope == SCRIPT_GLOBALS ? PY_FRAME_GLOBALS : PY_FRAME_BUILTINS);
    return read_code(reader) &&
           (reader->heap->layout->minor <= 10 ? read_slots_by_group : read_slots_by_kind)(reader) &&
           (reader->flags & CO_OPTIMIZED || reader->only_arguments ||
            read_namespace(reader, PY_FRAME_LOCALS));
}

static bool is_wanted(const struct reader *reader, const struct script_request *request,
                      const char *name)
{
    if (request->name)
        return strcmp(name, request->name) == 0;
    return !request->omits_special || reader->flags & CO_OPTIMIZED || !starts_with(name, "__");
}

struct script_variables python_variables(struct python_heap *heap, uint64_t frame,
                                         const struct script_request *request, struct arena *arena)
{
    heap->slots_left = PYTHON_MOST_SLOTS;
    struct reader reader = {heap, frame, .only_arguments = !request->locals};
    struct script_variables result = {.is_partial = !read_scope(&reader, request->scope)};
    ARRAY(struct script_variable) shown = {0};
    AUTO_BUFFER text = {0};
    array_each (entry, &reader.entries) {
        if (!entry->value || !(entry->is_argument ? request->arguments : request->locals))
            continue;
        const char *name = python_name(heap, entry->key);
        result.is_partial |= !name;
        if (!name || !is_wanted(&reader, request, name))
            continue;
        struct format_options format = *request->format;
        if (entry->is_argument && request->summarizes_arguments)
            format.max_depth = 0;
        text.size = 0;
        python_append_repr(heap, entry->value, &format, &text);
        array_push(&shown, (struct script_variable){arena_string(arena, name),
                                                    arena_printable(arena, buffer_span(&text)),
                                                    entry->is_argument});
    }
    result.count = shown.count;
    if (shown.count)
        result.items = arena_copy(arena, shown.items, shown.count * sizeof *shown.items);
    array_deinit(&shown);
    array_deinit(&reader.entries);
    return result;
}
