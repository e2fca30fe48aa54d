/* The members of the pool's structures and unions, and the types of functions: from the cache, or
 * from DWARF. */
#include "dwarf/info/bookmark.h"
#include "dwarf/info/unit_ranges.h"
#include "index/go_types.h"
#include "index/index.h"
#include "index/records/builder.h"

/* In the cache file: a key of 8 bytes and a blob's id of 4, sorted by key. */
enum { STORED_SIZE = 12 };

struct definition {
    uint64_t key;
    pool_id members;
};

static uint64_t key_of(pool_id aggregate, enum definition_part part)
{
    return (uint64_t)aggregate << 1 | part;
}

static size_t stored_count(const struct index *index)
{
    return index->cache.parts[PART_DEFINITIONS].size / STORED_SIZE;
}

static struct definition stored_definition(struct index *index, size_t number)
{
    struct cursor in = cursor_over(
        cache_file_bytes(&index->cache, PART_DEFINITIONS, number * STORED_SIZE, STORED_SIZE));
    const uint64_t key = cursor_u64(&in);
    return (struct definition){key, cursor_u32(&in)};
}

static bool find(struct index *index, uint64_t key, pool_id *out)
{
    const uint64_t added = map_get(&index->definitions, key).number;
    *out = (pool_id)(added - 1);
    for (size_t low = 0, high = stored_count(index); !added && low < high;) {
        const size_t middle = low + (high - low) / 2;
        const struct definition definition = stored_definition(index, middle);
        *out = definition.members;
        if (definition.key == key)
            return true;
        if (definition.key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return added;
}

static void remember(struct index *index, uint64_t key, pool_id id)
{
    pthread_mutex_lock(&index->lock);
    map_put_number(&index->definitions, key, (uint64_t)id + 1);
    pthread_mutex_unlock(&index->lock);
}

static pool_id define(struct index *index, struct builder *builder, const struct die *die,
                      pool_id aggregate, enum definition_part part)
{
    AUTO_BUFFER members = {0};
    write_definition(builder, die, part, &members);
    const pool_id id = pool_add(&index->pool, buffer_span(&members));
    remember(index, key_of(aggregate, part), id);
    return id;
}

bool index_knows_definition(struct index *index, pool_id aggregate, enum definition_part part)
{
    pool_id members;
    return find(index, key_of(aggregate, part), &members);
}

struct span index_definition(struct index *index, pool_id aggregate, enum definition_part part)
{
    pool_id members;
    if (find(index, key_of(aggregate, part), &members))
        return pool_get(&index->pool, members);
    const struct span bookmark = type_record_get(&index->pool, aggregate).bookmark;
    struct die die;
    struct unit *from =
        bookmark.size && index_dwarf(index) ? bookmark_follow(index->dwarf, bookmark, &die) : NULL;
    if (!from)
        return (struct span){0};
    return pool_get(&index->pool, define(index, index_builder(index, from), &die, aggregate, part));
}

pool_id index_add_aggregate(struct index *index, struct span bookmark)
{
    struct die die;
    struct unit *from =
        bookmark.size && index_dwarf(index) ? bookmark_follow(index->dwarf, bookmark, &die) : NULL;
    return from ? builder_whole_type(index_builder(index, from), &die) : 0;
}

/* No aggregate's key has the top bit. */
static uint64_t function_key(uint64_t address)
{
    return address | UINT64_C(1) << 63;
}

bool index_known_function_type(struct index *index, uint64_t address, pool_id *out)
{
    return find(index, function_key(address), out);
}

pool_id index_add_function_type(struct index *index, struct builder *builder, uint64_t address)
{
    struct die die;
    if (!builder_function_at(builder, address, &die))
        return 0;
    const pool_id type = builder_whole_type(builder, &die);
    remember(index, function_key(address), type);
    return type;
}

/* No function lies that high, nor any descriptor of Go's. */
static uint64_t search_key(uint64_t question)
{
    return question | UINT64_C(7) << 61;
}

bool index_known_search(struct index *index, uint64_t question, struct span *answer)
{
    pool_id id;
    const bool is_known = find(index, search_key(question), &id);
    *answer = is_known && id ? pool_get(&index->pool, id) : (struct span){0};
    return is_known;
}

void index_add_search(struct index *index, uint64_t question, struct span answer)
{
    remember(index, search_key(question), answer.size ? pool_add(&index->pool, answer) : 0);
}

static void list_go_types(struct index *index, struct unit *unit)
{
    struct die root, type;
    uint64_t descriptor;
    if (!die_read_root(unit, &root))
        return;
    die_each_child (&type, &root)
        if (die_address(&type, AT_GO_RUNTIME_TYPE, &descriptor) && descriptor)
            map_put_number(&index->go_types, descriptor, type.offset);
}

pool_id index_go_type(struct index *index, struct span bookmark, uint64_t descriptor)
{
    /* No function lies that high. */
    const uint64_t key = function_key(descriptor | UINT64_C(1) << 62);
    pool_id type;
    struct die die;
    if (find(index, key, &type))
        return type;
    struct unit *from =
        bookmark.size && index_dwarf(index) ? bookmark_follow(index->dwarf, bookmark, &die) : NULL;
    if (!from || !descriptor)
        return 0;
    if (!index->go_types.count)
        list_go_types(index, die.unit);
    const uint64_t offset = map_get(&index->go_types, descriptor).number;
    type = offset && die_read(die.unit, offset, &die)
               ? builder_whole_type(index_builder(index, from), &die)
               : 0;
    remember(index, key, type);
    return type;
}

void index_define_new(struct index *index, struct builder *builder)
{
    while (builder->new_aggregates.count && !index->pool.is_full) {
        const struct new_aggregate next =
            builder->new_aggregates.items[--builder->new_aggregates.count];
        struct die die;
        if (die_read(next.unit, next.offset, &die))
            define(index, builder, &die, next.id, DEFINITION_FIELDS);
    }
}

void index_write_definitions(struct index *index, struct buffer *out)
{
    ARRAY(struct definition) all = {0};
    for (size_t i = 0; i < stored_count(index); i++)
        array_push(&all, stored_definition(index, i));
    for (size_t i = 0; i < index->definitions.capacity; i++) {
        const struct map_entry *entry = &index->definitions.entries[i];
        if (entry->value.number)
            array_push(&all, (struct definition){entry->key, (pool_id)(entry->value.number - 1)});
    }
    array_sort_by_key(&all);
    array_each (definition, &all) {
        buffer_uint(out, definition->key, 8);
        buffer_uint(out, definition->members, 4);
    }
    array_deinit(&all);
}
