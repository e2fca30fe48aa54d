/* The order of a look-up: what is near and cheap goes first, and a search of everything last. */
#include "cmd/engine/lookup/scopes.h"
#include "dwarf/info/names.h"
#include "dwarf/info/unit_ranges.h"

enum { MAX_QUALIFIERS = 64 };

static bool resolve(const struct name_scope *scope, const struct name_query *query,
                    enum reach reach, struct meaning *out);

bool take_match(const struct name_scope *scope, const struct name_match *match, struct meaning *out)
{
    *out = (struct meaning){.match = *match};
    if (!match->module)
        return false;
    out->is_value = !match->index || (VALUE_KINDS >> match->entry.kind & 1);
    if (out->is_value)
        out->value = match_value(scope->context, match);
    else
        out->type = match_type(scope->context->program, match);
    if (out->type && match->entry.kind == NAME_NAMESPACE && !(out->type->flags & TYPE_IS_NAMESPACE))
        out->type = NULL;
    return true;
}

/* `Base::field` is a member of `this`, if that is a Base. */
static void bind_to_this(const struct name_scope *scope, struct value object,
                         const struct type *owner, const char *name, int depth, struct value *out)
{
    const struct type *class = object.error || depth > MAX_QUALIFIERS ? NULL : object.type;
    if (!class || !type_resolve(class)->name || !type_resolve(owner)->name)
        return;
    if (strcmp(type_resolve(class)->name, type_resolve(owner)->name) == 0) {
        value_find_member(scope->context, object, name, out);
        return;
    }
    array_each (member, type_members(class))
        if (member_is_base(member) && out->error && object.type != member->type)
            bind_to_this(scope, value_member(scope->context, object, member), owner, name,
                         depth + 1, out);
}

/* The qualifier may be an alias that the asker's unit does not have. */
static bool find_in_namespace(const struct name_scope *scope, const struct name_query *query,
                              const struct type *namespace, enum reach reach, struct meaning *out)
{
    uint64_t key =
        name_key_in(name_key(namespace->name ?: ""), name_part_hash(name_last_part(query->name)));
    array_each (tried, &query->keys)
        if (*tried == key)
            return false;
    struct name_query inner = *query;
    inner.keys = (u64_array){&key, 1, 1};
    const struct name_match match = global_find(&inner, reach);
    return match_is_defined(&match) && take_match(scope, &match, out);
}

/* The last part, in the class or the function that the rest names. `is_final` says that nothing
 * else can have it. */
static bool find_in_qualifier(const struct name_scope *scope, const struct name_query *query,
                              enum reach reach, bool *is_final, struct meaning *out)
{
    const char *last = (const char *)name_last_part(query->name).data;
    const char *end = memrchr(query->name, ':', (size_t)(last - query->name));
    if (!end)
        return false;
    AUTO_FREE char *qualifier = string_format("%s%.*s", query->is_rooted ? "::" : "",
                                              (int)(end - 1 - query->name), query->name);
    struct name_query outer =
        query_from(scope, qualifier, ALL_KINDS & ~(1U << NAME_VARIABLE | 1U << NAME_ENUMERATOR));
    struct meaning owner;
    struct value object;
    const bool has_owner = resolve(scope, &outer, reach, &owner);
    array_deinit(&outer.keys);
    *is_final = has_owner && owner.type && !(owner.type->flags & TYPE_IS_NAMESPACE);
    *out = (struct meaning){.is_value = true};
    if (has_owner && owner.is_value)
        return owner.value.in_memory &&
               (lookup_in_function(scope, owner.value.address, last, &out->value) ||
                find_declared_in_function(scope, query, owner.value.address, out));
    if (has_owner && owner.type && !*is_final)
        return find_in_namespace(scope, query, owner.type, reach, out);
    if (!*is_final || !find_in_type(scope, owner.type, query, out))
        return false;
    if (out->is_value && out->value.error && find_this(scope, &object))
        bind_to_this(scope, object, owner.type, last, 0, &out->value);
    return true;
}

/* What the frame's function or class declares. */
static bool find_nearby_declaration(const struct name_scope *scope, const struct name_query *query,
                                    enum block_choice choice, struct meaning *out)
{
    if (find_local_declaration(scope, query, choice, out))
        return true;
    const struct type *class = find_frame_class(scope, query);
    return class && find_from_class(scope, class, query, true, out);
}

/* The same where a global of the name was found. DWARF is read only if it could hide that. */
static void prefer_nearby(const struct name_scope *scope, const struct name_query *query,
                          struct meaning *meaning)
{
    const struct type *class = find_frame_class(scope, query);
    struct meaning nearby;
    const bool is_cxx_type = meaning->type && language_is_cxx(scope->frame->info->record.language);
    if (((is_cxx_type || frame_hides_names(scope)) &&
         find_local_declaration(scope, query, OPEN_BLOCKS, &nearby)) ||
        (class && find_from_class(scope, class, query, meaning->type, &nearby) &&
         !block_hides_variable(scope, query->name)))
        *meaning = nearby;
}

static bool is_unqualified(const char *name)
{
    return name_last_part(name).data == (const uint8_t *)name;
}

/* A variable that is only declared has the type of that declaration, and its symbol's address. */
static bool take_undefined(const struct name_scope *scope, const struct name_query *query,
                           const struct name_match *declared, bool needs_symbol,
                           struct meaning *out)
{
    const struct name_match symbol =
        query->kinds & 1 << NAME_FUNCTION ? global_find_symbol(query) : (struct name_match){0};
    const bool is_variable = declared->module && declared->entry.kind == NAME_VARIABLE;
    if (symbol.module && is_variable && (declared->entry.flags & NAME_IS_EXTERNAL)) {
        const struct type *type = match_type(query->program, declared);
        *out = (struct meaning){
            true,
            .value = value_settle(scope->context, match_symbol_as(scope->context, &symbol, type))};
        return true;
    }
    /* Some unit may declare a variable, but gdb takes no function's type from a declaration. */
    const bool is_settled = symbol.module && symbol.symbol.type != STT_OBJECT;
    return (is_settled || !needs_symbol) &&
           take_match(scope, symbol.module && !is_variable ? &symbol : declared, out);
}

/* A variable of an inner scope hides the unit's own, though the unit may not even declare it. */
static struct name_match find_from_unit(const struct name_query *query)
{
    const struct name_match own = global_find(query, REACH_UNIT);
    struct name_query inner = *query;
    inner.kinds = 1 << NAME_VARIABLE;
    inner.keys.count = 0;
    while (own.module && own.entry.kind == NAME_VARIABLE && inner.keys.count < query->keys.count &&
           query->keys.items[inner.keys.count] != own.entry.key)
        inner.keys.count++;
    const struct name_match hiding = inner.keys.count ? global_find(&inner, REACH_SYMBOLS) : own;
    return hiding.entry.flags & NAME_IS_EXTERNAL ? hiding : own;
}

static bool resolve_widely(const struct name_scope *scope, const struct name_query *query,
                           enum reach reach, struct meaning *out)
{
    const struct name_match overload = find_overload(query);
    if (overload.module)
        return take_match(scope, &overload, out);
    const struct name_match own = find_from_unit(query);
    const bool is_plain = is_unqualified(query->name);
    const bool is_lost_static = own.module && own.entry.kind == NAME_VARIABLE && !own.entry.flags;
    const bool is_declared_type = own.module && (TYPE_KINDS >> own.entry.kind & 1);
    if (match_is_defined(&own) || is_lost_static || is_declared_type)
        return take_match(scope, &own, out);
    struct name_match match = global_find(query, REACH_SYMBOLS);
    bool is_final = false;
    if (match.module)
        return take_match(scope, &match, out);
    if (is_plain ? !own.module && !query->is_rooted &&
                       find_nearby_declaration(scope, query, ALL_BLOCKS, out)
                 : find_in_qualifier(scope, query, REACH_SYMBOLS, &is_final, out))
        return true;
    if (take_undefined(scope, query, &own, true, out))
        return true;
    if (reach < REACH_EVERYWHERE)
        return false;
    match = global_find(query, REACH_EVERYWHERE);
    if (match_is_defined(&match))
        return take_match(scope, &match, out);
    return (!is_final && find_in_qualifier(scope, query, REACH_EVERYWHERE, &is_final, out)) ||
           (!program_is_cancelled(query->program) &&
            take_undefined(scope, query, &match, false, out));
}

/* Code can be a unit's though none of its functions has it. No record tells of that, so DWARF is
 * read only once the frame's module is known to have the name. */
static void prefer_unit_of_code(const struct name_scope *scope, struct name_query query,
                                struct meaning *meaning)
{
    const struct pc_info *info = scope->frame->info;
    struct dwarf *dwarf =
        meaning->is_value && meaning->match.index && meaning->match.module == info->module
            ? index_dwarf(meaning->match.index)
            : NULL;
    const struct unit *unit =
        dwarf ? dwarf_unit_at(dwarf, info->address, SEARCH_UNTIL_CANCELLED) : NULL;
    if (!unit)
        return;
    query.module = info->module;
    query.has_unit = true;
    query.unit_offset = unit->offset;
    const struct name_match own = global_find(&query, REACH_UNIT);
    if (match_is_defined(&own))
        take_match(scope, &own, meaning);
}

static bool resolve(const struct name_scope *scope, const struct name_query *query,
                    enum reach reach, struct meaning *out)
{
    if (!resolve_widely(scope, query, reach, out))
        return false;
    if (scope->frame && !scope->frame->location->has_debug_information)
        prefer_unit_of_code(scope, *query, out);
    if (scope->frame && out->match.module && !query->is_rooted && is_unqualified(query->name))
        prefer_nearby(scope, query, out);
    return true;
}

static bool is_too_deep(const char *name)
{
    for (size_t count = 0; *name; name_next_part(&name))
        if (++count > MAX_QUALIFIERS)
            return true;
    return false;
}

static bool look_up_within(const struct name_scope *scope, const char *name, uint32_t kinds,
                           enum reach reach, struct meaning *out)
{
    /* In C++ it is a keyword, so a frame that lacks it starts no search. */
    if (scope->frame && language_is_cxx(scope->frame->info->record.language) &&
        strcmp(name, "this") == 0)
        return false;
    struct name_query query = query_from(scope, name, kinds);
    query.takes_tags = !(kinds & VALUE_KINDS);
    const bool found = *query.name && !is_too_deep(name) && resolve(scope, &query, reach, out);
    array_deinit(&query.keys);
    /* Scopes that have the name were passed over for fear of a constructor. A namespace has none.
     */
    if (found && out->type && (out->type->flags & TYPE_IS_NAMESPACE) &&
        (kinds & 1 << NAME_FUNCTION))
        return look_up_within(scope, name, kinds & ~(1U << NAME_FUNCTION), reach, out);
    return found;
}

bool look_up(const struct name_scope *scope, const char *name, uint32_t kinds, struct meaning *out)
{
    return look_up_within(scope, name, kinds, REACH_EVERYWHERE, out);
}

const struct type *look_up_untagged_type(const struct name_scope *scope, const char *name)
{
    struct name_query query = query_from(scope, name, ALL_KINDS & ~VALUE_KINDS);
    struct meaning meaning;
    query.takes_tags = false;
    const bool found =
        *query.name && !is_too_deep(name) && resolve(scope, &query, REACH_EVERYWHERE, &meaning);
    array_deinit(&query.keys);
    return found ? meaning.type : NULL;
}

static bool find_in_frame(const struct name_scope *scope, const char *name, struct value *out)
{
    if (block_hides_variable(scope, name))
        return false;
    return lookup_local(scope, name, out) || find_in_enclosing_function(scope, NULL, name, out) ||
           lookup_member_of_this(scope, name, out);
}

static bool find_meaning(const struct name_scope *scope, const char *name, uint32_t kinds,
                         enum reach reach, struct meaning *out)
{
    *out = (struct meaning){.is_value = true};
    return ((kinds & VALUE_KINDS) && find_in_frame(scope, name, &out->value)) ||
           look_up_within(scope, name, kinds, reach, out);
}

bool is_declared_nearby(const struct name_scope *scope, const char *name)
{
    return find_meaning(scope, name, ALL_KINDS, REACH_SYMBOLS, &(struct meaning){0});
}

static bool is_same_meaning(const struct meaning *a, const struct meaning *b)
{
    if (a->type && b->type) {
        const struct type *first = type_strip(a->type), *second = type_strip(b->type);
        return first == second ||
               (first->name && second->name && strcmp(first->name, second->name) == 0);
    }
    return a->is_value == b->is_value && a->match.entry.key == b->match.entry.key &&
           a->value.in_memory == b->value.in_memory && a->value.address == b->value.address;
}

/* Whether the name would mean something else if other `using`s were in force. */
static bool rests_on_unplaced_using(const struct name_scope *scope, const char *name,
                                    uint32_t kinds, const struct meaning *meaning)
{
    enum { MOST_TRIES = 64 };
    u64_array usings = {0};
    array_push(&usings, NO_USING);
    list_unplaced_usings(scope, &usings);
    struct meaning other;
    bool differs = false;
    for (size_t i = 0; usings.count > 1 && !differs && i < MIN(usings.count, MOST_TRIES); i++) {
        struct name_scope fewer = *scope;
        fewer.last_using = usings.items[i];
        differs = find_meaning(&fewer, name, kinds, REACH_SYMBOLS, &other) &&
                  !is_same_meaning(meaning, &other);
    }
    array_deinit(&usings);
    const char *used = find_unrecorded_using(scope, name);
    return differs || (used && find_meaning(scope, used, kinds, REACH_SYMBOLS, &other) &&
                       !is_same_meaning(meaning, &other));
}

/* What is in doubt is a value with an error. */
static bool find_sure_meaning(const struct name_scope *scope, const char *name, uint32_t kinds,
                              struct meaning *out)
{
    if (!find_meaning(scope, name, kinds, REACH_EVERYWHERE, out))
        return false;
    if (rests_on_unplaced_using(scope, name, kinds, out))
        *out = (struct meaning){
            true, .value = value_error(scope->context,
                                       "%s depends on a `using' whose line gcc does not record; "
                                       "qualify the name.",
                                       name)};
    return true;
}

static bool find_as_written(const struct name_scope *scope, const char *name, struct value *out)
{
    struct meaning meaning;
    if (!find_sure_meaning(scope, name, ALL_KINDS, &meaning) || !meaning.is_value)
        return false;
    *out = meaning.value;
    return true;
}

/* NULL if there is none, or more than one. */
static const char *find_other_spelling(const struct name_scope *scope, const char *name)
{
    string_array names = {0};
    const char *found = NULL;
    size_t count = 0;
    lookup_completions(scope, name, scope->context->arena, &names);
    array_each (each, &names)
        if (strcasecmp(*each, name) == 0) {
            found = *each;
            count++;
        }
    array_deinit(&names);
    return count == 1 ? found : NULL;
}

static bool find_in_other_spelling(const struct name_scope *scope, const char *name,
                                   struct value *out)
{
    const char *other = scope->ignores_case ? find_other_spelling(scope, name) : NULL;
    return other && find_as_written(scope, other, out);
}

bool lookup_value(const struct name_scope *scope, const char *name, struct value *out)
{
    return find_as_written(scope, name, out) || find_in_other_spelling(scope, name, out);
}

struct meaning look_up_type_or_value(const struct name_scope *scope, const char *name)
{
    struct meaning meaning;
    if (find_sure_meaning(scope, name, ALL_KINDS, &meaning) && (meaning.type || meaning.is_value))
        return meaning;
    meaning = (struct meaning){0};
    meaning.is_value = find_in_other_spelling(scope, name, &meaning.value);
    return meaning;
}

const struct type *lookup_type(const struct name_scope *scope, const char *name, enum type_tag tag)
{
    static const uint32_t kinds[] = {[TAG_ANY] = ALL_KINDS,
                                     [TAG_STRUCT] = 1 << NAME_STRUCT,
                                     [TAG_UNION] = 1 << NAME_UNION,
                                     [TAG_ENUM] = 1 << NAME_ENUM};
    struct meaning meaning;
    return find_sure_meaning(scope, name, kinds[tag], &meaning) ? meaning.type : NULL;
}

bool lookup_function(const struct name_scope *scope, const char *name, uint64_t *address)
{
    struct meaning meaning;
    struct name_query query = query_from(scope, name, 1 << NAME_FUNCTION);
    const bool found = !is_too_deep(name) && resolve(scope, &query, REACH_SYMBOLS, &meaning) &&
                       meaning.is_value && meaning.value.in_memory &&
                       meaning.value.type->kind == TYPE_FUNCTION;
    array_deinit(&query.keys);
    if (found)
        *address = meaning.value.address;
    return found;
}
