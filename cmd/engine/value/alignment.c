/* A type's alignment: the stated one, or else from those of its members. */
#include "cmd/engine/value/type.h"

static uint64_t lowest_bit(uint64_t number)
{
    return number ? number & -number : UINT64_MAX;
}

/* Only packing puts a member off its alignment, or a bit field across a boundary of its type.
 * DWARF tells of packing in no other way. */
static bool is_packed(const struct member *member, uint64_t own)
{
    if (member->kind != MEMBER_FIELD || member->number <= 0 || member->number == COMPUTED_OFFSET ||
        !own || own > UINT32_MAX)
        return false;
    const uint64_t start = (uint64_t)member->number % (own * 8);
    return member->bit_size ? (start + member->bit_size - 1) / 8 >= type_size(member->type)
                            : start != 0;
}

static uint64_t alignment(const struct arch *arch, const struct type *type, int *budget)
{
    while (!type->storage.alignment_order &&
           (type->kind == TYPE_TYPEDEF || type->kind == TYPE_QUALIFIED))
        type = type->target;
    type = type->storage.alignment_order ? type : type_resolve(type);
    if (type->storage.alignment_order)
        return UINT64_C(1) << (type->storage.alignment_order - 1) % 64;
    uint64_t most = 1;
    if (--*budget < 0)
        return most;
    if (type->kind == TYPE_ARRAY)
        return type->flags & TYPE_IS_VECTOR ? type_size(type)
                                            : alignment(arch, type->target, budget);
    if (!type_is_aggregate(type)) {
        const uint64_t size = (type_size(type) ?: 1) >>
                              (type->kind == TYPE_COMPLEX || type->kind == TYPE_METHOD_POINTER);
        return arch->scalar_alignment && size < 16 ? MIN(size, arch->scalar_alignment) : size;
    }
    bool is_known = true, shows_packing = false, may_be_even = false;
    array_each (member, type_members(type)) {
        if (member->kind == MEMBER_STATIC)
            continue;
        const uint64_t own = alignment(arch, member->type, budget);
        most = MAX(most, own);
        is_known &= own != 0;
        shows_packing |= is_packed(member, own) || own > lowest_bit(type->size);
        /* Members can be packed singly, so any at an even offset may still count. */
        may_be_even |= own != 1 && (member->bit_size || member->number % 16 == 0);
    }
    if (type->size % 2 || (shows_packing && !may_be_even))
        return 1;
    return is_known && !shows_packing ? most : 0;
}

uint64_t type_alignment(const struct arch *arch, const struct type *type)
{
    int budget = MAX_PARTS_VISITED;
    return alignment(arch, type, &budget);
}
