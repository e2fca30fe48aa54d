#include "cmd/engine/expression/element_table.h"

enum { SHORTEST_LISTED = 64 };

struct element_entry {
    uint64_t key, value; /* addresses */
    uint64_t hash;
    uint64_t next; /* in its bucket; a position plus 1, like the buckets */
};

struct element_table {
    bool was_filled;
    uint64_t length; /* 0 if it failed */
    const struct type *key_type, *value_type;
    struct element_entry *entries;
    uint64_t *buckets; /* as many as entries; NULL if the keys have no hashes */
};

/* Keys that are equal by == have one hash. False for one that cannot be compared with `type` so. */
static bool hash_key(const struct evaluator *evaluator, const struct type *type, struct value key,
                     uint64_t *out)
{
    if (type_is_class(type)) {
        AUTO_BUFFER text = {0};
        const bool is_text =
            has_library_equality(type) && !expression_text(evaluator, key, &text).error;
        *out = hash_bytes(buffer_span(&text));
        return is_text;
    }
    key = operand(evaluator, key);
    if (key.error)
        return false;
    if (kind_of(type) == TYPE_FLOAT && kind_of(key.type) == TYPE_FLOAT) {
        const double number = real_of(&key) ? (double)real_of(&key) : 0; /* -0 is 0 */
        *out = hash_bytes((struct span){(const uint8_t *)&number, sizeof number});
        return true;
    }
    *out = hash_mix(0, truncate_to((uint64_t)integer_of(&key), MIN(type_size(type), 8)));
    return is_integral(type)
               ? is_integral(key.type)
               : kind_of(type) == TYPE_POINTER && type_strip(key.type) == type_strip(type);
}

static void hash_keys(struct element_table *table, const struct evaluator *evaluator)
{
    struct arena *arena = &evaluator->scope.context->program->arena;
    uint64_t *buckets = arena_allocate(arena, table->length * sizeof *buckets);
    for (uint64_t position = table->length; position--;) {
        struct element_entry *entry = &table->entries[position];
        if (!hash_key(evaluator, table->key_type, value_at(table->key_type, entry->key),
                      &entry->hash))
            return;
        entry->next = buckets[entry->hash % table->length];
        buckets[entry->hash % table->length] = position + 1;
    }
    table->buckets = buckets;
}

static void fill_table(struct element_table *table, const struct library_object *object)
{
    struct program *program = object->evaluator->scope.context->program;
    struct library_object walk;
    ARRAY(struct element_entry) entries = {0};
    bool is_in_memory = library_object_of(object->evaluator, object->value, &walk);
    for (struct view_child child; is_in_memory && view_next(&walk.view, &child);) {
        const struct value key = object->traits & HAS_KEYS ? child.key : child.value;
        is_in_memory = key.in_memory && child.value.in_memory;
        table->key_type = key.type;
        table->value_type = child.value.type;
        array_push(&entries, (struct element_entry){key.address, .value = child.value.address});
    }
    if (is_in_memory && entries.count && !walk.view.problem && !program_is_cancelled(program)) {
        table->length = entries.count;
        table->entries =
            arena_copy(&program->arena, entries.items, entries.count * sizeof *entries.items);
        if (object->traits & (HAS_KEYS | IS_SET))
            hash_keys(table, object->evaluator);
    }
    table->was_filled = true;
    array_deinit(&entries);
}

const struct element_table *element_table_of(const struct library_object *object)
{
    struct program *program = object->evaluator->scope.context->program;
    /* A kept value may be an older copy of what lies at its address. */
    const struct value value = value_fetch(object->evaluator->scope.context, object->value);
    if (object->view.length < SHORTEST_LISTED || value.error || !value.in_memory ||
        (value.origin && value.origin != program))
        return NULL;
    const uint64_t key = hash_mix(
        hash_mix(hash_mix(program->epoch, value.address), (uintptr_t)type_strip(value.type)),
        hash_bytes(value.bytes));
    struct element_table *table = map_get(&program->element_tables, key).pointer;
    if (!table) {
        map_put_pointer(&program->element_tables, key,
                        arena_new(&program->arena, struct element_table));
        return NULL;
    }
    if (!table->was_filled)
        fill_table(table, object);
    return table->length ? table : NULL;
}

uint64_t element_table_length(const struct element_table *table)
{
    return table->length;
}

struct view_child element_table_child(const struct element_table *table, uint64_t position)
{
    const struct element_entry *entry = &table->entries[position];
    return (struct view_child){.key = value_at(table->key_type, entry->key),
                               .value = value_at(table->value_type, entry->value)};
}

bool element_table_search(const struct element_table *table, const struct evaluator *evaluator,
                          struct value key, struct element_search *out)
{
    uint64_t hash;
    if (!table || !table->buckets || !hash_key(evaluator, table->key_type, key, &hash))
        return false;
    *out = (struct element_search){table, hash, table->buckets[hash % table->length]};
    return true;
}

bool element_search_next(struct element_search *search, struct view_child *out)
{
    while (search->next) {
        const uint64_t position = search->next - 1;
        const struct element_entry *entry = &search->table->entries[position];
        search->next = entry->next;
        if (entry->hash == search->hash) {
            *out = element_table_child(search->table, position);
            return true;
        }
    }
    return false;
}
