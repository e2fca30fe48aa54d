/* Everything of one kind that a program defines, by a pattern of names. Without a complete index,
 * this reads every unit. */
#pragma once

#include "cmd/engine/value/globals.h"
#include "core/base/pattern.h"

/* A name that DWARF defines; or if it has no file, one that only an ELF symbol does. */
struct definition {
    const char *file;
    const char *name; /* a C++ function's has its parameters */
    uint64_t line, address;
    enum name_kind kind;
    /* What the name leaves unsaid: NULL for a C++ class, and after parameters the result's type. */
    const struct type *type;
    uint16_t language;
    bool is_static;
};
typedef ARRAY(struct definition) definition_array;

/* `kinds` is as in a name_query. They are sorted by file and name, and then by address; the texts
 * lie in the context's arena, or in an index. */
void lookup_definitions(struct frame_context *context, uint32_t kinds, struct pattern *pattern,
                        definition_array *out);
