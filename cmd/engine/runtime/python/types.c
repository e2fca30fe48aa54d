/* An object's type. Each type describes its objects, which checks the layout: a build that has
 * moved a code object's name would otherwise give another of its strings. What the core lacks of
 * that description contradicts nothing. */
#include "cmd/engine/runtime/python/heap.h"

static bool member_fits(const struct python_layout *layout, const char *name, uint64_t offset)
{
    static const struct {
        const char *name;
        enum python_field field;
    } members[] = {{"co_name", PY_CODE_NAME},
                   {"co_filename", PY_CODE_FILE},
                   {"co_firstlineno", PY_CODE_FIRST_LINE},
                   {"co_linetable", PY_CODE_LINES},
                   {"co_lnotab", PY_CODE_LINES}};
    for (size_t i = 0; i < COUNT_OF(members); i++)
        if (strcmp(members[i].name, name) == 0)
            return layout->at[members[i].field] == offset;
    return true;
}

/* An array of PyMemberDef, which is part of the stable ABI. The last has no name. */
static bool members_fit(struct python_heap *heap, uint64_t type)
{
    enum { MEMBER_SIZE = 40, MEMBER_OFFSET = 16, MOST_MEMBERS = 64 };
    uint64_t member, name, offset;
    if (!python_word(heap, type, PY_TYPE_MEMBERS, &member) || !member)
        return true;
    for (size_t i = 0; i < MOST_MEMBERS; i++, member += MEMBER_SIZE) {
        AUTO_BUFFER text = {0};
        if (!process_read_word(heap->process, member, &name) || !name ||
            !process_read_word(heap->process, member + MEMBER_OFFSET, &offset) ||
            !process_read_string(heap->process, name, sizeof "co_firstlineno", &text))
            break;
        if (!member_fits(heap->layout, buffer_text(&text), offset))
            return false;
    }
    return true;
}

/* The fixed part of an object ends with its contents, a NUL of them, or a pointer to them. */
static bool fits_layout(struct python_heap *heap, uint64_t type, const char *name)
{
    const uint64_t *at = heap->layout->at;
    uint64_t size;
    if (!python_word(heap, type, PY_TYPE_BASIC_SIZE, &size))
        return true;
    if (strcmp(name, "str") == 0)
        return size == at[PY_STRING_DATA] + 8;
    if (strcmp(name, "bytes") == 0)
        return size == at[PY_BYTES_DATA] + 1;
    return strcmp(name, "code") != 0 ||
           ((!at[PY_CODE_BYTECODE] || size == at[PY_CODE_BYTECODE]) && members_fit(heap, type));
}

/* By name, because a stripped program may have no symbols for the types. */
bool python_has_type(struct python_heap *heap, uint64_t object, const char *wanted)
{
    uint64_t type, name;
    if (!python_word(heap, object, PY_OBJECT_TYPE, &type))
        return false;
    if (!map_get(&heap->type_names, type).pointer) {
        AUTO_BUFFER text = {0};
        if (!python_word(heap, type, PY_TYPE_NAME, &name) ||
            !process_read_string(heap->process, name, sizeof "_thread.RLock", &text))
            return false;
        if (!fits_layout(heap, type, buffer_text(&text))) {
            heap->contradicts_layout = true;
            text.size = 0;
        }
        map_put_pointer(&heap->type_names, type, arena_text(&heap->arena, buffer_span(&text)));
    }
    return strcmp(map_get(&heap->type_names, type).pointer, wanted) == 0;
}
