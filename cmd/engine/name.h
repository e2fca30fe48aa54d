/* What names mean in a program. One that the scope's frame does not have may start a search of all
 * debug information. */
#pragma once

#include "cmd/engine/value.h"
#include "core/base/pattern.h"

enum storage {
    STORAGE_UNKNOWN,
    STORAGE_OPTIMIZED_OUT,
    STORAGE_MEMBER_OF_THIS,
    STORAGE_REGISTER,
    STORAGE_COMPUTED, /* a local that is in neither memory nor one register */
    STORAGE_CONSTANT,
    /* These have an address. */
    STORAGE_FRAME,
    STORAGE_THREAD,
    STORAGE_STATIC,
    STORAGE_FUNCTION,
    STORAGE_SYMBOL, /* which no debug information describes */
};

struct name_storage {
    enum storage storage;
    uint64_t address;
};

/* Both fail with ERROR_NOT_FOUND if there is no such name. */
bool name_find_storage(const struct expression_scope *scope, const char *name,
                       struct name_storage *out, struct error *error);
/* Where a function starts. */
bool name_find_function(const struct expression_scope *scope, const char *name, uint64_t *address,
                        struct error *error);

/* Appends the names that can finish `word`, which is the end of the expression `text`: members
 * after a dot or an arrow, and otherwise variables, functions and types. */
void name_complete(const struct expression_scope *scope, const char *text, const char *word,
                   struct arena *arena, string_array *out);

enum definition_kind { DEFINED_FUNCTIONS, DEFINED_VARIABLES, DEFINED_TYPES };

/* Something that DWARF defines; or if it has no file, that only an ELF symbol does. Its strings are
 * not yet safe to print. */
struct declaration {
    const char *file;
    uint64_t line, address;
    const char *text; /* as C would declare it; a symbol's is its name */
    bool is_base_type;
    const char *name;
    const struct definition *definition; /* the engine's own */
};

/* Of a function or a variable that DWARF defines, while `take` has it. */
void declaration_append_type(const struct declaration *declaration, struct buffer *out);

/* Gives `take` everything of a kind whose name matches, sorted by file and name, with the symbols
 * last. It is given nothing that may be taken back. `type_pattern` may be NULL; no symbol matches
 * one. */
bool name_list_definitions(const struct expression_scope *scope, enum definition_kind kind,
                           struct pattern *pattern, struct pattern *type_pattern,
                           void (*take)(void *context, const struct declaration *declaration),
                           void *context, struct error *error);
