/* What finding symbols and describing them share. */
#pragma once

#include "cmd/engine/lookup/scopes.h"
#include "cmd/engine/query/blocks.h"
#include "cmd/engine/symbol.h"

typedef ARRAY(struct variable) variable_array;

/* Appends a local block's, each at the place that is its number. */
void block_list_variables(const struct block *block, variable_array *out);
/* What a name that is no variable means in a block, which may be NULL. False if nothing, or if it
 * is a field of `this`, which `is_field` then says. */
bool look_up_from_block(struct frame_context *outside, const struct block *block, const char *name,
                        bool is_tag, bool *is_field, struct meaning *out);
/* sites.c. It has no file if the entry does not say. */
struct source_location die_declared_at(const struct module *module, const struct die *die,
                                       struct arena *arena);
