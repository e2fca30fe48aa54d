/* Numbers that are big-endian, or that fill only some of their bits. */
#include "cmd/engine/value/value.h"

static unsigned width_of(const struct type *type)
{
    return 8 * (unsigned)MIN(type->size, 16);
}

static unsigned __int128 in_other_order(const struct type *type, unsigned __int128 bits)
{
    if (!(type->storage.flags & STORAGE_IS_BIG_ENDIAN))
        return bits;
    unsigned __int128 reversed = 0;
    for (unsigned at = 0; at < width_of(type); at += 8)
        reversed = reversed << 8 | (uint8_t)(bits >> at);
    return reversed;
}

unsigned __int128 decode_bits(const struct type *type, unsigned __int128 stored)
{
    const int size = MIN(type->storage.bit_size, 128);
    unsigned __int128 bits = in_other_order(type, stored);
    if (!size)
        return bits;
    bits = low_bits(bits >> type->storage.bit_offset % 128, size);
    if ((type->flags & TYPE_IS_SIGNED) && bits >> (size - 1))
        bits |= low_bits(-((unsigned __int128)1 << (size - 1)), (int)width_of(type));
    return bits;
}

unsigned __int128 encode_bits(const struct type *type, unsigned __int128 number)
{
    if (type->storage.bit_size)
        number = low_bits(number, type->storage.bit_size) << type->storage.bit_offset % 128;
    return in_other_order(type, number);
}

static struct value decoded_complex(struct frame_context *context, const struct type *plain,
                                    struct span stored)
{
    const size_t half = stored.size / 2;
    uint8_t *bytes = arena_allocate(context->arena, stored.size);
    for (size_t i = 0; i < half; i++) {
        bytes[i] = stored.data[half - 1 - i];
        bytes[half + i] = stored.data[2 * half - 1 - i];
    }
    return value_of_bytes(plain, (struct span){bytes, stored.size});
}

struct value value_decoded(struct frame_context *context, struct value value)
{
    if (value.error || !type_is_encoded(type_strip(value.type)) || !value_is_known(&value))
        return value;
    struct type model = *type_strip(value.type);
    model.storage = (struct type_storage){0};
    const struct type *plain = type_make(context->program, model);
    return plain->kind == TYPE_COMPLEX ? decoded_complex(context, plain, value.bytes)
                                       : value_of_number(context, plain, value_bits(&value));
}
