#include "cmd/engine/value/type.h"

const struct type unknown_type = {.target = &unknown_type, .owner = &unknown_type};

const struct type_source *type_source_of(struct program *program, const struct module *module,
                                         struct index *index)
{
    const uint64_t key = hash_mix(hash_mix(0, (uintptr_t)index), module->range.start);
    struct type_source *source = map_get(&program->types, key).pointer;
    if (!source) {
        source = arena_new(&program->type_arena, struct type_source);
        *source = (struct type_source){program, index, module->range.start};
        map_put_pointer(&program->types, key, source);
    }
    return source;
}

struct module *type_module(const struct type *type)
{
    const struct type_source *source = type->source;
    return source ? process_module_of_code(&source->program->process, source->module_start) : NULL;
}

static const struct type *read_type(const struct type_source *source, pool_id id, int depth)
{
    struct program *program = source->program;
    const uint64_t key = hash_mix(hash_mix(0, (uintptr_t)source), id);
    const struct type *known = map_get(&program->types, key).pointer;
    if (known || !id || depth > MAX_TYPE_DEPTH)
        return known ?: &unknown_type;
    const struct pool *pool = &source->index->pool;
    const struct type_record record = type_record_get(pool, id);
    struct type type = {record.kind,
                        record.flags,
                        record.size,
                        record.number,
                        pool_string(pool, record.name),
                        pool_string(pool, record.prefix),
                        .bound = record.bound,
                        .source = source,
                        .id = id};
    type.target = read_type(source, record.target, depth + 1);
    type.owner = read_type(source, record.owner, depth + 1);
    type.flags |= type.target->flags & TYPE_NEEDS_DETAIL;
    known = type_make(program, type);
    map_put_pointer(&program->types, key, (void *)known);
    return known;
}

const struct type *type_from(const struct type_source *source, pool_id id)
{
    return read_type(source, id, 0);
}

const struct type *type_strip(const struct type *type)
{
    while (type->kind == TYPE_TYPEDEF || type->kind == TYPE_QUALIFIED)
        type = type->target;
    return type;
}

const struct type *type_resolve(const struct type *type)
{
    type = type_strip(type);
    if (!(type->flags & TYPE_IS_INCOMPLETE) || type->kind == TYPE_ARRAY || !type->source ||
        !type->name)
        return type;
    struct program *program = type->source->program;
    if (program->leaves_declarations && type->kind != TYPE_ENUMERATION)
        return type;
    const struct type *definition =
        type->details->definition ?: type_find_definition(program, type);
    /* A search that was cut short proves nothing. */
    if (definition || !program->is_interrupted)
        type->details->definition = definition ?: type;
    return definition ?: type;
}

uint64_t type_size(const struct type *type)
{
    uint64_t count = 1;
    for (type = type_resolve(type); type->kind == TYPE_ARRAY; type = type_resolve(type->target))
        if (__builtin_mul_overflow(count, type->bound.size ? 0 : type->number, &count))
            return UINT64_MAX;
    return __builtin_mul_overflow(count, type->size, &count) ? UINT64_MAX : count;
}

static struct members read_members(const struct type_source *source, struct span records)
{
    const struct pool *pool = &source->index->pool;
    ARRAY(struct member) members = {0};
    struct member_record record;
    for (struct cursor in = cursor_over(records);
         cursor_left(&in) && member_record_next(&in, &record);)
        array_push(&members,
                   (struct member){record.kind, record.flags, pool_string(pool, record.name),
                                   pool_string(pool, record.symbol), type_from(source, record.type),
                                   record.number, record.bit_size, record.location});
    const struct members kept = {arena_copy(&source->program->type_arena, members.items,
                                            members.count * sizeof *members.items),
                                 members.count};
    array_deinit(&members);
    return kept;
}

static bool has_definition(const struct type *type)
{
    return type->source && (type->kind == TYPE_STRUCTURE || type->kind == TYPE_UNION);
}

/* A template's arguments come last in its definition. */
static const struct type_details *with_members(const struct type *type)
{
    static const struct type_details none;
    struct type_details *details = type->details;
    if (!type->source || details->has_members)
        return details ?: &none;
    struct index *index = type->source->index;
    const struct members all = read_members(
        type->source, has_definition(type) ? index_definition(index, type->id, DEFINITION_FIELDS)
                                           : type_record_get(&index->pool, type->id).members);
    size_t count = 0;
    while (count < all.count && all.items[count].kind < MEMBER_TYPE_ARGUMENT)
        count++;
    details->members = (struct members){all.items, count};
    details->arguments = (struct members){all.items + count, all.count - count};
    details->has_members = true;
    return details;
}

const struct members *type_members(const struct type *type)
{
    return &with_members(type_resolve(type))->members;
}

const struct members *type_arguments(const struct type *type)
{
    return &with_members(type_resolve(type))->arguments;
}

const struct members *type_declarations(const struct type *type)
{
    static const struct members none;
    type = type_resolve(type);
    if (!has_definition(type))
        return &none;
    if (!type->details->has_declarations)
        type->details->declarations = read_members(
            type->source, index_definition(type->source->index, type->id, DEFINITION_DECLARATIONS));
    type->details->has_declarations = true;
    return &type->details->declarations;
}

bool member_has_value(const struct member *member, unsigned __int128 value, uint64_t size,
                      bool is_signed)
{
    unsigned __int128 own =
        is_signed ? (unsigned __int128)(__int128)member->number : (uint64_t)member->number;
    if (member->location.size)
        own = (unsigned __int128)span_element(member->location, 1, 8) << 64 |
              span_element(member->location, 0, MIN(member->location.size, 8));
    return (size > 8 ? own : truncate_to((uint64_t)own, size)) == value;
}
