/* The object and the class that a frame's function belongs to. */
#include "cmd/engine/lookup/scopes.h"
#include "core/base/brackets.h"
#include "dwarf/info/names.h"

static const struct type *pointed_to(const struct name_scope *scope, struct value pointer,
                                     struct value *object)
{
    if (!pointer.type || type_strip(pointer.type)->kind != TYPE_POINTER)
        return NULL;
    *object = value_dereference(scope->context, pointer);
    return type_strip(pointer.type)->target;
}

/* A lambda's closure is `this` to clang, and `__closure` to gcc. */
static const struct type *find_own_object(const struct name_scope *scope, struct value *object)
{
    struct value pointer;
    return lookup_local(scope, "this", &pointer) || lookup_local(scope, "__closure", &pointer)
               ? pointed_to(scope, pointer, object)
               : NULL;
}

static bool is_captured_this(const struct member *member)
{
    return member->kind == MEMBER_FIELD && member->name &&
           (strcmp(member->name, "this") == 0 || strcmp(member->name, "__this") == 0);
}

const struct type *find_this(const struct name_scope *scope, struct value *object)
{
    const struct type *class = find_own_object(scope, object);
    if (!class || type_strip(class)->kind != TYPE_STRUCTURE)
        return class;
    array_each (member, type_members(class)) {
        if (!is_captured_this(member))
            continue;
        *object = value_member(scope->context, *object, member);
        if (type_strip(member->type)->kind != TYPE_POINTER)
            return member->type; /* [*this] */
        *object = value_dereference(scope->context, *object);
        return type_strip(member->type)->target;
    }
    return class;
}

/* Without the object, its class still says whether it has the member. */
static bool find_member(const struct name_scope *scope, const struct type *class,
                        struct value object, const char *name, struct value *out)
{
    return value_find_member(scope->context, object.error ? (struct value){.type = class} : object,
                             name, out);
}

bool lookup_member_of_this(const struct name_scope *scope, const char *name, struct value *out)
{
    struct value object;
    const struct type *own = find_own_object(scope, &object);
    if (!own || find_member(scope, own, object, name, out))
        return own;
    const struct type *class = find_this(scope, &object);
    return class != own && find_member(scope, class, object, name, out);
}

const struct type *find_class_around(const struct name_query *query, const char *member)
{
    const char *end = name_last_scope_operator(member ?: "");
    if (!end)
        return NULL;
    AUTO_FREE char *name = string_format("%.*s", (int)(end - member), member);
    uint64_t key = name_key(name);
    struct name_query owner = *query;
    owner.name = name;
    owner.keys = (u64_array){&key, 1, 1};
    owner.kinds = CLASS_KINDS;
    const struct name_match match = global_find(&owner, REACH_UNIT);
    return match.module ? match_type(query->program, &match) : NULL;
}

const struct type *find_frame_class(const struct name_scope *scope, const struct name_query *query)
{
    struct value object;
    if (!scope->frame || !language_is_cxx(scope->frame->info->record.language))
        return NULL;
    return find_this(scope, &object) ?: find_class_around(query, scope->frame->location->function);
}
