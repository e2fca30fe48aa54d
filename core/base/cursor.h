/* The one way to read untrusted bytes: little-endian, bounds-checked, at any alignment.
 *
 * A failed read sticks and yields zeros, so a parser reads straight through a record and checks
 * `failed` once at its end. */
#pragma once

#include <endian.h>
#include <string.h>

#include "core/base/memory.h"

struct span {
    const uint8_t *data;
    size_t size;
};

struct cursor {
    const uint8_t *at;
    const uint8_t *end;
    bool failed;
};

/* The part of [offset, offset + size) that `whole` holds. */
static inline struct span span_slice(struct span whole, uint64_t offset, uint64_t size)
{
    if (offset >= whole.size)
        return (struct span){0};
    return (struct span){whole.data + offset, MIN(size, whole.size - offset)};
}

static inline bool span_equal(struct span a, struct span b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline struct span span_of_string(const char *text)
{
    return (struct span){(const uint8_t *)text, strlen(text)};
}

static inline bool span_starts_with(struct span bytes, const char *prefix)
{
    return span_equal(span_slice(bytes, 0, strlen(prefix)), span_of_string(prefix));
}

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline struct cursor cursor_over(struct span bytes)
{
    return (struct cursor){bytes.data, bytes.size ? bytes.data + bytes.size : bytes.data, false};
}

static inline struct cursor cursor_at(struct span bytes, uint64_t offset)
{
    return cursor_over(span_slice(bytes, offset, UINT64_MAX));
}

static inline size_t cursor_left(const struct cursor *in)
{
    return (size_t)(in->end - in->at);
}

static inline struct span cursor_rest(const struct cursor *in)
{
    return (struct span){in->at, cursor_left(in)};
}

static inline void cursor_fail(struct cursor *in)
{
    in->at = in->end;
    in->failed = true;
}

static inline struct span cursor_bytes(struct cursor *in, uint64_t size)
{
    if (__builtin_expect(size > cursor_left(in), 0)) {
        cursor_fail(in);
        return (struct span){0};
    }
    const struct span bytes = {in->at, size};
    if (size)
        in->at += size;
    return bytes;
}

static inline void cursor_skip(struct cursor *in, uint64_t size)
{
    cursor_bytes(in, size);
}

static inline uint64_t cursor_fixed(struct cursor *in, size_t size)
{
    uint64_t value = 0;
    if (__builtin_expect(size > cursor_left(in), 0)) {
        cursor_fail(in);
        return 0;
    }
    memcpy(&value, in->at, size);
    in->at += size;
    return le64toh(value);
}

static inline uint8_t cursor_u8(struct cursor *in)
{
    return (uint8_t)cursor_fixed(in, 1);
}

static inline uint16_t cursor_u16(struct cursor *in)
{
    return (uint16_t)cursor_fixed(in, 2);
}

static inline uint32_t cursor_u32(struct cursor *in)
{
    return (uint32_t)cursor_fixed(in, 4);
}

static inline uint64_t cursor_u64(struct cursor *in)
{
    return cursor_fixed(in, 8);
}

uint64_t cursor_odd_uint(struct cursor *in, uint64_t size);

/* Inline like the rest, because a cursor whose address is taken has to live in memory. */
static inline uint64_t cursor_long_leb(struct cursor *in, bool is_signed)
{
    uint64_t value = 0;
    for (uint64_t shift = 0; in->at < in->end;) {
        const uint8_t byte = *in->at++;
        if (shift < 64)
            value |= (uint64_t)(byte & 0x7f) << shift;
        shift += 7;
        if (byte < 0x80)
            return is_signed && (byte & 0x40) && shift < 64 ? value | UINT64_MAX << shift : value;
    }
    cursor_fail(in);
    return 0;
}

/* An integer whose size, up to 8 bytes, is known only at run time. */
static inline uint64_t cursor_uint(struct cursor *in, uint64_t size)
{
    return size == 4 ? cursor_u32(in) : size == 8 ? cursor_u64(in) : cursor_odd_uint(in, size);
}

static inline uint64_t cursor_uleb(struct cursor *in)
{
    if (in->at < in->end && *in->at < 0x80)
        return *in->at++;
    if (cursor_left(in) >= 2 && in->at[1] < 0x80) {
        in->at += 2;
        return (in->at[-2] & 0x7fU) | (uint64_t)in->at[-1] << 7;
    }
    return cursor_long_leb(in, false);
}

static inline int64_t cursor_sleb(struct cursor *in)
{
    if (in->at < in->end && *in->at < 0x80)
        return (*in->at++ ^ 0x40) - 0x40;
    if (cursor_left(in) >= 2 && in->at[1] < 0x80)
        return (int64_t)(cursor_uleb(in) ^ 0x2000) - 0x2000;
    return (int64_t)cursor_long_leb(in, true);
}

/* Bytes that follow their own length, a ULEB128. */
static inline struct span cursor_block(struct cursor *in)
{
    return cursor_bytes(in, cursor_uleb(in));
}

/* A NUL-terminated string; "" on failure. */
const char *cursor_string(struct cursor *in);

/* DWARF's length prefix, which also tells whether offsets take 4 or 8 bytes. */
uint64_t cursor_initial_length(struct cursor *in, uint8_t *offset_size);

/* The string at `offset` of a string table, or NULL if it does not end there. */
const char *span_string(struct span table, uint64_t offset);

/* Takes an integer of `size` bytes, from 1 to 8, between little-endian and the order given. */
static inline uint64_t in_byte_order(uint64_t value, uint64_t size, bool is_big_endian)
{
    return is_big_endian ? __builtin_bswap64(value) >> (64 - size * 8) : value;
}

/* For the few structures that are read for big-endian processors too. */
static inline uint64_t cursor_ordered(struct cursor *in, uint64_t size, bool is_big_endian)
{
    return in_byte_order(cursor_uint(in, size), size, is_big_endian);
}

/* Element `index` of an array of `size`-byte integers; 0 past its end. */
static inline uint64_t span_element(struct span array, uint64_t index, uint64_t size)
{
    struct cursor in = cursor_at(array, index < array.size ? index * size : UINT64_MAX);
    return cursor_uint(&in, size);
}
