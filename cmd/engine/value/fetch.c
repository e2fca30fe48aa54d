/* Gathering a value's bytes. */
#include "cmd/engine/value/value.h"

/* The three arrays of a value, while they are filled. */
struct planes {
    uint8_t *bytes, *known, *synthetic;
    size_t size;
};

static struct planes contents_init(struct contents *contents, struct type type, size_t size)
{
    uint8_t *bytes = 3 * size <= sizeof contents->small
                         ? memset(contents->small, 0, sizeof contents->small)
                         : (contents->heap = allocate_zeroed(3, size));
    contents->value =
        (struct value){type, {bytes, size}, bytes + size, .synthetic = bytes + 2 * size};
    return (struct planes){bytes, bytes + size, bytes + 2 * size, size};
}

void contents_deinit(struct contents *contents)
{
    free(contents->heap);
}

bool array_length(struct frame_context *context, const struct type *array, uint64_t *out)
{
    *out = array->bound.size ? 0 : array->number;
    if (!array->bound.size)
        return true;
    AUTO_CONTENTS bound = {0};
    const struct type word = {TYPE_INTEGER, .size = context->program->process.arch->word_size};
    if (fetch_located(context, array->bound, word, &bound) != FETCH_OK ||
        !value_is_known(&bound.value))
        return false;
    *out = truncate_to((uint64_t)value_bits(&bound.value) + array->number, word.size);
    return true;
}

uint64_t size_of_type(struct frame_context *context, const struct type *type)
{
    uint64_t count = 1;
    struct type element = *type;
    for (int depth = 0; element.kind == TYPE_ARRAY && depth < 64; depth++) {
        uint64_t length;
        array_length(context, &element, &length);
        if (__builtin_mul_overflow(count, length, &count))
            return UINT64_MAX;
        element = type_get(context_pool(context), element.target);
    }
    return __builtin_mul_overflow(count, element.size, &count) ? UINT64_MAX : count;
}

static void copy_bits(struct planes to, uint64_t at, struct span from, uint64_t offset,
                      uint64_t count)
{
    count = MIN(count, from.size * 8 - MIN(offset, from.size * 8));
    if (count && (at | offset | count) % 8 == 0) {
        memcpy(to.bytes + at / 8, from.data + offset / 8, count / 8);
        memset(to.known + at / 8, 0xff, count / 8);
        return;
    }
    for (uint64_t i = 0; i < count; i++, at++, offset++) {
        to.bytes[at / 8] |= (uint8_t)((from.data[offset / 8] >> offset % 8 & 1) << at % 8);
        to.known[at / 8] |= (uint8_t)(1 << at % 8);
    }
}

static void copy_number(struct planes to, uint64_t at, unsigned __int128 number, size_t size,
                        uint64_t offset, uint64_t count)
{
    const uint64_t halves[] = {htole64((uint64_t)number), htole64((uint64_t)(number >> 64))};
    copy_bits(to, at, (struct span){(const uint8_t *)halves, size}, offset, count);
}

static bool copy_memory(struct frame_context *context, struct planes to, uint64_t at,
                        const struct piece *piece, uint64_t count)
{
    const size_t size = (piece->bit_offset % 8 + count + 7) / 8;
    uint8_t few[16];
    AUTO_FREE uint8_t *many = size > sizeof few ? reallocate(NULL, size, 1) : NULL;
    if (!context_read(context, piece->number + piece->bit_offset / 8, many ?: few, size))
        return false;
    copy_bits(to, at, (struct span){many ?: few, size}, piece->bit_offset % 8, count);
    return true;
}

/* A computed value may be narrower than its variable. The bytes beyond are zeros only if it cannot
 * be a negative number of 32 bits or more. */
static size_t known_size(const struct stack_value *value)
{
    return value->bits <= INT32_MAX ? sizeof value->bits : value->size;
}

static bool copy_piece(struct frame_context *context, struct planes to, uint64_t at,
                       const struct piece *piece, uint64_t count)
{
    const struct arch *arch = context->program->process.arch;
    unsigned __int128 number;
    if (piece->kind == PIECE_MEMORY)
        return copy_memory(context, to, at, piece, count);
    if (piece->kind == PIECE_REGISTER && context_register(context, piece->number, &number))
        copy_number(to, at, number, piece->number < arch->register_count ? arch->word_size : 16,
                    piece->bit_offset, count);
    else if (piece->kind == PIECE_VALUE)
        copy_number(to, at, piece->value.bits, known_size(&piece->value), piece->bit_offset, count);
    else if (piece->kind == PIECE_BYTES)
        copy_bits(to, at, piece->bytes, piece->bit_offset, count);
    else if (piece->kind == PIECE_SYNTHETIC)
        memset(to.synthetic + at / 8, 1, count / 8);
    return true;
}

static enum fetch_status gather(struct frame_context *context, const piece_array *pieces,
                                struct type type, struct contents *out)
{
    const uint64_t size = size_of_type(context, &type);
    if (size > MAX_VALUE_SIZE && pieces->count)
        return FETCH_TOO_LARGE;
    const struct planes planes = contents_init(out, type, MIN(size, MAX_VALUE_SIZE));
    uint64_t at = 0;
    array_each (piece, pieces) {
        const uint64_t count = MIN(piece->bit_size ?: UINT64_MAX, size * 8 - at);
        if (count && !copy_piece(context, planes, at, piece, count))
            return FETCH_UNREADABLE;
        at += count;
    }
    const struct piece *only = pieces->count == 1 ? pieces->items : NULL;
    if (only && only->kind == PIECE_MEMORY)
        out->value.address = only->number;
    if (only && only->kind == PIECE_SYNTHETIC && !only->number)
        out->value.referent = only->bytes;
    out->value.is_located = pieces->count > 1 || (only && only->kind != PIECE_MISSING);
    return FETCH_OK;
}

enum fetch_status fetch_located(struct frame_context *context, struct span location,
                                struct type type, struct contents *out)
{
    const struct pc_info *info = context_pc_info(context);
    const struct span expression = record_location_at(&info->record, location, info->address);
    piece_array pieces = {0};
    context->failure = READ_OK;
    const bool found = expression.size && context_locate(context, expression, &pieces);
    if (!found)
        pieces.count = 0;
    const enum fetch_status status = found || context->failure == READ_OK
                                         ? gather(context, &pieces, type, out)
                                         : FETCH_UNREADABLE;
    array_deinit(&pieces);
    return status;
}

enum fetch_status fetch_at(struct frame_context *context, uint64_t address, struct type type,
                           struct contents *out)
{
    struct piece piece = {PIECE_MEMORY, .number = address};
    return gather(context, &(piece_array){.items = &piece, .count = 1}, type, out);
}

void contents_of_number(unsigned __int128 number, struct type type, struct contents *out)
{
    const struct planes planes = contents_init(out, type, MIN(type.size, sizeof number));
    copy_number(planes, 0, number, sizeof number, 0, planes.size * 8);
    out->value.is_located = true;
}

struct value value_part(const struct value *whole, struct type type, uint64_t offset, uint64_t size)
{
    if (offset > whole->bytes.size || size > whole->bytes.size - offset)
        return (struct value){.type = type};
    return (struct value){type,
                          {whole->bytes.data + offset, size},
                          whole->known + offset,
                          whole->synthetic + offset,
                          whole->address ? whole->address + offset : 0,
                          .is_located = whole->is_located};
}

bool value_is_known(const struct value *value)
{
    for (size_t i = 0; i < value->bytes.size; i++)
        if (value->known[i] != 0xff)
            return false;
    return value->is_located;
}

bool value_is_absent(const struct value *value)
{
    for (size_t i = 0; i < value->bytes.size; i++)
        if (value->known[i] || value->synthetic[i])
            return false;
    return value->bytes.size || !value->is_located;
}

unsigned __int128 value_bits(const struct value *value)
{
    unsigned __int128 bits = 0;
    for (size_t i = MIN(value->bytes.size, sizeof bits); i--;)
        bits = bits << 8 | value->bytes.data[i];
    return bits;
}
