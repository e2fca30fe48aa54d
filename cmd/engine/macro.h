/* The preprocessor's macros: those that `-g3` recorded, and the user's own.
 *
 * They are seen from the line of the scope's frame; or without a frame, from its `listed` line. */
#pragma once

#include "cmd/engine/value.h"

/* A line of a file, and the #include that led there. */
struct macro_site {
    const char *path;
    int64_t line; /* 0 for the command line; -1 for what no file defines */
    const struct macro_site *includer;
};

/* Its texts are not yet safe to print. */
struct macro {
    struct span name;
    bool has_parameters;
    struct span parameters; /* with commas between, and no spaces */
    const char *body;
    const struct macro_site *site;
};
typedef ARRAY(struct macro) macro_array;

/* Takes apart "NAME BODY" or "NAME(A,B) BODY", as DWARF and `user_macros` have a definition. */
struct macro macro_of_text(const char *text);

struct macro_query {
    const char *name; /* NULL for all */
    bool is_anywhere; /* in the unit, and not only those in force at the line */
};

/* Appends the macros, sorted by name, and gives the line that they were seen from. */
bool macros_find(const struct expression_scope *scope, struct macro_query query,
                 struct arena *arena, macro_array *out, const struct macro_site **seen_from,
                 struct error *error);
/* Appends the text with its macros expanded. It is not yet safe to print. */
bool macros_expand(const struct expression_scope *scope, const char *text, struct buffer *out,
                   struct error *error);
/* Whether the compilation unit with the code at an address has any. */
bool macros_are_recorded(struct program *program, uint64_t address);
