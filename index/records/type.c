#include "index/records/type.h"

struct type type_get(const struct pool *pool, pool_id id)
{
    struct cursor in = cursor_over(pool_get(pool, id));
    struct type type = {.kind = cursor_u8(&in)};
    type.flags = cursor_u8(&in);
    type.size = cursor_uleb(&in);
    type.number = cursor_uleb(&in);
    type.name = (pool_id)cursor_uleb(&in);
    type.target = (pool_id)cursor_uleb(&in);
    type.bound = cursor_block(&in);
    type.members = cursor_rest(&in);
    return in.failed || type.kind > TYPE_VARIANTS ? (struct type){0} : type;
}

pool_id type_add(struct pool *pool, const struct type *type)
{
    AUTO_BUFFER blob = {0};
    buffer_byte(&blob, (uint8_t)type->kind);
    buffer_byte(&blob, (uint8_t)type->flags);
    buffer_uleb(&blob, type->size);
    buffer_uleb(&blob, type->number);
    buffer_uleb(&blob, type->name);
    buffer_uleb(&blob, type->target);
    buffer_block(&blob, type->bound);
    buffer_append(&blob, type->members);
    return pool_add(pool, buffer_span(&blob));
}

bool type_next_member(struct cursor *members, struct member *out)
{
    out->kind = cursor_u8(members);
    out->name = (pool_id)cursor_uleb(members);
    out->type = (pool_id)cursor_uleb(members);
    out->number = cursor_sleb(members);
    out->bit_size = cursor_uleb(members);
    out->location = cursor_block(members);
    return !members->failed;
}

void member_write(const struct member *member, struct buffer *out)
{
    buffer_byte(out, (uint8_t)member->kind);
    buffer_uleb(out, member->name);
    buffer_uleb(out, member->type);
    buffer_sleb(out, member->number);
    buffer_uleb(out, member->bit_size);
    buffer_block(out, member->location);
}

bool member_has_value(const struct member *member, unsigned __int128 value, uint64_t size,
                      bool is_signed)
{
    unsigned __int128 own =
        is_signed ? (unsigned __int128)(__int128)member->number : (uint64_t)member->number;
    if (member->location.size)
        own = (unsigned __int128)span_element(member->location, 1, 8) << 64 |
              span_element(member->location, 0, MIN(member->location.size, 8));
    return (size > 8 ? own : truncate_to((uint64_t)own, size)) == value;
}
