/* The macros that a line of source sees. These are read from DWARF, even for an indexed program. */
#pragma once

#include "cmd/engine/lookup/lookup.h"
#include "cmd/engine/value.h"
#include "dwarf/macro/macro_table.h"

struct macro_scope {
    const string_array *user_macros; /* may be NULL */
    const struct macro_table *table; /* NULL if the unit has no macros */
    struct source_line line;
    macro_position_array positions;
    struct arena *arena;
    bool keeps_errno; /* its macro calls a function, but the variable can be read */
};

/* Of the unit with the code at an address; or NULL. */
const struct macro_table *program_macros(struct program *program, uint64_t address);

struct macro_scope macro_scope_of(const struct name_scope *names,
                                  const struct expression_options *options);
void macro_scope_deinit(struct macro_scope *scope);
#define AUTO_MACRO_SCOPE CLEANUP(macro_scope_deinit) struct macro_scope

/* Each of these three gives NULL if it has no such definition. */
const char *user_macro(const struct macro_scope *scope, struct span name);
/* __FILE__ and __LINE__. */
const char *builtin_macro(const struct macro_scope *scope, struct span name);
bool recorded_macro(const struct macro_scope *scope, struct span name,
                    const struct macro_directive **out, struct error *error);

bool macro_scope_expand(struct macro_scope *scope, const char *text, struct buffer *out,
                        struct error *error);
/* The text of an expression, ready to be parsed; or NULL with an error. Both lie in the context's
 * arena. */
const char *preprocess(const struct name_scope *names, const struct expression_options *options,
                       const char *text, const struct error **failure);
