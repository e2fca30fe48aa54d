#include "cmd/engine/value/type.h"

const struct type unknown_type = {.target = &unknown_type, .owner = &unknown_type};

void type_hold(const struct type *type)
{
    if (type->details)
        program_hold(type->details->home);
}

void type_release(const struct type *type)
{
    if (type->details)
        program_release(type->details->home);
}

enum type_kind type_kind_of(const struct type *type)
{
    return type->kind;
}

const struct type *type_target(const struct type *type)
{
    return type->target;
}

static const struct type_source *source_at(struct program *program, uint64_t module_start,
                                           struct index *index)
{
    const uint64_t key = hash_mix(hash_mix(0, (uintptr_t)index), module_start);
    struct type_source *source = map_get(&program->types, key).pointer;
    if (!source) {
        source = arena_new(&program->lasting, struct type_source);
        *source = (struct type_source){program, index, module_start};
        map_put_pointer(&program->types, key, source);
    }
    return source;
}

const struct type_source *type_source_of(struct program *program, const struct module *module,
                                         struct index *index)
{
    return source_at(program, module->range.start, index);
}

static bool is_same_build(const struct elf_file *a, const struct elf_file *b)
{
    return a->build_id.size ? span_equal(a->build_id, b->build_id) : is_same_file(a->path, b->path);
}

struct module *type_module(struct program *program, const struct type *type)
{
    const struct type_source *source = type->source;
    if (!source)
        return NULL;
    struct module *module = process_module_of_code(&program->process, source->module_start);
    if (!module || source->program == program)
        return module;
    const struct binary *binary = module_binary(&program->process, module);
    return binary && is_same_build(binary->elf, source->index->binary->elf) ? module : NULL;
}

struct type *type_allocate(struct program *home, struct type model)
{
    model.target = model.target ?: &unknown_type;
    model.owner = model.owner ?: &unknown_type;
    model.details = arena_new(&home->lasting, struct type_details);
    model.details->home = home;
    return arena_copy(&home->lasting, &model, sizeof model);
}

static struct members read_members(const struct type_source *source, struct span records,
                                   int depth);

/* The bytes of a vector are numbers, not text. */
static const struct type *as_lane(struct program *program, const struct type *element)
{
    if (element->kind != TYPE_CHARACTER)
        return element;
    return type_make(
        program, (struct type){TYPE_INTEGER, element->flags, element->size, .name = element->name});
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
    struct type model = {record.kind,
                         record.flags,
                         record.size,
                         record.number,
                         pool_string(pool, record.name),
                         pool_string(pool, record.prefix),
                         .bound = record.bound,
                         .bookmark = record.bookmark,
                         .source = source,
                         .id = id,
                         .storage = record.storage};
    model.target = read_type(source, record.target, depth + 1);
    /* To gdb a virtual table's entry is an `int (*)(void)`, and no expression knows this name. */
    if (model.kind == TYPE_POINTER && strcmp(model.name ?: "", "__vtbl_ptr_type") == 0) {
        model.name = NULL;
        model.target = type_make(
            program, (struct type){TYPE_FUNCTION, .size = 1, .target = model.target->target});
    }
    if (model.kind == TYPE_ARRAY && (model.flags & TYPE_IS_VECTOR))
        model.target = as_lane(program, model.target);
    model.owner = read_type(source, record.owner, depth + 1);
    model.flags |= model.target->flags & TYPE_NEEDS_DETAIL;
    struct type *type = type_allocate(program, model);
    map_put_pointer(&program->types, key, type);
    /* A user may keep it, and without a bookmark its enumerators or parameters could not be found
     * again if the cache later proved damaged. */
    if (program->lends_types && record.members.size && id < pool->stored_size) {
        type->details->members = read_members(source, record.members, depth + 1);
        type->details->has_members = true;
    }
    return type;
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

const struct type *type_unqualified(const struct type *type)
{
    while (type->kind == TYPE_QUALIFIED)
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
    if (type->details->definition)
        return type->details->definition;
    const struct type *definition;
    /* The type may be of another program than the one that is being asked. */
    until_sound (program)
        definition = type_find_definition(program, type) ?: type;
    if (program_is_sound(program))
        type->details->definition = definition;
    return definition;
}

uint64_t type_size(const struct type *type)
{
    uint64_t count = 1;
    for (type = type_resolve(type); type->kind == TYPE_ARRAY; type = type_resolve(type->target))
        if (__builtin_mul_overflow(count, type->bound.size ? 0 : type->number, &count))
            return UINT64_MAX;
    return __builtin_mul_overflow(count, type->size, &count) ? UINT64_MAX : count;
}

bool type_has_known_size(const struct type *type)
{
    for (type = type_strip(type);; type = type_strip(type->target)) {
        if (type == &unknown_type || type->bound.size || (type->flags & TYPE_HAS_LOST_BOUND) ||
            (type->kind == TYPE_ARRAY && (type->flags & TYPE_IS_INCOMPLETE)) ||
            (type->storage.flags & STORAGE_HAS_VARIABLE_SIZE))
            return false;
        if (type->kind != TYPE_ARRAY)
            return true;
    }
}

static struct members read_members(const struct type_source *source, struct span records, int depth)
{
    const struct pool *pool = &source->index->pool;
    ARRAY(struct member) members = {0};
    struct member_record record;
    for (struct cursor in = cursor_over(records);
         cursor_left(&in) && member_record_next(&in, &record);)
        array_push(&members,
                   (struct member){record.kind, record.flags, pool_string(pool, record.name),
                                   pool_string(pool, record.symbol),
                                   read_type(source, record.type, depth), record.number,
                                   record.bit_size, record.location});
    const struct members kept = {
        arena_copy(&source->program->lasting, members.items, members.count * sizeof *members.items),
        members.count};
    array_deinit(&members);
    return kept;
}

/* A type outlives the cache file that it was read from. If that is damaged, the definition comes
 * from DWARF, through the index that takes its place. An index for backtraces has few definitions,
 * and leaves the others to the detailed one. */
static struct members read_definition(const struct type *type, enum definition_part part)
{
    const struct type_source *source = type->source;
    struct index *index = source->index;
    struct session *session = source->program->session;
    if (!type->bookmark.size)
        return (struct members){0};
    if (!index->cache.is_damaged &&
        (index->detail == RECORD_LOCALS || index_knows_definition(index, type->id, part))) {
        const struct members members =
            read_members(source, index_definition(index, type->id, part), 0);
        if (!index->cache.is_damaged)
            return members;
    }
    if (index->detail != RECORD_LOCALS)
        index = session_index(session, index->binary, RECORD_LOCALS);
    else
        index = session_sound_index(session, index);
    return read_members(source_at(source->program, source->module_start, index),
                        index_definition(index, index_add_aggregate(index, type->bookmark), part),
                        0);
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
    const struct type_source *source = type->source;
    const struct members all =
        has_definition(type)
            ? read_definition(type, DEFINITION_FIELDS)
            : read_members(source, type_record_get(&source->index->pool, type->id).members, 0);
    size_t count = 0;
    while (count < all.count && all.items[count].kind < MEMBER_TYPE_ARGUMENT)
        count++;
    details->members = (struct members){all.items, count};
    if (count < all.count)
        details->arguments = (struct members){all.items + count, all.count - count};
    details->has_members = !program_is_cancelled(source->program);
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
    if (!type->details->has_declarations) {
        type->details->declarations = read_definition(type, DEFINITION_DECLARATIONS);
        type->details->has_declarations = !program_is_cancelled(type->source->program);
    }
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

bool type_is_of_standard_library(const struct type *type)
{
    static const char *const namespaces[] = {"std::", "core::", "alloc::", "__gnu_cxx::"};
    for (size_t i = 0; i < COUNT_OF(namespaces); i++)
        if (starts_with(type->prefix ?: "", namespaces[i]) ||
            starts_with(type->name ?: "", namespaces[i]))
            return true;
    return false;
}
