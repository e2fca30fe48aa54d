/* The parts of a look-up. */
#pragma once

#include "cmd/engine/lookup/lookup.h"
#include "cmd/engine/value/globals.h"

/* What a name was found to be. A namespace is neither a value nor a type. */
struct meaning {
    bool is_value;
    struct value value;
    const struct type *type;
};

/* scopes.c. A query from the frame's module and unit, with a key for each scope that the frame's
 * function sees. Free its keys. */
struct name_query query_from(const struct name_scope *scope, const char *name, uint32_t kinds);

/* in_function.c. The class of `this`, or NULL; and the object, which may have an error. */
const struct type *find_this(const struct name_scope *scope, struct value *object);
/* A type or an enumerator that the frame's function declares. */
bool find_local_declaration(const struct name_scope *scope, const struct name_query *query,
                            struct meaning *out);
/* A variable of the function at an address: in its innermost call, or else a static one. */
bool find_in_function(const struct name_scope *scope, uint64_t address, const char *name,
                      struct value *out);

/* in_class.c. A member of a class or of its bases, or an enumeration's enumerator. */
bool find_in_type(const struct name_scope *scope, const struct type *type,
                  const struct name_query *query, struct meaning *out);

/* overload.c. Nothing unless the name ends in a list of parameters. */
struct name_match find_overload(const struct name_query *query);
