/* The types that Fortran has without debug information, by gdb's names for them. */
#include "cmd/engine/expression/fortran/fortran.h"

const struct type *fortran_type(struct program *program, const char *base, __int128 kind)
{
    static const struct {
        const char *base;
        enum type_kind kind;
        uint32_t kinds; /* a sum of those that it has */
    } bases[] = {{"integer", TYPE_INTEGER, 1 + 2 + 4 + 8 + 16},
                 {"logical", TYPE_BOOLEAN, 1 + 2 + 4 + 8},
                 {"real", TYPE_FLOAT, 4 + 8 + 16},
                 {"complex", TYPE_COMPLEX, 4 + 8 + 16},
                 {"character", TYPE_CHARACTER, 1}};
    for (size_t i = 0; i < COUNT_OF(bases); i++) {
        if (strcmp(base, bases[i].base) != 0 || kind < 1 || kind > 16 || (kind & (kind - 1)) ||
            !(bases[i].kinds & kind))
            continue;
        AUTO_FREE char *name = string_format("%s*%d", base, (int)kind);
        struct type type = {bases[i].kind, .size = (uint64_t)kind, .name = name};
        if (type.kind == TYPE_INTEGER)
            type.flags = TYPE_IS_SIGNED;
        else if (type.kind == TYPE_CHARACTER)
            type.name = base;
        else if (kind == 16)
            type.flags = TYPE_IS_QUAD;
        type.size *= type.kind == TYPE_COMPLEX ? 2 : 1;
        return type_make(program, type);
    }
    return NULL;
}

const struct type *fortran_array_of(struct program *program, const struct type *element,
                                    uint64_t length)
{
    return type_make(program, (struct type){TYPE_ARRAY, .number = length, .target = element,
                                            .dimension.lower = 1});
}

const struct type *fortran_type_of_object(const struct evaluator *evaluator, struct value object)
{
    const struct type *type = type_resolve(object.type);
    struct frame_context *context = evaluator->scope.context;
    if (type->kind != TYPE_STRUCTURE || !object.is_located)
        return object.type;
    const struct members *declared = type_members(type);
    struct member *members =
        arena_copy(context->arena, declared->items, declared->count * sizeof *members);
    bool has_changed = false;
    for (size_t i = 0; i < declared->count; i++) {
        if (!type_has_shape(members[i].type))
            continue;
        const struct value component = value_member(context, object, &members[i]);
        members[i].type = component.error ? members[i].type : component.type;
        has_changed = true;
    }
    /* As its owner, the declared type keeps the members' names alive. */
    const struct type model = {TYPE_STRUCTURE, .size = type->size, .name = type->name,
                               .owner = type};
    return has_changed
               ? type_make_with(context->program, model, (struct members){members, declared->count})
               : object.type;
}
