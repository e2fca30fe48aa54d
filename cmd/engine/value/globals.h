/* Names that are declared outside functions, across all modules.
 *
 * The search widens step by step, and takes the same steps with an index as without one, so that
 * the cache changes no answer. Modules are taken in the order of loading, the asker's own first. */
#pragma once

#include "cmd/engine/value/value.h"
#include "index/names/hints.h"

struct name_query {
    struct program *program;
    const char *name;
    u64_array keys; /* what the name may stand for, that of the innermost scope first */
    uint32_t kinds; /* bit N: it may be of name_kind N */
    bool takes_tags;
    bool is_rooted;        /* it was written with `::` before it */
    struct module *module; /* from where it is asked; may be NULL */
    bool has_unit;
    uint64_t unit_offset;
};

enum reach {
    REACH_UNIT,       /* the asker's own */
    REACH_SYMBOLS,    /* what has an ELF symbol, and classes whose methods have */
    REACH_EVERYWHERE, /* can take seconds, the first time */
};

/* A name's meaning in DWARF; or if `index` is NULL, an ELF symbol. Nothing if `module` is NULL. */
struct name_match {
    struct module *module;
    struct index *index;
    struct name_entry entry;
    struct symbol symbol;
};

/* globals.c. One step of the search; it may find only a declaration. */
struct name_match global_find(const struct name_query *query, enum reach reach);
/* The first ELF symbol of that name in a module that has no DWARF for it. */
struct name_match global_find_symbol(const struct name_query *query);
/* A binary's symbols that may be the query's; read once for all its keys. */
const keyed_symbol_array *symbols_for(const struct name_query *query, struct binary *binary);
/* The next module in the order of search; NULL past the last. `place` starts at 0. */
struct module *global_next_module(const struct name_query *query, size_t *place);

static inline bool match_is_defined(const struct name_match *match)
{
    return match->index && (match->entry.flags & NAME_IS_DEFINED);
}

/* meaning.c */
const struct type *match_type(struct program *program, const struct name_match *match);
struct value match_value(struct frame_context *context, const struct name_match *match);
/* The variable at an ELF symbol. */
struct value match_symbol_as(struct frame_context *context, const struct name_match *match,
                             const struct type *type);
/* A function's variable that has been located. If it is a static one of a C++ inline function, each
 * module has a copy, and all use one of them. */
struct value local_as_linked(struct frame_context *context, uint16_t language, struct value value);
/* False if no module defines it. */
bool global_static_member(struct frame_context *context, struct module *module, const char *owner,
                          const struct member *member, struct value *out);
