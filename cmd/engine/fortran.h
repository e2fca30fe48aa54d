/* Fortran's common blocks and modules. */
#pragma once

#include "cmd/engine/value.h"
#include "core/base/pattern.h"

/* One variable of a block. */
struct common_name {
    const char *block, *variable;
};
typedef ARRAY(struct common_name) common_name_array;
/* Adds those of the scope's procedure, block by block. */
void names_in_common_blocks(const struct expression_scope *scope, struct arena *arena,
                            common_name_array *out);

struct module_query {
    enum { OF_MODULES, OF_MODULE_VARIABLES, OF_MODULE_FUNCTIONS } subject;
    struct pattern *modules, *names, *types; /* the last two only for what modules have */
};

/* A module, or something that it defines. Its strings are not yet safe to print. */
struct module_entry {
    const char *module, *file;
    uint64_t line;
    const char *text; /* a module's name, or a declaration */
    const char *name;
    const struct definition *definition; /* as in a struct declaration */
};

/* Gives `take` what matches, sorted by the modules' files, and then by names. */
bool modules_list(const struct expression_scope *scope, const struct module_query *query,
                  void (*take)(void *context, const struct module_entry *entry), void *context,
                  struct error *error);
