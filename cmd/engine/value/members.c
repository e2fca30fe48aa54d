/* The parts of an object. */
#include "cmd/engine/value/value.h"
#include "core/process/linking.h"

struct value value_member(struct frame_context *context, const struct value *object,
                          const struct member *member)
{
    const struct type type = type_get(context_pool(context), member->type);
    return value_part(object, type, (uint64_t)member->number / 8, size_of_type(context, &type));
}

bool fetch_bit_field(struct frame_context *context, const struct value *object,
                     const struct member *field, struct contents *out)
{
    const struct type type = type_get(context_pool(context), field->type);
    const uint64_t offset = (uint64_t)field->number, size = MIN(field->bit_size, 64);
    const struct value part = value_part(object, type, offset / 8, (offset % 8 + size + 7) / 8);
    const struct value mask = {.bytes = {part.known, part.bytes.size}};
    const unsigned __int128 ones = ((unsigned __int128)1 << size) - 1;
    unsigned __int128 bits = value_bits(&part) >> offset % 8 & ones;
    if ((type.flags & TYPE_IS_SIGNED) && bits >> (size - 1))
        bits |= ~ones;
    contents_of_number(bits, type, out);
    return (value_bits(&mask) >> offset % 8 & ones) == ones;
}

bool fetch_virtual_base(struct frame_context *context, const struct value *object,
                        const struct member *base, struct contents *out)
{
    unsigned __int128 address;
    return object->address &&
           context_compute(context, base->location, &object->address, &address) &&
           fetch_at(context, (uint64_t)address, type_get(context_pool(context), base->type), out) ==
               FETCH_OK;
}

bool fetch_static_member(struct frame_context *context, const struct value *object,
                         const struct member *member, uint64_t *address, struct contents *out)
{
    const struct pool *pool = context_pool(context);
    const struct type type = member->type ? type_get(pool, member->type) : object->type;
    *address = member->location.size || !member->number
                   ? 0
                   : process_resolve(&context->program->process, context_pc_info(context)->module,
                                     pool_string(pool, (pool_id)member->number) ?: "");
    return (*address ? fetch_at(context, *address, type, out)
                     : fetch_located(context, member->location, type, out)) == FETCH_OK;
}
