/* A growable byte string, for text and for the varints that the cursor reads back.
 * A zeroed one is empty. */
#pragma once

#include <stdarg.h>

#include "core/base/cursor.h"

struct buffer {
    uint8_t *data;
    size_t size, capacity;
};

#define AUTO_BUFFER CLEANUP(buffer_deinit) struct buffer

void buffer_grow(struct buffer *buffer, size_t more);
void buffer_deinit(struct buffer *buffer);

/* Makes room for `more` bytes, and returns where they go. The size is the caller's to advance. */
static inline uint8_t *buffer_room(struct buffer *buffer, size_t more)
{
    if (buffer->capacity - buffer->size <= more)
        buffer_grow(buffer, more);
    return buffer->data + buffer->size;
}

static inline struct span buffer_span(const struct buffer *buffer)
{
    return (struct span){buffer->data, buffer->size};
}

static inline void buffer_append(struct buffer *buffer, struct span bytes)
{
    if (bytes.size)
        memcpy(buffer_room(buffer, bytes.size), bytes.data, bytes.size);
    buffer->size += bytes.size;
}

static inline void buffer_byte(struct buffer *buffer, uint8_t byte)
{
    *buffer_room(buffer, 1) = byte;
    buffer->size++;
}

static inline void buffer_string(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, span_of_string(text));
}

static inline void buffer_uleb(struct buffer *buffer, uint64_t value)
{
    uint8_t *at = buffer_room(buffer, 10);
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)value | 0x80;
    *at++ = (uint8_t)value;
    buffer->size = (size_t)(at - buffer->data);
}

void buffer_sleb(struct buffer *buffer, int64_t value);
/* The low `size` bytes of `value`, little-endian. */
void buffer_uint(struct buffer *buffer, uint64_t value, size_t size);
void buffer_zeros(struct buffer *buffer, size_t count);

/* What cursor_block reads. */
static inline void buffer_block(struct buffer *buffer, struct span bytes)
{
    buffer_uleb(buffer, bytes.size);
    buffer_append(buffer, bytes);
}

/* A block written in place: everything appended between these two calls. */
size_t buffer_open_block(struct buffer *buffer);
void buffer_close_block(struct buffer *buffer, size_t opened);

void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vformat(struct buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
/* For the hottest lines of output; several times faster than buffer_format. */
void buffer_decimal(struct buffer *buffer, uint64_t value);
void buffer_address(struct buffer *buffer, uint64_t address); /* as 0x%x would */
void buffer_hex(struct buffer *buffer, struct span bytes);

/* The contents as a string, valid until the next change. */
const char *buffer_text(struct buffer *buffer);
