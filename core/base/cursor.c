#include "core/base/cursor.h"

uint64_t cursor_odd_uint(struct cursor *in, uint64_t size)
{
    if (size > sizeof(uint64_t))
        cursor_fail(in);
    const struct span bytes = cursor_bytes(in, size);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.size; i++)
        value |= (uint64_t)bytes.data[i] << i * 8;
    return value;
}

const char *cursor_string(struct cursor *in)
{
    const uint8_t *nul = cursor_left(in) ? memchr(in->at, 0, cursor_left(in)) : NULL;
    if (!nul) {
        cursor_fail(in);
        return "";
    }
    const char *text = (const char *)in->at;
    in->at = nul + 1;
    return text;
}

uint64_t cursor_initial_length(struct cursor *in, uint8_t *offset_size)
{
    const uint32_t length = cursor_u32(in);
    *offset_size = length == UINT32_MAX ? 8 : 4;
    return length == UINT32_MAX ? cursor_u64(in) : length;
}

const char *span_string(struct span table, uint64_t offset)
{
    struct cursor in = cursor_at(table, offset);
    const char *text = cursor_string(&in);
    return in.failed ? NULL : text;
}
