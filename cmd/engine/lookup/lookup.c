#include "cmd/engine/lookup/lookup.h"

#include "cmd/engine/value/locals.h"

static bool find_local(const struct name_scope *scope, const char *name, struct value *out)
{
    local_array locals = {0};
    const struct local *found = NULL;
    frame_locals(scope->frame, &locals);
    for (size_t i = 0; !found && i < locals.count; i++)
        found = strcmp(locals.items[i].name, name) == 0 ? &locals.items[i] : NULL;
    if (found)
        *out = value_located(scope->context, found->location, found->type);
    array_deinit(&locals);
    return found;
}

static bool find_member_of_this(const struct name_scope *scope, const char *name, struct value *out)
{
    struct value this;
    if (!find_local(scope, "this", &this) || type_strip(this.type)->kind != TYPE_POINTER)
        return false;
    const struct value object = value_dereference(scope->context, this);
    /* Without the object, its class still says whether it has the member. */
    const struct value absent = {.type = type_strip(this.type)->target};
    return value_find_member(scope->context, object.error ? absent : object, name, out);
}

bool lookup_value(const struct name_scope *scope, const char *name, struct value *out)
{
    return scope->frame && (find_local(scope, name, out) || find_member_of_this(scope, name, out));
}

bool lookup_value_in_file(const struct name_scope *scope, const char *file, const char *name,
                          struct value *out)
{
    (void)file;
    return lookup_value(scope, name, out);
}

const struct type *lookup_type(const struct name_scope *scope, const char *name, enum type_tag tag)
{
    (void)scope, (void)name, (void)tag;
    return NULL;
}

void lookup_completions(const struct name_scope *scope, const char *prefix, struct arena *arena,
                        string_array *out)
{
    local_array locals = {0};
    if (scope->frame)
        frame_locals(scope->frame, &locals);
    array_each (local, &locals)
        if (strncmp(local->name, prefix, strlen(prefix)) == 0)
            array_push(out, arena_string(arena, local->name));
    array_sort(out, compare_strings);
    array_deinit(&locals);
}
