/* LEB128 numbers whose sizes the processor cannot foresee, such as distances within a function.
 * These take more steps than the cursor's and the buffer's own, but have no branch to guess wrong
 * for up to four bytes. */
#pragma once

#include "core/base/buffer.h"

enum { SHORT_LEB_BITS = 28 };

static inline uint64_t cursor_uneven_uleb(struct cursor *in)
{
    struct cursor ahead = *in;
    const uint32_t word = cursor_u32(&ahead), ends = ~word & 0x80808080;
    if (ahead.failed || !ends)
        return cursor_long_leb(in, false);
    const uint32_t own = word & (ends ^ (ends - 1));
    in->at += (unsigned)__builtin_ctz(ends) / 8 + 1;
    return (own & 0x7f) | (own >> 1 & 0x3f80) | (own >> 2 & 0x1fc000) | (own >> 3 & 0xfe00000);
}

/* Writes as many groups of seven bits of `value` as `extent` has. */
static inline void buffer_short_leb(struct buffer *buffer, uint32_t value, uint32_t extent)
{
    const unsigned last = (31 - (unsigned)__builtin_clz(extent | 1)) / 7;
    const uint32_t word = htole32((value & 0x7f) | (value << 1 & 0x7f00) | (value << 2 & 0x7f0000) |
                                  (value << 3 & 0x7f000000) | 0x808080U >> (24 - 8 * last));
    uint8_t *at = buffer_room(buffer, sizeof word);
    buffer->size += last + 1;
    memcpy(at, &word, sizeof word);
}

static inline void buffer_uneven_uleb(struct buffer *buffer, uint64_t value)
{
    if (value >> SHORT_LEB_BITS)
        buffer_uleb(buffer, value);
    else
        buffer_short_leb(buffer, (uint32_t)value, (uint32_t)value);
}

static inline void buffer_uneven_sleb(struct buffer *buffer, int64_t value)
{
    const uint64_t extent = (uint64_t)(value ^ value >> 63) << 1;
    if (extent >> SHORT_LEB_BITS)
        buffer_sleb(buffer, value);
    else
        buffer_short_leb(buffer, (uint32_t)value, (uint32_t)extent);
}
