/* The `using` statements of a source file. gcc's DWARF does not say where they stand in a function,
 * and lacks the using-declarations of a template. */
#pragma once

#include "cmd/engine/lookup/lookup.h"

struct written_using {
    const char *name; /* with its qualifiers */
    uint32_t line;
    bool is_directive;
};
typedef ARRAY(struct written_using) written_using_array;

/* Adds those that fit on a line. Their names are in the arena. */
void list_written_usings(struct span text, struct arena *arena, written_using_array *out);
/* Those of the frame's file. None if that is missing, or newer than the
 * program. They last as long as the program. */
const written_using_array *usings_in_source(const struct name_scope *scope);

bool using_ends_in(const struct written_using *using, const char *last_part);
