#include "cmd/engine/expression/census.h"

enum { SHORTEST_COUNTED = 64 };

struct census_entry {
    uint64_t key, value; /* addresses */
    uint64_t hash;
    uint64_t next; /* in its bucket; a position plus 1, like the buckets */
};

struct census {
    bool was_taken;
    uint64_t length; /* 0 if it failed */
    const struct type *key_type, *value_type;
    struct census_entry *entries;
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

static void hash_keys(struct census *census, const struct evaluator *evaluator)
{
    struct arena *arena = &evaluator->scope.context->program->arena;
    uint64_t *buckets = arena_allocate(arena, census->length * sizeof *buckets);
    for (uint64_t position = census->length; position--;) {
        struct census_entry *entry = &census->entries[position];
        if (!hash_key(evaluator, census->key_type, value_at(census->key_type, entry->key),
                      &entry->hash))
            return;
        entry->next = buckets[entry->hash % census->length];
        buckets[entry->hash % census->length] = position + 1;
    }
    census->buckets = buckets;
}

static void take_census(struct census *census, const struct library_object *object)
{
    struct program *program = object->evaluator->scope.context->program;
    struct library_object walk;
    ARRAY(struct census_entry) entries = {0};
    bool is_in_memory = library_object_of(object->evaluator, object->value, &walk);
    for (struct view_child child; is_in_memory && view_next(&walk.view, &child);) {
        const struct value key = object->traits & HAS_KEYS ? child.key : child.value;
        is_in_memory = key.in_memory && child.value.in_memory;
        census->key_type = key.type;
        census->value_type = child.value.type;
        array_push(&entries, (struct census_entry){key.address, .value = child.value.address});
    }
    if (is_in_memory && entries.count && !walk.view.problem && !program_is_cancelled(program)) {
        census->length = entries.count;
        census->entries =
            arena_copy(&program->arena, entries.items, entries.count * sizeof *entries.items);
        if (object->traits & (HAS_KEYS | IS_SET))
            hash_keys(census, object->evaluator);
    }
    census->was_taken = true;
    array_deinit(&entries);
}

const struct census *census_of(const struct library_object *object)
{
    struct program *program = object->evaluator->scope.context->program;
    /* A kept value may be an older copy of what lies at its address. */
    const struct value value = value_fetch(object->evaluator->scope.context, object->value);
    if (object->view.length < SHORTEST_COUNTED || value.error || !value.in_memory ||
        (value.origin && value.origin != program))
        return NULL;
    const uint64_t key = hash_mix(
        hash_mix(hash_mix(program->epoch, value.address), (uintptr_t)type_strip(value.type)),
        hash_bytes(value.bytes));
    struct census *census = map_get(&program->censuses, key).pointer;
    if (!census) {
        map_put_pointer(&program->censuses, key, arena_new(&program->arena, struct census));
        return NULL;
    }
    if (!census->was_taken)
        take_census(census, object);
    return census->length ? census : NULL;
}

uint64_t census_length(const struct census *census)
{
    return census->length;
}

struct view_child census_child(const struct census *census, uint64_t position)
{
    const struct census_entry *entry = &census->entries[position];
    return (struct view_child){.key = value_at(census->key_type, entry->key),
                               .value = value_at(census->value_type, entry->value)};
}

bool census_search(const struct census *census, const struct evaluator *evaluator, struct value key,
                   struct census_search *out)
{
    uint64_t hash;
    if (!census || !census->buckets || !hash_key(evaluator, census->key_type, key, &hash))
        return false;
    *out = (struct census_search){census, hash, census->buckets[hash % census->length]};
    return true;
}

bool census_next(struct census_search *search, struct view_child *out)
{
    while (search->next) {
        const uint64_t position = search->next - 1;
        const struct census_entry *entry = &search->census->entries[position];
        search->next = entry->next;
        if (entry->hash == search->hash) {
            *out = census_child(search->census, position);
            return true;
        }
    }
    return false;
}
