/* What CPython's objects hold: their classes, the entries of dictionaries, and attributes.
 *
 * Most fields lie at the same distance from the end of the object's header in every version and
 * build, and are named by that distance. */
#pragma once

#include "cmd/engine/runtime/python/heap.h"
#include "cmd/engine/script_values.h"

/* So many slots of tables are read for one question, at most. */
enum { PYTHON_MOST_SLOTS = 1 << 22 };

struct python_class {
    uint64_t address, flags;
    const char *name;
    const char *builtin; /* the nearest static class among it and its bases */
    bool inherits_repr;  /* from that class */
};

/* Py_TPFLAGS_*, of Include/object.h. */
enum {
    PY_HAS_INLINE_VALUES = 1 << 2,
    PY_HAS_MANAGED_DICT = 1 << 4,
    PY_IS_HEAP_TYPE = 1 << 9,
    PY_IS_DICT = 1 << 29,
    PY_IS_EXCEPTION = 1 << 30,
};
#define PY_IS_TYPE (UINT64_C(1) << 31)

struct python_entry {
    uint64_t key, value;
    const char *name; /* instead of a key, for a slot or a frame's variable */
    bool is_argument;
};

typedef ARRAY(struct python_entry) python_entries;

/* The address of the field that is `offset` bytes past an object's header. */
static inline uint64_t python_body(const struct python_heap *heap, uint64_t object, uint64_t offset)
{
    return object + heap->layout->at[PY_OBJECT_TYPE] + 8 + offset;
}

bool python_body_word(struct python_heap *heap, uint64_t object, uint64_t offset, uint64_t *out);
/* A C string, safe to print; NULL if it cannot be read. */
const char *python_c_name(struct python_heap *heap, uint64_t address);
/* NULL if that is no type, or cannot be read. */
const struct python_class *python_class_at(struct python_heap *heap, uint64_t type);
const struct python_class *python_class_of(struct python_heap *heap, uint64_t object);
/* By its count of references, which most allocators overwrite with a link. */
bool python_is_freed(struct python_heap *heap, uint64_t object);

/* These add entries in their order until `out` has `most`. False if some cannot be read. */
bool python_dict_entries(struct python_heap *heap, uint64_t dict, size_t most, python_entries *out);
bool python_attributes(struct python_heap *heap, uint64_t object, size_t most, python_entries *out);
/* The value of a string key; 0 if there is none. */
uint64_t python_dict_find(struct python_heap *heap, uint64_t dict, const char *name);

/* literals.c. These append as `repr` does; false if it cannot be read. `most` counts characters. */
bool python_append_int(struct python_heap *heap, uint64_t object, struct buffer *out);
bool python_append_float(struct python_heap *heap, uint64_t object, struct buffer *out);
bool python_append_complex(struct python_heap *heap, uint64_t object, struct buffer *out);
bool python_append_quoted(struct python_heap *heap, struct python_text text, bool is_bytes,
                          uint64_t most, struct buffer *out);

/* repr.c */
void python_append_repr(struct python_heap *heap, uint64_t object,
                        const struct format_options *options, struct buffer *out);

/* variables.c */
struct script_variables python_variables(struct python_heap *heap, uint64_t frame,
                                         const struct script_request *request, struct arena *arena);
