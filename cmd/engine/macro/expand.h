/* Macro replacement (C11 6.10.3), with GNU's named variable arguments and comma, and __VA_OPT__.
 * White space is kept as gdb keeps it, since `macro expand` shows it. */
#pragma once

#include "cmd/engine/macro.h"

enum { MAX_MACRO_DEPTH = 200, MAX_EXPANSION_SIZE = 1 << 20 };

/* Gives the text of a name's definition, or NULL if it has none. */
typedef bool macro_finder(void *context, struct span name, const char **definition,
                          struct error *error);

bool expand_macros(const char *text, macro_finder *find, void *context, struct buffer *out,
                   struct error *error);
