/* Types that fastbt makes up. */
#include "cmd/engine/value/type.h"

const struct type *type_make(struct program *program, struct type model)
{
    model.target = model.target ?: &unknown_type;
    model.owner = model.owner ?: &unknown_type;
    model.details = arena_new(&program->type_arena, struct type_details);
    return arena_copy(&program->type_arena, &model, sizeof model);
}

const struct type *type_make_with(struct program *program, struct type model,
                                  struct members members)
{
    const struct type *type = type_make(program, model);
    members.items =
        arena_copy(&program->type_arena, members.items, members.count * sizeof *members.items);
    type->details->members = members;
    type->details->has_members = true;
    return type;
}

const struct type *type_pointer_to(struct program *program, const struct type *target)
{
    if (target->details && target->details->pointer)
        return target->details->pointer;
    const struct type *pointer =
        type_make(program, (struct type){TYPE_POINTER, .size = program->process.arch->word_size,
                                         .target = target});
    if (target->details)
        target->details->pointer = pointer;
    return pointer;
}

const struct type *type_array_of(struct program *program, const struct type *element,
                                 uint64_t length)
{
    return type_make(program, (struct type){TYPE_ARRAY, .number = length, .target = element});
}
