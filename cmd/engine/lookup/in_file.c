/* `'file.c'::name`: a name as the units of one source file see it. */
#include "cmd/engine/lookup/scopes.h"
#include "dwarf/info/names.h"

static bool unit_is_of_file(struct unit *unit, const char *file)
{
    struct die root;
    if (!unit || !die_read_root(unit_contents(unit), &root))
        return false;
    const char *name = die_string(&root, AT_NAME) ?: "";
    AUTO_FREE char *path =
        string_format("/%s/%s", *name == '/' ? "" : die_string(&root, AT_COMP_DIR) ?: "", name);
    const size_t length = strlen(path), wanted = strlen(file);
    return wanted < length && strcmp(path + length - wanted, file) == 0 &&
           (*file == '/' || path[length - wanted - 1] == '/');
}

/* After link-time optimisation a variable is defined in another unit than the file's own. */
static bool is_from_file(const struct name_match *match, const char *file)
{
    const struct unit_names *names = names_of_unit(match->index, match->entry.unit_offset);
    struct die die;
    for (size_t i = 0; names && i < names->names.count; i++) {
        const struct unit_name *name = &names->names.items[i];
        if (name->key == match->entry.key && unit_name_die(name, &die) &&
            die_follow(&die, AT_ORIGIN, &die) && unit_is_of_file(die.unit, file))
            return true;
    }
    return false;
}

static bool find_in_units_of_file(struct name_query query, const char *file, struct name_match *out)
{
    struct index *index = program_detailed_index(query.program, query.module);
    struct dwarf *dwarf = index ? index_dwarf(index) : NULL;
    bool has_file = false;
    query.has_unit = true;
    for (struct unit *unit = dwarf ? unit_from(&dwarf->main.info, 0) : NULL;
         unit && !match_is_defined(out) && !program_is_cancelled(query.program);
         unit = unit_from(unit->home, unit->end)) {
        query.unit_offset = unit->offset;
        const bool is_its_own = unit_is_of_file(unit, file);
        if (!is_its_own && !unit_is_of_file(unit, "<artificial>"))
            continue;
        const struct name_match match = global_find(&query, REACH_UNIT);
        has_file |= is_its_own;
        if (match.module && (is_its_own || is_from_file(&match, file)) &&
            (!out->module || match_is_defined(&match)))
            *out = match;
    }
    return has_file || out->module;
}

bool lookup_value_in_file(const struct name_scope *scope, const char *file, const char *name,
                          struct value *out)
{
    const struct name_scope outside = {.context = scope->context};
    struct name_query query = query_from(&outside, name, VALUE_KINDS);
    const struct name_query order = {query.program,
                                     .module = scope->frame ? scope->frame->info->module : NULL};
    struct name_match match = {0};
    bool has_file = false;
    for (size_t i = 0; !has_file && (query.module = global_next_module(&order, &i));)
        has_file = find_in_units_of_file(query, file, &match);
    array_deinit(&query.keys);
    if (match_is_defined(&match) || (match.module && !(match.entry.flags & NAME_IS_EXTERNAL))) {
        *out = match_value(scope->context, &match);
        return true;
    }
    return has_file && lookup_value(&outside, name, out);
}
