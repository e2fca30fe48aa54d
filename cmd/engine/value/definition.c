/* Where a class that one unit only declares is defined. */
#include "cmd/engine/value/globals.h"
#include "index/names/hints.h"

/* Compilers describe a class with a virtual table only in the unit that has the table. So if that
 * is in a module without DWARF, as libstdc++ often is, no search would find the class. */
static bool is_beyond_dwarf(const struct name_query *query)
{
    struct module *module;
    u64_array methods = {0};
    bool found = false;
    for (size_t i = 0; !found && (module = global_next_module(query, &i));) {
        struct binary *binary = module_binary(&query->program->process, module);
        found =
            binary && !binary_dwarf_file(binary) &&
            symbols_of_class(binary, query->keys.items[0], name_last_part(query->name), &methods);
    }
    array_deinit(&methods);
    return found;
}

static bool has_all_tables(const struct name_query *query)
{
    struct module *module;
    for (size_t i = 0; (module = global_next_module(query, &i));) {
        struct binary *binary = module_binary(&query->program->process, module);
        if (binary && binary_dwarf_file(binary) &&
            !names_have_table(program_detailed_index(query->program, module)))
            return false;
    }
    return true;
}

const struct type *type_find_definition(struct program *program, const struct type *declared)
{
    /* Every std::function of libstdc++ mentions this class, which by design has no definition. */
    if (strcmp(declared->name, "std::_Undefined_class") == 0)
        return NULL;
    uint64_t key = name_key(declared->name);
    const struct name_query query = {program,
                                     declared->name,
                                     {&key, 1, 1},
                                     declared->kind == TYPE_ENUMERATION ? 1 << NAME_ENUM
                                     : declared->kind == TYPE_UNION     ? 1 << NAME_UNION
                                                                        : 1 << NAME_STRUCT,
                                     .takes_tags = true,
                                     .module = type_module(program, declared)};
    struct name_match match = global_find(&query, REACH_SYMBOLS);
    if (!match.module && (has_all_tables(&query) || !is_beyond_dwarf(&query)))
        match = global_find(&query, REACH_EVERYWHERE);
    const struct type *type = match_is_defined(&match) ? match_type(program, &match) : NULL;
    return type && type->kind == declared->kind && !(type->flags & TYPE_IS_INCOMPLETE) ? type
                                                                                       : NULL;
}

const struct type *type_find_class(struct program *program, const struct type_source *source,
                                   const char *name)
{
    const struct type *named =
        type_resolve(type_make(program, (struct type){TYPE_STRUCTURE, TYPE_IS_INCOMPLETE,
                                                      .name = name, .source = source}));
    return named->flags & TYPE_IS_INCOMPLETE ? NULL : named;
}
