/* Gathering a value's bytes. */
#include <inttypes.h>

#include "cmd/engine/value/globals.h"

/* The three arrays of a value, while they are filled. */
struct planes {
    uint8_t *bytes, *known, *synthetic;
};

struct value value_failure(struct frame_context *context, enum error_code code, const char *format,
                           ...)
{
    AUTO_ERROR error = {0};
    va_list arguments;
    va_start(arguments, format);
    error_vformat(&error, code, format, arguments);
    va_end(arguments);
    return (struct value){&unknown_type, .error = error_in_arena(context->arena, &error)};
}

struct value value_cancelled(void)
{
    static const struct error cancelled = {ERROR_CANCELLED, .message = "Quit"};
    return (struct value){&unknown_type, .error = &cancelled};
}

struct value value_not_known(const struct value *value)
{
    static const struct error unavailable = {ERROR_UNAVAILABLE,
                                             .message = "value is not available"};
    static const struct error optimized_out = {ERROR_OPTIMIZED_OUT,
                                               .message = "value has been optimized out"};
    return (struct value){&unknown_type,
                          .error = value->is_unavailable ? &unavailable : &optimized_out};
}

struct value value_unreadable(struct frame_context *context)
{
    AUTO_ERROR error = {0};
    if (context->failure == READ_NOT_KEPT)
        error_format(&error, ERROR_FAULT,
                     "memory at address 0x%" PRIx64 " was not kept from the stream",
                     context->failed_address);
    else
        error_fault(&error, context->failed_address);
    error.address = context->failed_address;
    return (struct value){&unknown_type, .error = error_in_arena(context->arena, &error)};
}

static struct value too_large(struct frame_context *context, const struct type *type)
{
    const bool has_name = type->name != NULL;
    return value_failure(
        context, ERROR_LIMIT,
        "value %s%s%srequires %" PRIu64 " bytes, which is more than max-value-size%s",
        has_name ? "of type `" : "", has_name ? type->name : "", has_name ? "' " : "",
        type_size(type),
        context->program->max_value_size == LARGEST_VALUE_SIZE ? " can be (256 MB)" : "");
}

struct value value_at(const struct type *type, uint64_t address)
{
    return (struct value){type, .address = address, .in_memory = true, .is_lazy = true,
                          .is_located = true};
}

struct value value_of_bytes(const struct type *type, struct span bytes)
{
    return (struct value){type, .bytes = bytes, .is_located = true};
}

struct value value_of_copy(struct frame_context *context, const struct type *type,
                           struct span bytes)
{
    bytes.data = arena_copy(context->arena, bytes.data, bytes.size);
    return value_of_bytes(type, bytes);
}

struct value value_of_number(struct frame_context *context, const struct type *type,
                             unsigned __int128 number)
{
    if (type_is_encoded(type_strip(type)))
        number = encode_bits(type_strip(type), number);
    const uint64_t halves[] = {htole64((uint64_t)number), htole64((uint64_t)(number >> 64))};
    const size_t size = MIN(type_size(type), sizeof halves);
    return value_of_bytes(type, (struct span){arena_copy(context->arena, halves, size), size});
}

struct value value_fetch(struct frame_context *context, struct value value)
{
    if (value.is_lazy)
        value = value_settle(context, value);
    if (!value.is_lazy)
        return value;
    const uint64_t size = type_strip(value.type)->kind == TYPE_FUNCTION ? 0 : type_size(value.type);
    if (size > context->program->max_value_size)
        return too_large(context, value.type);
    uint8_t *bytes = arena_allocate(context->arena, size);
    if (size && !read_elements(context, value.type, value.address, bytes))
        return value_unreadable(context);
    value.bytes = (struct span){bytes, size};
    value.is_lazy = false;
    return value;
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

static struct value gather(struct frame_context *context, const piece_array *pieces,
                           const struct type *type)
{
    const struct piece *only = pieces->count == 1 ? pieces->items : NULL;
    const uint64_t size = type_size(type);
    if (only && only->kind == PIECE_MEMORY && !only->bit_offset &&
        (!only->bit_size || only->bit_size / 8 >= size))
        return value_at(type, only->number);
    if (!pieces->count || (only && only->kind == PIECE_MISSING))
        return (struct value){type, .is_unavailable = context->lacks_register};
    if (size > context->program->max_value_size)
        return too_large(context, type);
    uint8_t *bytes = arena_allocate(context->arena, 3 * size);
    const struct planes planes = {bytes, bytes + size, bytes + 2 * size};
    uint64_t at = 0;
    array_each (piece, pieces) {
        const uint64_t count = MIN(piece->bit_size ?: UINT64_MAX, size * 8 - at);
        if (count && !copy_piece(context, planes, at, piece, count))
            return value_unreadable(context);
        at += count;
    }
    struct value value = {type,
                          .bytes = {bytes, size},
                          planes.known,
                          planes.synthetic,
                          .is_located = true,
                          .is_unavailable = context->lacks_register};
    value.in_register = only && only->kind == PIECE_REGISTER;
    if (value.in_register)
        value.register_number = only->number;
    if (only && only->kind == PIECE_SYNTHETIC) {
        value.referent = only->bytes;
        value.referent_offset = only->number;
    }
    return value;
}

/* The addresses of a location list are relative to `record`'s entry. */
static struct value locate(struct frame_context *context, const struct record *record,
                           struct span location, const struct type *type)
{
    const struct span expression = context_choose_location(context, record, location);
    piece_array pieces = {0};
    context->failure = READ_OK;
    context->lacks_register = false;
    const bool found = expression.size && context_locate(context, expression, &pieces);
    if (!found)
        pieces.count = 0;
    if (!found && expression.size && context->failure == READ_OK &&
        context->program->target->is_unstarted) {
        array_deinit(&pieces);
        struct value unknown = value_error(context, "Cannot read that variable without registers");
        unknown.type = type;
        return unknown;
    }
    if (found && record->language == DW_LANG_Go)
        context->program->runtimes.language->check_location(context, location, type, &pieces);
    const struct value value = found || context->failure == READ_OK ? gather(context, &pieces, type)
                                                                    : value_unreadable(context);
    array_deinit(&pieces);
    return value;
}

struct value value_of_bound(struct frame_context *context, struct span location,
                            const struct type *type)
{
    return locate(context, &(struct record){0}, location, type);
}

struct value value_unsettled(struct frame_context *context, struct span location,
                             const struct type *type)
{
    const struct record *record = &context_pc_info(context)->record;
    return local_as_linked(context, record->language,
                           locate(context, record, location, type_in_context(context, type)));
}

struct value value_located(struct frame_context *context, struct span location,
                           const struct type *type)
{
    if (!type_has_shape(type))
        return value_unsettled(context, location, type);
    const struct value object = value_unsettled(context, location, type);
    if (object.in_memory || object.error)
        return value_settle(context, object);
    /* A constant, or what lies in registers, cannot be gathered until its size is known. */
    const struct value shaped = value_settle(context, (struct value){.type = type});
    return shaped.error || shaped.is_located || type_has_shape(shaped.type)
               ? shaped
               : value_unsettled(context, location, shaped.type);
}

static void settle_length(struct frame_context *context, struct type *array)
{
    const struct type word = {TYPE_INTEGER, .size = context->program->process.arch->word_size};
    __int128 bound;
    const bool is_known =
        value_number(context, value_of_bound(context, array->bound, &word), &bound);
    array->number = is_known ? truncate_to((uint64_t)bound + array->number, word.size) : 0;
    array->flags |= is_known ? 0 : TYPE_HAS_LOST_BOUND;
    array->bound = (struct span){0};
}

static bool has_variable_size(const struct type *type)
{
    return type->storage.flags & STORAGE_HAS_VARIABLE_SIZE;
}

const struct type *type_in_context(struct frame_context *context, const struct type *type)
{
    const struct type *inner = type;
    while (inner != &unknown_type && !inner->bound.size && !has_variable_size(inner) &&
           inner->kind != TYPE_FUNCTION)
        inner = inner->target;
    if ((!inner->bound.size && !has_variable_size(inner)) || is_shape(inner->bound))
        return type;
    if (has_variable_size(type))
        return structure_in_context(context, type);
    struct type settled = *type;
    settled.target = type_in_context(context, type->target);
    if (type->bound.size)
        settle_length(context, &settled);
    return type_make(context->program, settled);
}

bool value_is_known(const struct value *value)
{
    for (size_t i = 0; value->known && i < value->bytes.size; i++)
        if (value->known[i] != 0xff)
            return false;
    return value->is_located && !value->is_lazy;
}

bool value_is_absent(const struct value *value)
{
    for (size_t i = 0; i < value->bytes.size; i++)
        if (!value->known || value->known[i] || (value->synthetic && value->synthetic[i]))
            return false;
    return value->bytes.size || !value->is_located;
}

bool value_is_synthetic(const struct value *value)
{
    return value->bytes.size && value->synthetic && value->synthetic[0];
}

unsigned __int128 value_bits(const struct value *value)
{
    unsigned __int128 bits = 0;
    for (size_t i = MIN(value->bytes.size, sizeof bits); i--;)
        bits = bits << 8 | value->bytes.data[i];
    const struct type *type = value->type ? type_strip(value->type) : &unknown_type;
    return type_is_encoded(type) ? decode_bits(type, bits) : bits;
}

bool value_number(struct frame_context *context, struct value value, __int128 *out)
{
    value = value_fetch(context, value);
    if (!value_is_known(&value) || !value.bytes.size || value.bytes.size > sizeof *out)
        return false;

    const unsigned __int128 bits = value_bits(&value);
    *out = type_strip(value.type)->flags & TYPE_IS_SIGNED ? sign_extend_wide(bits, value.bytes.size)
                                                          : (__int128)bits;
    return true;
}
