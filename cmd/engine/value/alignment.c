/* A type's alignment: the stated one, or else from those of its members. */
#include "cmd/engine/value/type.h"

static uint64_t lowest_bit(uint64_t number)
{
    return number ? number & -number : UINT64_MAX;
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
    uint64_t packing = lowest_bit(type->size);
    bool is_known = true;
    array_each (member, type_members(type))
        if (member->kind != MEMBER_STATIC) {
            const uint64_t own = alignment(arch, member->type, budget);
            most = MAX(most, own);
            is_known &= own != 0;
            /* Only packing puts a member off its alignment. DWARF tells of that in no other way. */
            if (member->kind == MEMBER_FIELD && !member->bit_size && member->number > 0 &&
                member->number != COMPUTED_OFFSET && own && (uint64_t)member->number / 8 % own)
                packing = MIN(packing, lowest_bit((uint64_t)member->number / 8));
        }
    if (packing == 1)
        return 1;
    return is_known && packing >= most ? most : 0;
}

uint64_t type_alignment(const struct arch *arch, const struct type *type)
{
    int budget = MAX_PARTS_VISITED;
    return alignment(arch, type, &budget);
}
