/* The names that the user's printers give to types. Both take NULL for no printers. */
#pragma once

#include "cmd/engine/printers.h"

/* False if no printer names it, qualifiers aside. */
bool append_user_type_name(const struct user_printers *printers, const struct type *type,
                           struct buffer *out);
/* Appends `name`, the type's, with the printers' names for its template arguments. */
void append_with_user_arguments(const struct user_printers *printers, const struct type *type,
                                const char *name, struct buffer *out);
