/* A function's name, where its linkage name does not give it. */
#pragma once

#include "index/records/builder.h"

/* The name that frames show; 0 if that is the demangled linkage name, or the plain one. */
pool_id shown_name(struct builder *builder, const struct die *function);
/* The function of a lambda whose shown name, as gcc's often is, is only `operator()`; or 0. */
pool_id enclosing_name(struct builder *builder, const struct die *function, pool_id shown);
/* Whether DWARF gives neither a C++ function's linkage name nor its scopes, as with -g1. */
bool has_bare_name(struct builder *builder, const struct die *function);
/* The symbol that completes a record's bare name, or NULL. Appends it, as a frame shows it, to
 * `shown`, which may be NULL. */
const char *symbol_for_bare_name(struct binary *binary, const struct record *record,
                                 struct buffer *shown);
