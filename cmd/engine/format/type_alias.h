/* Inside a class, `ptype` writes a template parameter or a typedef for the type that it means. */
#pragma once

#include "cmd/engine/value/type.h"

/* Of several names for one type, the first counts. */
struct aliases {
    ARRAY(const struct member *) members;
    size_t visible; /* how many of them are in use */
};

void aliases_add_parameters(struct aliases *aliases, const struct type *type);
/* Those of the bases too. */
void aliases_add_typedefs(struct aliases *aliases, const struct type *type);
/* Qualifiers do not count. NULL if it has none. */
const char *alias_of(const struct aliases *aliases, const struct type *type);
/* Appends a type's name, with aliases for its template arguments. */
void append_aliased_name(const struct aliases *aliases, const char *name, struct buffer *out);
