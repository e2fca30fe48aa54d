#include "index/records/type_record.h"

struct type_record type_record_get(const struct pool *pool, pool_id id)
{
    struct cursor in = cursor_over(pool_get(pool, id));
    struct type_record type = {.kind = cursor_u8(&in)};
    type.flags = (uint32_t)cursor_uleb(&in);
    type.size = cursor_uleb(&in);
    type.number = cursor_uleb(&in);
    type.name = (pool_id)cursor_uleb(&in);
    type.target = (pool_id)cursor_uleb(&in);
    type.owner = (pool_id)cursor_uleb(&in);
    type.prefix = (pool_id)cursor_uleb(&in);
    type.storage.flags = cursor_u8(&in);
    type.storage.bit_size = cursor_u8(&in);
    type.storage.bit_offset = cursor_u8(&in);
    type.storage.alignment_order = cursor_u8(&in);
    type.bound = cursor_block(&in);
    type.bookmark = cursor_block(&in);
    type.members = cursor_rest(&in);
    const bool is_sound =
        !in.failed && type.kind <= TYPE_ARRAY && type.target < id && type.owner < id;
    return is_sound ? type : (struct type_record){0};
}

static void type_record_write(const struct type_record *type, struct buffer *out)
{
    buffer_byte(out, (uint8_t)type->kind);
    buffer_uleb(out, type->flags);
    buffer_uleb(out, type->size);
    buffer_uleb(out, type->number);
    buffer_uleb(out, type->name);
    buffer_uleb(out, type->target);
    buffer_uleb(out, type->owner);
    buffer_uleb(out, type->prefix);
    buffer_byte(out, type->storage.flags);
    buffer_byte(out, type->storage.bit_size);
    buffer_byte(out, type->storage.bit_offset);
    buffer_byte(out, type->storage.alignment_order);
    buffer_block(out, type->bound);
    buffer_block(out, type->bookmark);
    buffer_append(out, type->members);
}

pool_id type_record_add(struct pool *pool, const struct type_record *type)
{
    AUTO_BUFFER blob = {0};
    type_record_write(type, &blob);
    return pool_add(pool, buffer_span(&blob));
}

bool member_record_next(struct cursor *members, struct member_record *out)
{
    out->kind = cursor_u8(members);
    out->flags = cursor_u8(members);
    out->name = (pool_id)cursor_uleb(members);
    out->type = (pool_id)cursor_uleb(members);
    out->symbol = (pool_id)cursor_uleb(members);
    out->number = cursor_sleb(members);
    out->bit_size = cursor_uleb(members);
    out->location = cursor_block(members);
    return !members->failed && out->kind <= MEMBER_NESTED_TYPE;
}

void member_record_write(const struct member_record *member, struct buffer *out)
{
    buffer_byte(out, (uint8_t)member->kind);
    buffer_byte(out, (uint8_t)member->flags);
    buffer_uleb(out, member->name);
    buffer_uleb(out, member->type);
    buffer_uleb(out, member->symbol);
    buffer_sleb(out, member->number);
    buffer_uleb(out, member->bit_size);
    buffer_block(out, member->location);
}
