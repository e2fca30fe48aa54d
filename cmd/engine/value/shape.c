/* Arrays that have a shape: their bounds in this call, and elements that lie apart. */
#include "cmd/engine/value/value.h"

/* False if it cannot be known. `initial` is as for context_compute. */
static bool property_value(struct frame_context *context, const struct property *property,
                           const uint64_t *initial, int64_t *out)
{
    unsigned __int128 bits;
    __int128 number;
    *out = property->number;
    if (property->kind == PROPERTY_COMPUTED) {
        if (!context_compute(context, property->code, initial, &bits))
            return false;
        *out = sign_extend((uint64_t)bits, context->program->process.arch->word_size);
    } else if (property->kind == PROPERTY_STORED) {
        const struct type integer = {TYPE_INTEGER, TYPE_IS_SIGNED,
                                     .size = MIN((uint64_t)property->number, sizeof *out)};
        if (!value_number(context, value_of_bound(context, property->code, &integer), &number))
            return false;
        *out = (int64_t)number;
    }
    return property->kind >= PROPERTY_CONSTANT && property->kind <= PROPERTY_STORED;
}

static uint64_t extent_of(int64_t lower, int64_t upper)
{
    return upper < lower ? 0 : (uint64_t)upper - (uint64_t)lower + 1;
}

uint64_t type_stride(const struct type *array)
{
    return array->dimension.is_strided ? (uint64_t)array->dimension.stride
                                       : type_size(array->target);
}

const struct type *type_dimension_of(struct program *program, struct type model, uint64_t stride)
{
    model.kind = TYPE_ARRAY;
    model.dimension.is_strided = stride != type_size(model.target);
    model.dimension.stride = model.dimension.is_strided ? (int64_t)stride : 0;
    return type_make(program, model);
}

/* Fills in the length, the lower bound, and the stride if there is one. */
static bool settle_subrange(struct frame_context *context, const struct subrange *subrange,
                            const uint64_t *initial, struct type *out, int64_t *stride)
{
    int64_t number;
    if (!property_value(context, &subrange->lower, initial, &out->dimension.lower) ||
        (subrange->stride.kind && !property_value(context, &subrange->stride, initial, stride)))
        return false;
    if (!subrange->upper.kind && !subrange->count.kind) {
        out->flags |= TYPE_IS_INCOMPLETE;
        return true;
    }
    if (!property_value(context, subrange->upper.kind ? &subrange->upper : &subrange->count,
                        initial, &number))
        return false;
    out->number = extent_of(subrange->upper.kind ? out->dimension.lower : 1, number);
    return true;
}

static const struct type *settle_type(struct frame_context *context, const struct type *type,
                                      const struct shape *shape, int depth);

/* An array's elements may be strings, whose length is a shape too. */
static const struct type *settle_element(struct frame_context *context, const struct type *type,
                                         int depth)
{
    struct shape shape;
    if (!type_has_shape(type))
        return type_in_context(context, type);
    type = type_strip(type);
    return depth < MAX_RANK && shape_read(type->bound, &shape) && !shape.data.kind &&
                   !shape.allocated.kind && !shape.associated.kind
               ? settle_type(context, type, &shape, depth + 1)
               : NULL;
}

/* One array type for each dimension, the slowest outermost. NULL if a bound cannot be known. */
static const struct type *settle_type(struct frame_context *context, const struct type *type,
                                      const struct shape *shape, int depth)
{
    const struct type *settled = settle_element(context, type->target, depth);
    int64_t rank = (int64_t)shape->count, stride = settled ? (int64_t)type_size(settled) : 0;
    if (!settled || (shape->rank.kind && !property_value(context, &shape->rank, NULL, &rank)) ||
        (shape->stride.kind && !property_value(context, &shape->stride, NULL, &stride)) ||
        (uint64_t)rank > MAX_RANK)
        return NULL;
    for (uint64_t i = 0; i < (uint64_t)rank; i++) {
        const struct subrange *subrange = &shape->subranges[shape->rank.kind ? 0 : i];
        struct type array = {.target = settled, .dimension.is_string = shape->is_string};
        if (!settle_subrange(context, subrange, shape->rank.kind ? &i : NULL, &array, &stride))
            return NULL;
        if (shape->is_string)
            array.number /= MAX(type_size(settled), 1);
        if (i + 1 == (uint64_t)rank)
            array.owner = type;
        settled = type_dimension_of(context->program, array, (uint64_t)stride);
        stride = (int64_t)((uint64_t)stride * array.number);
    }
    return settled;
}

static struct value without_elements(struct frame_context *context, struct value object,
                                     enum presence presence)
{
    const struct type *declared = type_strip(object.type);
    const struct type *type = type_make(
        context->program, (struct type){TYPE_ARRAY, .target = declared->target, .owner = declared,
                                        .dimension.presence = presence});
    return (struct value){type, .in_memory = object.in_memory, .is_located = true};
}

static struct value lost(const struct type *type)
{
    return (struct value){.type = type};
}

static struct value follow_descriptor(struct frame_context *context, struct value object,
                                      const struct shape *shape)
{
    int64_t is_allocated = true, is_associated = true, address = 0;
    if ((shape->allocated.kind &&
         !property_value(context, &shape->allocated, NULL, &is_allocated)) ||
        (shape->associated.kind &&
         !property_value(context, &shape->associated, NULL, &is_associated)))
        return lost(object.type);
    if (!is_allocated || !is_associated)
        return without_elements(context, object, is_allocated ? NOT_ASSOCIATED : NOT_ALLOCATED);
    const struct type *type = settle_type(context, type_strip(object.type), shape, 0);
    if (!type || (shape->data.kind && !property_value(context, &shape->data, NULL, &address)))
        return lost(object.type);
    if (!shape->data.kind)
        return type_is_strided(type) && object.in_memory ? value_at(type, object.address)
               : type_is_strided(type)                   ? lost(type)
                                                         : value_part(object, type, 0);
    return value_at(type,
                    truncate_to((uint64_t)address, context->program->process.arch->word_size));
}

struct value value_settle(struct frame_context *context, struct value object)
{
    struct shape shape;
    if (object.error || !type_has_shape(object.type))
        return object;
    if (!shape_read(type_strip(object.type)->bound, &shape))
        return lost(&unknown_type);
    /* A descriptor that is not in memory is read from its bytes, at an address that nothing has. */
    struct frame_context inner = *context;
    inner.failure = READ_OK;
    inner.has_object = object.in_memory || value_is_known(&object);
    inner.object_address = object.in_memory ? object.address : 0;
    inner.object_bytes = object.in_memory || !inner.has_object ? (struct span){0} : object.bytes;
    struct value settled = follow_descriptor(&inner, object, &shape);
    settled.origin = object.origin;
    return inner.failure == READ_OK ? settled : value_unreadable(&inner);
}

struct value value_shaped_member(struct frame_context *context, struct value object,
                                 const struct type *type, uint64_t offset)
{
    /* How large it is, only its shape will tell. */
    const struct type rest = {TYPE_UNKNOWN,
                              .size = object.bytes.size - MIN(offset, object.bytes.size)};
    struct value member = value_part(object, &rest, offset);
    member.type = type;
    return value_settle(context, member);
}

bool type_is_strided(const struct type *type)
{
    for (type = type_strip(type); type->kind == TYPE_ARRAY; type = type_strip(type->target))
        if (type->dimension.is_strided)
            return true;
    return false;
}

struct value value_element(struct value array, uint64_t index)
{
    const struct type *type = type_strip(array.type);
    struct value element = value_part(array, type->target, index * type_size(type->target));
    if (element.in_memory)
        element.address = array.address + index * type_stride(type);
    return element;
}

bool read_elements(struct frame_context *context, const struct type *type, uint64_t address,
                   uint8_t *into)
{
    if (!type_is_strided(type))
        return context_read(context, address, into, type_size(type));
    type = type_strip(type);
    const uint64_t size = type_size(type->target), stride = type_stride(type);
    for (uint64_t i = 0; i < type->number; i++)
        if (!read_elements(context, type->target, address + i * stride, into + i * size))
            return false;
    return true;
}
