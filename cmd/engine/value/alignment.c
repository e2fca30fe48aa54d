/* A type's alignment, from those of its members. */
#include "cmd/engine/value/type.h"

enum { MAX_PARTS_ALIGNED = 10000 };

static uint64_t alignment(const struct arch *arch, const struct type *type, int *budget)
{
    type = type_resolve(type);
    uint64_t most = 1;
    if (--*budget < 0)
        return most;
    if (type->kind == TYPE_ARRAY)
        return type->flags & TYPE_IS_VECTOR ? type_size(type)
                                            : alignment(arch, type->target, budget);
    if (!type_is_aggregate(type)) {
        const uint64_t size = (type_size(type) ?: 1) >>
                              (type->kind == TYPE_COMPLEX || type->kind == TYPE_METHOD_POINTER);
        return arch == &arch_i386 && size < 16 ? MIN(size, 4) : size; /* the i386 psABI */
    }
    array_each (member, type_members(type))
        if (member->kind != MEMBER_STATIC) {
            const uint64_t own = alignment(arch, member->type, budget);
            most = MAX(most, own);
        }
    return most;
}

uint64_t type_alignment(const struct arch *arch, const struct type *type)
{
    int budget = MAX_PARTS_ALIGNED;
    return alignment(arch, type, &budget);
}
