/* The parts of an object, and what a pointer leads to. */
#include "cmd/engine/value/globals.h"

static struct value slice(struct value whole, const struct type *type, uint64_t offset,
                          uint64_t size)
{
    if (whole.error)
        return whole;
    const bool fits = offset <= whole.bytes.size && size <= whole.bytes.size - offset;
    if (whole.in_memory && (whole.is_lazy || !fits))
        return value_at(type, whole.address + offset);
    if (!fits)
        return (struct value){type, .is_unavailable = whole.is_unavailable};
    whole.type = type;
    whole.bytes = span_slice(whole.bytes, offset, size);
    whole.known = whole.known ? whole.known + offset : NULL;
    whole.synthetic = whole.synthetic ? whole.synthetic + offset : NULL;
    whole.address += offset;
    return whole;
}

struct value value_part(struct value whole, const struct type *type, uint64_t offset)
{
    return slice(whole, type, offset, whole.is_lazy ? 0 : type_size(type));
}

static struct value bit_field(struct frame_context *context, struct value object,
                              const struct member *field)
{
    const uint64_t offset = (uint64_t)field->number, size = field->bit_size;
    if (size > 128 - offset % 8)
        return value_error(context, "fastbt does not read a bit field of %ju bits.", size);
    const uint8_t order = type_strip(field->type)->storage.flags & STORAGE_IS_BIG_ENDIAN;
    const struct type bytes = {TYPE_INTEGER, .size = (offset % 8 + size + 7) / 8,
                               .storage.flags = order};
    /* In big-endian order the offset counts from the highest bit. */
    const uint64_t shift = order ? 8 * bytes.size - offset % 8 - size : offset % 8;
    const struct value part = value_fetch(context, value_part(object, &bytes, offset / 8));
    if (part.error)
        return part;
    const struct value mask = {&bytes, .bytes = {part.known, part.bytes.size}};
    const unsigned __int128 ones = ~(unsigned __int128)0 >> (128 - size);
    if (!part.is_located || (part.known && (value_bits(&mask) >> shift & ones) != ones))
        return (struct value){.type = field->type};
    unsigned __int128 bits = value_bits(&part) >> shift & ones;
    if ((type_strip(field->type)->flags & TYPE_IS_SIGNED) && bits >> (size - 1))
        bits |= ~ones;
    struct value value = value_of_number(context, field->type, bits);
    const uint64_t word = MAX(8 * MIN(value.bytes.size, 16), 8);
    value.is_packed = object.in_memory;
    value.address =
        object.address + (offset - offset % (offset % word + size <= word ? word : 8)) / 8;
    return value;
}

static struct value computed_member(struct frame_context *context, struct value object,
                                    const struct member *base)
{
    unsigned __int128 address;
    if (!object.in_memory || !base->location.size)
        return (struct value){.type = base->type};
    context->failure = READ_OK;
    if (context_compute(context, base->location, &object.address, &address))
        return value_at(base->type, (uint64_t)address);
    return context->failure == READ_OK ? (struct value){.type = base->type}
                                       : value_unreadable(context);
}

static struct value static_member(struct frame_context *context, const struct type *owner,
                                  const struct member *member)
{
    struct module *module = type_module(context->program, owner);
    struct frame_context outside = context_in_module(context, module);
    if (!module)
        return (struct value){.type = member->type};
    if (member->location.size)
        return value_located(&outside, member->location, member->type);

    struct value defined;
    if (owner->name && member->name &&
        global_static_member(context, module, owner->name, member, &defined))
        return defined;
    return value_located(&outside, member->location, member->type);
}

struct value value_member(struct frame_context *context, struct value object,
                          const struct member *member)
{
    if (object.error)
        return object;
    if (member->kind == MEMBER_STATIC)
        return static_member(context, type_resolve(object.type), member);
    if (member->kind == MEMBER_VIRTUAL_BASE)
        return computed_member(context, object, member);
    if (member->kind == MEMBER_VARIANT || member->kind == MEMBER_DEFAULT_VARIANT)
        return value_part(object, member->type, 0);
    if (member->number == COMPUTED_OFFSET)
        return computed_member(context, object, member);
    if (type_has_shape(member->type))
        return value_shaped_member(context, object, member->type, (uint64_t)member->number / 8);
    if (member->bit_size)
        return bit_field(context, object, member);
    return value_part(object, type_in_context(context, member->type), (uint64_t)member->number / 8);
}

const struct member *value_variant(struct frame_context *context, struct value object)
{
    struct value discriminant = {&unknown_type, .is_located = true};
    const struct member *chosen = NULL;
    array_each (member, type_members(object.type)) {
        if (member->kind == MEMBER_DISCRIMINANT)
            discriminant = value_fetch(context, value_member(context, object, member));
        else if (member->kind == MEMBER_DEFAULT_VARIANT
                     ? !chosen
                     : member->kind == MEMBER_VARIANT &&
                           member_has_value(member, value_bits(&discriminant),
                                            discriminant.bytes.size,
                                            type_strip(discriminant.type)->flags & TYPE_IS_SIGNED))
            chosen = member;
    }
    return value_is_known(&discriminant) ? chosen : NULL;
}

struct member_search {
    struct frame_context *context;
    const char *name;
    int budget;
    size_t found;
    struct value value;
    const struct member *member;
};

/* One member can be reached by several ways, if it is static or lies in a virtual base. */
static void note_found(struct member_search *search, const struct member *member,
                       struct value value)
{
    const bool is_same = search->found && search->member == member &&
                         (member->kind == MEMBER_STATIC || !value.in_memory ||
                          search->value.address == value.address);
    if (is_same)
        return;
    search->found++;
    search->member = member;
    search->value = value;
}

/* An object that cannot be read still has its members, and they have its error. */
static struct value member_or_error(struct frame_context *context, struct value object,
                                    const struct type *type, const struct member *member)
{
    if (member->kind == MEMBER_STATIC)
        return static_member(context, type_resolve(type), member);
    return value_member(context, object, member);
}

/* A class's own members hide those of its bases. */
static void search_members(struct member_search *search, struct value object,
                           const struct type *type, int depth)
{
    const struct members *members =
        search->budget-- > 0 && depth < MAX_TYPE_DEPTH ? type_members(type) : NULL;
    const size_t found = search->found;
    for (size_t i = 0; members && i < members->count; i++) {
        const struct member *member = &members->items[i];
        if (member->kind != MEMBER_FIELD && member->kind != MEMBER_STATIC)
            continue;
        if (member->name && strcmp(member->name, search->name) == 0) {
            note_found(search, member, member_or_error(search->context, object, type, member));
            return;
        }
        if (!member->name && type_is_aggregate(member->type))
            search_members(search, value_member(search->context, object, member), member->type,
                           depth + 1);
        if (search->found > found)
            return;
    }
    for (size_t i = 0; members && i < members->count && member_is_base(&members->items[i]); i++)
        search_members(search, value_member(search->context, object, &members->items[i]),
                       members->items[i].type, depth + 1);
}

bool value_find_member(struct frame_context *context, struct value object, const char *name,
                       struct value *out)
{
    struct member_search search = {context, name, .budget = MAX_PARTS_VISITED};
    if (!object.error)
        search_members(&search, object, object.type, 0);
    *out = object.error ? object : search.value;
    if (search.found > 1)
        *out = value_error(context, "Request for member '%s' is ambiguous in type '%s'.", name,
                           type_resolve(object.type)->name ?: "?");
    return search.found || object.error;
}

static struct value synthetic_referent(struct frame_context *context, struct value pointer,
                                       const struct type *target)
{
    const uint64_t size = type_size(target), offset = pointer.referent_offset;
    if (!offset)
        return value_located(context, pointer.referent, target);
    const struct type *bytes =
        type_make(context->program, (struct type){TYPE_UNKNOWN, .size = offset + size});
    return value_part(value_located(context, pointer.referent, bytes), target, offset);
}

struct value value_dereference(struct frame_context *context, struct value pointer)
{
    pointer = value_fetch(context, pointer);
    if (pointer.error)
        return pointer;
    const struct type *target = type_in_context(context, type_strip(pointer.type)->target);
    if (value_is_synthetic(&pointer))
        return synthetic_referent(context, pointer, target);
    if (!value_is_known(&pointer))
        return value_not_known(&pointer);
    return value_settle(context, value_at(target, (uint64_t)value_bits(&pointer)));
}
