/* Types that fastbt makes up. */
#include "cmd/engine/type_parts.h"
#include "cmd/engine/value/type.h"

static struct program *newer_home(struct program *home, const struct type *part)
{
    return part && part->details ? program_newer(home, part->details->home) : home;
}

static void hold_part(struct program *home, const struct type *part)
{
    if (part && part->details)
        program_hold_older(home, part->details->home);
}

static uint64_t key_of(const struct type *model, struct members members)
{
    const uint64_t fields[] = {model->kind,
                               model->flags,
                               model->size,
                               model->number,
                               (uintptr_t)model->target,
                               (uintptr_t)model->owner,
                               (uintptr_t)model->bound.data,
                               (uintptr_t)model->flag_names,
                               (uintptr_t)model->source,
                               model->id,
                               (uint64_t)model->dimension.lower,
                               (uint64_t)model->dimension.stride,
                               model->dimension.presence,
                               model->dimension.is_strided,
                               model->dimension.is_string,
                               model->dimension.is_literal,
                               model->name ? hash_bytes(span_of_string(model->name)) : 0};
    uint64_t key = hash_bytes((struct span){(const uint8_t *)fields, sizeof fields});
    key = hash_mix(
        key, hash_bytes((struct span){(const uint8_t *)&model->storage, sizeof model->storage}));
    array_each (member, &members) {
        key = hash_mix(hash_mix(key, (uintptr_t)member->type), (uint64_t)member->number);
        key = hash_mix(key, (uintptr_t)member->name);
    }
    return key;
}

/* Its parts may be of programs that have been closed. It goes to the newest, so that programs never
 * hold each other. */
const struct type *type_make_with(struct program *program, struct type model,
                                  struct members members)
{
    struct program *home = newer_home(newer_home(program, model.target), model.owner);
    if (model.source)
        home = program_newer(home, model.source->program);
    array_each (member, &members)
        home = newer_home(home, member->type);
    const uint64_t key = key_of(&model, members);
    struct type *type = map_get(&home->types, key).pointer;
    if (type)
        return type;

    hold_part(home, model.target);
    hold_part(home, model.owner);
    if (model.source)
        program_hold_older(home, model.source->program);
    array_each (member, &members)
        hold_part(home, member->type);
    model.name = arena_string(&home->lasting, model.name);
    type = type_allocate(home, model);
    members.items =
        arena_copy(&home->lasting, members.items, members.count * sizeof *members.items);
    type->details->members = members;
    type->details->has_members = !model.source || members.count;
    map_put_pointer(&home->types, key, type);
    return type;
}

const struct type *type_make(struct program *program, struct type model)
{
    return type_make_with(program, model, (struct members){0});
}

const struct type *type_pointer_to(struct program *program, const struct type *target)
{
    return type_make(program, (struct type){TYPE_POINTER, .size = program->process.arch->word_size,
                                            .target = target});
}

const struct type *type_reference_to(struct program *program, const struct type *target,
                                     bool is_rvalue)
{
    return type_make(program, (struct type){TYPE_REFERENCE, is_rvalue ? TYPE_IS_RVALUE : 0,
                                            program->process.arch->word_size, .target = target});
}

const struct type *type_qualified(struct program *program, const struct type *type, uint32_t flags)
{
    for (uint32_t flag = TYPE_IS_CONST; flag <= TYPE_IS_ATOMIC; flag <<= 1)
        if (flags & flag)
            type = type_make(program, (struct type){TYPE_QUALIFIED, flag, .target = type});
    return type;
}

const struct type *type_array_of(struct program *program, const struct type *element,
                                 uint64_t length)
{
    return type_make(program, (struct type){TYPE_ARRAY, .number = length, .target = element});
}

const struct type *type_without_typedefs(struct program *program, const struct type *type)
{
    if (type_unqualified(type)->kind != TYPE_TYPEDEF)
        return type;
    uint32_t qualifiers = 0;
    for (; type->kind == TYPE_TYPEDEF || type->kind == TYPE_QUALIFIED; type = type->target)
        qualifiers |= type->kind == TYPE_QUALIFIED ? type->flags : 0;
    return type_qualified(program, type, qualifiers);
}
