/* Structures and unions with members of variable length, as GNU C has them. DWARF gives no size,
 * and an expression for each offset that follows such a member. */
#include "cmd/engine/value/value.h"

/* Only damaged DWARF has one inside itself, or so many inside another. */
enum { MAX_OPEN_STRUCTURES = 8, MAX_SETTLED_STRUCTURES = 100 };

/* What a member points at is settled when the pointer is followed, since it may be this type. */
static bool is_indirect(const struct type *type)
{
    for (type = type_strip(type); type->kind == TYPE_ARRAY;)
        type = type_strip(type->target);
    return type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE;
}

static void settle_member(struct frame_context *context, struct member *member)
{
    if (!is_indirect(member->type))
        member->type = type_in_context(context, member->type);
    const uint64_t origin = 0;
    unsigned __int128 offset;
    if (member->number == COMPUTED_OFFSET && member->location.size &&
        context_compute(context, member->location, &origin, &offset) && offset < INT64_MAX / 8)
        member->number = 8 * (int64_t)offset;
    member->location = (struct span){0};
}

/* In bytes; false if some member's place or size is not known. */
static bool find_end(struct members members, uint64_t *out)
{
    *out = 0;
    array_each (member, &members) {
        if (member->kind == MEMBER_STATIC)
            continue;
        if (member->number < 0 || member->number == COMPUTED_OFFSET ||
            member->kind == MEMBER_VIRTUAL_BASE || !type_has_known_size(member->type) ||
            MAX(type_size(member->type), member->bit_size) > INT64_MAX / 16)
            return false;
        const uint64_t bits = member->bit_size ?: 8 * type_size(member->type);
        *out = MAX(*out, ((uint64_t)member->number + bits + 7) / 8);
    }
    return true;
}

const struct type *structure_in_context(struct frame_context *context, const struct type *type)
{
    const struct members *declared = type_members(type);
    if (!context->open_structures)
        context->settled_structures = 0;
    if (!declared->count || context->open_structures == MAX_OPEN_STRUCTURES ||
        context->settled_structures == MAX_SETTLED_STRUCTURES)
        return type;
    context->settled_structures++;
    struct member *items =
        arena_copy(context->arena, declared->items, declared->count * sizeof *items);
    const struct members members = {items, declared->count};
    context->open_structures++;
    for (size_t i = 0; i < members.count; i++)
        if (items[i].kind == MEMBER_FIELD)
            settle_member(context, &items[i]);
    context->open_structures--;

    struct type settled = *type;
    uint64_t end;
    settled.storage.flags &= (uint8_t)~STORAGE_HAS_VARIABLE_SIZE;
    if (find_end(members, &end)) {
        const uint64_t alignment = type_alignment(context->program->process.arch, type) ?: 1;
        settled.size = (end + alignment - 1) / alignment * alignment;
    } else {
        settled.flags |= TYPE_HAS_LOST_BOUND;
    }
    return type_make_with(context->program, settled, members);
}
