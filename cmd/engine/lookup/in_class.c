/* Names that a class, its bases or an enumeration declare. */
#include "cmd/engine/lookup/scopes.h"

struct class_search {
    const struct name_scope *scope;
    const struct name_query *query;
    uint64_t hash; /* of the name's last part */
    int budget;
    struct meaning *out;
    bool is_from_inside, reads_declarations;
};

static bool has_the_name(const struct class_search *search, const struct member *member)
{
    return member->name && name_part_hash(span_of_string(member->name)) == search->hash;
}

/* A field has no value without an object, but it has a type. */
static struct value value_without_object(struct frame_context *context, const struct type *type,
                                         const struct member *member)
{
    if (member->kind == MEMBER_ENUMERATOR)
        return value_of_number(context, type, (unsigned __int128)(__int128)member->number);
    if (member->kind == MEMBER_STATIC)
        return value_member(context, (struct value){.type = type}, member);
    struct value value =
        value_error(context, "Cannot reference non-static field \"%s\"", member->name);
    value.type = member->type;
    return value;
}

static bool find_data(const struct class_search *search, const struct type *type)
{
    array_each (member, type_members(type)) {
        if (member_is_base(member) || !has_the_name(search, member))
            continue;
        *search->out = (struct meaning){
            true, .value = value_without_object(search->scope->context, type, member)};
        return true;
    }
    return false;
}

/* Nested types and methods are also global names, which is how an inherited one is found. */
static bool find_nested(const struct class_search *search, const struct type *type)
{
    uint64_t key = name_key_in(name_key(type->name ?: ""), search->hash);
    struct name_query query = *search->query;
    query.keys = (u64_array){&key, 1, 1};
    struct name_match match = global_find(&query, REACH_UNIT);
    if (!match_is_defined(&match) && search->reads_declarations)
        match = global_find(&query, REACH_SYMBOLS);
    return match_is_defined(&match) && take_match(search->scope, &match, search->out);
}

/* One that was inlined everywhere still hides those of the bases. */
static bool find_method_without_code(const struct class_search *search, const struct type *type)
{
    const struct member *found = NULL;
    array_each (member, type_declarations(type)) {
        if (member->kind != MEMBER_METHOD || !has_the_name(search, member))
            continue;
        *search->out = (struct meaning){
            true, .value = found ? value_error(search->scope->context,
                                               "non-unique member `%s' requires type instantiation",
                                               member->name)
                                 : (struct value){.type = member->type}};
        found = member;
    }
    return found;
}

/* Inside a class and those derived from it, its name needs no scopes and no template arguments. */
static bool find_own_name(const struct class_search *search, const struct type *type)
{
    const struct span own = name_last_part(type->name ?: "");
    if (!(search->query->kinds & CLASS_KINDS) ||
        (name_part_hash(own) != search->hash &&
         name_part_hash(name_identifier(own)) != search->hash))
        return false;
    *search->out = (struct meaning){.type = type};
    return true;
}

struct value value_of_argument(struct frame_context *context, const struct type *class,
                               const struct member *argument)
{
    struct module *module = type_module(context->program, class);
    if (!(argument->flags & MEMBER_IS_LOCATED))
        return argument->location.size
                   ? value_of_copy(context, argument->type, argument->location)
                   : value_of_number(context, argument->type,
                                     (unsigned __int128)(__int128)argument->number);
    struct frame_context outside = context_in_module(context, module);
    return module ? value_located(&outside, argument->location, argument->type)
                  : (struct value){.type = argument->type};
}

static bool find_argument(const struct class_search *search, const struct type *type)
{
    array_each (argument, type_arguments(type)) {
        if (!has_the_name(search, argument) || (argument->flags & MEMBER_IS_IN_PACK))
            continue;
        *search->out = argument->kind == MEMBER_TYPE_ARGUMENT
                           ? (struct meaning){.type = argument->type}
                           : (struct meaning){true, .value = value_of_argument(
                                                        search->scope->context, type, argument)};
        return true;
    }
    return false;
}

static bool find_declared(const struct class_search *search, const struct type *type)
{
    array_each (member, type_declarations(type)) {
        if (member->kind != MEMBER_METHOD && has_the_name(search, member)) {
            *search->out = (struct meaning){.type = member->type};
            return true;
        }
        if (member->kind == MEMBER_NESTED_TYPE && member->type->kind == TYPE_ENUMERATION &&
            !(member->type->flags & TYPE_IS_CLASS) && find_data(search, member->type))
            return true;
    }
    return false;
}

static bool search_type(struct class_search *search, const struct type *type, int depth)
{
    type = type_resolve(type);
    if (search->budget-- <= 0 || depth > MAX_TYPE_DEPTH)
        return false;
    if (((depth || search->is_from_inside) && find_own_name(search, type)) ||
        find_data(search, type) || (search->reads_declarations && find_declared(search, type)) ||
        find_nested(search, type) ||
        (search->reads_declarations && find_method_without_code(search, type)) ||
        (!depth && search->is_from_inside && find_argument(search, type)))
        return true;
    array_each (member, type_members(type))
        if (member_is_base(member) && search_type(search, member->type, depth + 1))
            return true;
    return false;
}

bool find_in_type(const struct name_scope *scope, const struct type *type,
                  const struct name_query *query, struct meaning *out)
{
    struct class_search search = {scope,
                                  query,
                                  name_part_hash(name_last_part(query->name)),
                                  MAX_PARTS_VISITED,
                                  out,
                                  .reads_declarations = true};
    const enum type_kind kind = type_strip(type)->kind;
    return (kind == TYPE_STRUCTURE || kind == TYPE_UNION || kind == TYPE_ENUMERATION) &&
           search_type(&search, type, 0);
}

bool find_from_class(const struct name_scope *scope, const struct type *class,
                     const struct name_query *query, bool reads_declarations, struct meaning *out)
{
    struct class_search search = {scope,
                                  query,
                                  name_part_hash(name_last_part(query->name)),
                                  MAX_PARTS_VISITED,
                                  out,
                                  true,
                                  reads_declarations};
    for (; class && search.budget > 0; class = find_class_around(query, type_strip(class)->name))
        if (search_type(&search, class, 0))
            return true;
    return false;
}
