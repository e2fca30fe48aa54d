#include "core/base/buffer.h"

#include <stdio.h>
#include <stdlib.h>

void buffer_grow(struct buffer *buffer, size_t more)
{
    buffer->capacity = MAX(buffer->capacity * 2, buffer->size + more + 128);
    buffer->data = reallocate(buffer->data, buffer->capacity, 1);
}

void buffer_deinit(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

void buffer_sleb(struct buffer *buffer, int64_t value)
{
    uint8_t *at = buffer_room(buffer, 10);
    for (; value < -0x40 || value >= 0x40; value >>= 7)
        *at++ = (uint8_t)value | 0x80;
    *at++ = (uint8_t)value & 0x7f;
    buffer->size = (size_t)(at - buffer->data);
}

void buffer_uint(struct buffer *buffer, uint64_t value, size_t size)
{
    const uint64_t little = htole64(value);
    buffer_append(buffer, (struct span){(const uint8_t *)&little, MIN(size, sizeof little)});
}

void buffer_zeros(struct buffer *buffer, size_t count)
{
    memset(buffer_room(buffer, count), 0, count);
    buffer->size += count;
}

size_t buffer_open_block(struct buffer *buffer)
{
    buffer_byte(buffer, 0);
    return buffer->size;
}

/* Most blocks fit the one length byte that was left for them; the others move up. */
void buffer_close_block(struct buffer *buffer, size_t opened)
{
    const size_t size = buffer->size - opened;
    if (size < 0x80) {
        buffer->data[opened - 1] = (uint8_t)size;
        return;
    }
    size_t extra = 0;
    for (size_t rest = size >> 7; rest; rest >>= 7)
        extra++;
    buffer_room(buffer, extra + 10);
    memmove(buffer->data + opened + extra, buffer->data + opened, size);
    buffer->size = opened - 1;
    buffer_uleb(buffer, size);
    buffer->size += size;
}

void buffer_vformat(struct buffer *buffer, const char *format, va_list arguments)
{
    for (size_t needed = 64;;) {
        char *at = (char *)buffer_room(buffer, needed);
        const size_t room = buffer->capacity - buffer->size;
        va_list copy;
        va_copy(copy, arguments);
        const int length = vsnprintf(at, room, format, copy);
        va_end(copy);
        needed = length > 0 ? (size_t)length : 0;
        if (needed < room) {
            buffer->size += needed;
            return;
        }
    }
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(buffer, format, arguments);
    va_end(arguments);
}

void buffer_decimal(struct buffer *buffer, uint64_t value)
{
    uint8_t digits[20];
    size_t first = sizeof digits;
    do
        digits[--first] = (uint8_t)('0' + value % 10);
    while (value /= 10);
    buffer_append(buffer, (struct span){digits + first, sizeof digits - first});
}

static const uint8_t hex_digits[] = "0123456789abcdef";

void buffer_address(struct buffer *buffer, uint64_t address)
{
    uint8_t text[2 + 16];
    size_t first = sizeof text;
    do
        text[--first] = hex_digits[address % 16];
    while (address /= 16);
    text[--first] = 'x';
    text[--first] = '0';
    buffer_append(buffer, (struct span){text + first, sizeof text - first});
}

void buffer_hex(struct buffer *buffer, struct span bytes)
{
    for (size_t i = 0; i < bytes.size; i++) {
        buffer_byte(buffer, hex_digits[bytes.data[i] / 16]);
        buffer_byte(buffer, hex_digits[bytes.data[i] % 16]);
    }
}

const char *buffer_text(struct buffer *buffer)
{
    *buffer_room(buffer, 1) = 0;
    return (const char *)buffer->data;
}
