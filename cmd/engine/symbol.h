/* A symbol is a name that debug information declares: a variable, a function, a constant, a type or
 * a label. Its id says how to find it again, and is good for as long as that of its block. */
#pragma once

#include "cmd/engine/block.h"
#include "cmd/engine/value.h"

enum symbol_route {
    SYMBOL_OF_BLOCK, /* the function that the block is */
    SYMBOL_IN_BLOCK, /* by its number there */
    SYMBOL_IN_UNIT,  /* by its key, kind and flags there */
    SYMBOL_BY_NAME,  /* what a class or a function declares, as the block sees it */
};

struct symbol_id {
    struct block_id block;
    enum symbol_route route;
    uint64_t key; /* or the number */
    uint8_t kind, flags;
    bool is_tag;
    const char *name; /* only by name: the query's, which the caller must keep */
};
typedef ARRAY(struct symbol_id) symbol_id_array;

enum symbol_search {
    SEARCH_VISIBLE,      /* as the source would, from a block if there is one */
    SEARCH_BLOCK,        /* that block alone */
    SEARCH_GLOBALS,      /* the first in a global block */
    SEARCH_STATICS,      /* the first in a static block */
    SEARCH_EVERY_STATIC, /* which reads all debug information */
};

struct symbol_query {
    const char *name;
    enum symbol_search search;
    bool is_tag;                  /* it would follow `struct`, `union` or `enum` */
    const struct block_id *block; /* or NULL */
    struct module_id module;      /* for the last three searches: the only one; or none */
};

/* Replaces `out`. A field of `this` is no symbol, but hides others; `is_field` may be NULL. */
bool symbols_find(struct program *program, const struct symbol_query *query, symbol_id_array *out,
                  bool *is_field, struct error *error);
/* Its answers hold for as long as this stays the same. No two programs have one in common. */
uint64_t symbols_epoch(const struct program *program);
/* Replaces `out` with a block's symbols; a local one's are in gdb's order, and have no types. */
bool block_list_symbols(struct program *program, const struct block_id *block, symbol_id_array *out,
                        struct error *error);

enum symbol_class {
    CLASS_TYPE,
    CLASS_FUNCTION,
    CLASS_LABEL,
    CLASS_CONSTANT,
    CLASS_STATIC,   /* at one address */
    CLASS_COMPUTED, /* in a frame, or one for each thread */
    CLASS_OPTIMIZED_OUT,
};

struct symbol_meaning {
    enum symbol_class class;
    bool is_parameter, needs_frame;
    const struct type *type; /* lasts until the program is closed */
};

bool symbol_describe(struct program *program, const struct symbol_id *symbol,
                     struct symbol_meaning *out, struct error *error);

/* Neither is safe to print yet. */
struct symbol_names {
    const char *name; /* qualified; a C++ function's has its parameters */
    const char *linkage_name;
};

bool symbol_find_names(struct program *program, const struct symbol_id *symbol, struct arena *arena,
                       struct symbol_names *out, struct error *error);
/* Where it is declared: only the file, which may be NULL, its full path and the line. */
bool symbol_find_source(struct program *program, const struct symbol_id *symbol,
                        struct arena *arena, struct source_location *out, struct error *error);
/* One that needs a frame is refused unless the scope's is running its block. */
struct held_value *symbol_read(const struct expression_scope *scope, const struct symbol_id *symbol,
                               struct error *error);
