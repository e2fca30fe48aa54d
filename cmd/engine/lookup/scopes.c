/* Which scopes a name is looked for in: the function's own, those around it, and those that they
 * use. */
#include "cmd/engine/lookup/scopes.h"

static void add_once(u64_array *keys, uint64_t key)
{
    array_each (known, keys)
        if (*known == key)
            return;
    array_push(keys, key);
}

/* Also adds what the scope uses, and what that uses in turn. */
static void add_scope(u64_array *scopes, uint64_t scope, const directive_array *directives)
{
    size_t next = scopes->count;
    for (add_once(scopes, scope); next < scopes->count; next++)
        array_each (directive, directives)
            if (directive->scope == scopes->items[next])
                add_once(scopes, directive->used);
}

/* Outermost first. But inside a class its own name means the class, not its constructor, so a scope
 * that is named like the start of `cxx_name` is put outside all the others. */
static void list_enclosing(const char *function, const char *cxx_name, u64_array *out)
{
    const struct span first = name_identifier(span_of_string(cxx_name));
    uint64_t scope = GLOBAL_SCOPE;
    array_push(out, scope);
    for (struct span part = name_next_part(&function); *function;
         part = name_next_part(&function)) {
        scope = name_key_in(scope, name_part_hash(part));
        array_push(out, scope);
        if (first.size && span_equal(name_identifier(part), first)) {
            memmove(out->items + 1, out->items, (out->count - 1) * sizeof *out->items);
            out->items[0] = scope;
        }
    }
}

static bool take_prefix(const char **name, const char *prefix)
{
    const bool has_it = starts_with(*name, prefix);
    *name += has_it ? strlen(prefix) : 0;
    return has_it;
}

/* Takes a Rust path's first words, and leaves only the module that they name. */
static void follow_rust_prefix(const char **name, u64_array *enclosing)
{
    const char *whole = *name;
    if (take_prefix(name, "crate::"))
        enclosing->count = MIN(enclosing->count, 2);
    take_prefix(name, "self::");
    while (enclosing->count > 1 && take_prefix(name, "super::"))
        enclosing->count--;
    if (*name != whole) {
        enclosing->items[0] = *array_last(enclosing);
        enclosing->count = 1;
    }
}

/* Whether it lies in one of the scopes from `first` on. */
static bool lies_in_any(uint64_t namespace, const u64_array *scopes, size_t first,
                        const directive_array *directives)
{
    array_each (directive, directives)
        for (size_t i = first; directive->used == namespace && i < scopes->count; i++)
            if (directive->scope == key_of_inside(scopes->items[i]))
                return true;
    return false;
}

/* Innermost first. What a directive brings in counts as declared in the nearest namespace that is
 * around both the directive and the namespace that it names (C++, [namespace.udir]). */
static void list_visible(const u64_array *enclosing, const directive_array *directives,
                         u64_array *out)
{
    u64_array used = {0};
    for (size_t i = enclosing->count; i--;) {
        const uint64_t scope = enclosing->items[i];
        add_scope(&used, scope, directives);
        const size_t first = out->count;
        add_once(out, scope);
        array_each (namespace, &used)
            if (!i || scope == GLOBAL_SCOPE || lies_in_any(*namespace, out, first, directives))
                add_once(out, *namespace);
    }
    array_deinit(&used);
}

static void list_keys(struct name_query *query, const u64_array *enclosing,
                      const directive_array *directives)
{
    u64_array scopes = {0};
    list_visible(enclosing, directives, &query->keys);
    for (const char *rest = query->name; *rest;) {
        const uint64_t hash = name_part_hash(name_next_part(&rest));
        const u64_array outer = query->keys;
        query->keys = scopes;
        query->keys.count = 0;
        scopes = outer;
        array_each (scope, &scopes)
            add_scope(&query->keys, name_key_in(*scope, hash), directives);
    }
    array_deinit(&scopes);
}

struct name_query query_from(const struct name_scope *scope, const char *name, uint32_t kinds)
{
    struct name_query query = {scope->context->program, name + strspn(name, " "), .kinds = kinds};
    const struct frame *frame = scope->frame;
    const bool is_global = take_prefix(&query.name, "::");
    query.is_rooted = is_global;
    u64_array enclosing = {0};
    directive_array directives = {0};
    const bool may_meet_constructor =
        frame && language_is_cxx(frame->info->record.language) && (kinds & 1 << NAME_FUNCTION) &&
        name_last_part(query.name).data == (const uint8_t *)query.name;
    list_enclosing(frame && !is_global ? frame->location->function ?: "" : "",
                   may_meet_constructor ? query.name : "", &enclosing);
    const bool is_described = frame && frame->location->has_debug_information;
    const struct pc_info *info = frame ? frame->info : NULL;
    if (!is_described && scope->listed_code)
        info = pc_info_at(query.program, scope->listed_code, false);
    query.module = info ? info->module : NULL;
    if (is_described ||
        (scope->listed_code && info && info->levels[0].location.has_debug_information)) {
        const struct pc_info *detailed = pc_info_in_detail(query.program, info);
        query.has_unit = detailed->record.flags & RECORD_NAMES_UNIT;
        query.unit_offset = detailed->record.unit_offset;
        if (detailed->record.language == DW_LANG_Rust)
            follow_rust_prefix(&query.name, &enclosing);
        if (query.has_unit)
            names_directives(detailed->index, query.unit_offset, &directives);
    }
    const size_t global_count = directives.count;
    if (!is_global)
        list_local_directives(scope, &query, &directives);
    if (directives.count > global_count)
        array_push(&enclosing, LOCAL_SCOPE);
    list_keys(&query, &enclosing, &directives);
    array_deinit(&enclosing);
    array_deinit(&directives);
    return query;
}
