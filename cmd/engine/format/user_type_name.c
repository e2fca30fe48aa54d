#include "cmd/engine/format/user_type_name.h"

#include "cmd/engine/format/type_alias.h"

enum { MAX_ARGUMENTS_ASKED = 200 };

struct renaming {
    const struct user_printers *printers;
    struct aliases aliases;
    struct arena arena;
    int budget;
};

bool append_user_type_name(const struct user_printers *printers, const struct type *type,
                           struct buffer *out)
{
    return printers && printers->name_type(type_unqualified(type), out);
}

static void rename_arguments(struct renaming *renaming, const struct type *type)
{
    if (!type->name || !strchr(type->name, '<') || type->kind == TYPE_TYPEDEF)
        return;
    array_each (argument, type_arguments(type)) {
        if (argument->kind != MEMBER_TYPE_ARGUMENT || --renaming->budget < 0)
            continue;
        const struct type *named = type_strip(argument->type);
        while ((named->kind == TYPE_POINTER || named->kind == TYPE_REFERENCE) &&
               --renaming->budget > 0)
            named = type_strip(named->target);
        AUTO_BUFFER name = {0};
        if (!append_user_type_name(renaming->printers, named, &name)) {
            rename_arguments(renaming, named);
            continue;
        }
        struct member *alias = arena_new(&renaming->arena, struct member);
        *alias = (struct member){MEMBER_TYPE_ARGUMENT, .type = named,
                                 .name = arena_text(&renaming->arena, buffer_span(&name))};
        array_push(&renaming->aliases.members, alias);
    }
}

void append_with_user_arguments(const struct user_printers *printers, const struct type *type,
                                const char *name, struct buffer *out)
{
    struct renaming renaming = {printers, .budget = MAX_ARGUMENTS_ASKED};
    if (printers)
        rename_arguments(&renaming, type_unqualified(type));
    renaming.aliases.visible = renaming.aliases.members.count;
    append_aliased_name(&renaming.aliases, name, out);
    array_deinit(&renaming.aliases.members);
    arena_deinit(&renaming.arena);
}
