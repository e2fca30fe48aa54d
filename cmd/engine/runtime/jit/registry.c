#include "cmd/engine/runtime/jit/registry.h"

enum { INTERFACE_VERSION = 1 };

/* struct jit_code_entry: three pointers and a 64-bit size. */
struct entry {
    uint64_t next, previous;
    struct jit_object object;
};

static size_t entry_size(const struct target *target)
{
    return 3 * (size_t)target->arch->word_size + 8;
}

static struct entry parse_entry(const struct target *target, uint64_t address, struct span bytes)
{
    const uint8_t word = target->arch->word_size;
    struct cursor in = cursor_over(bytes);
    struct entry entry = {.next = cursor_uint(&in, word), .object.entry = address};
    entry.previous = cursor_uint(&in, word);
    entry.object.address = cursor_uint(&in, word);
    entry.object.size = cursor_u64(&in);
    return entry;
}

/* Zeros if it cannot be read. */
static struct entry peek_entry(struct target *target, uint64_t address)
{
    AUTO_BUFFER bytes = {0};
    target_read_prefix(target, address, entry_size(target), &bytes);
    return parse_entry(target, address, buffer_span(&bytes));
}

/* struct jit_descriptor: a version and an action of 32 bits, the entry acted on, and the first. */
static uint64_t first_entry(struct target *target, uint64_t descriptor)
{
    const uint8_t word = target->arch->word_size;
    AUTO_BUFFER bytes = {0};
    target_read_prefix(target, descriptor, 8 + 2 * (size_t)word, &bytes);
    struct cursor in = cursor_over(buffer_span(&bytes));
    const uint32_t version = cursor_u32(&in);
    cursor_skip(&in, 4 + word);
    const uint64_t first = cursor_uint(&in, word);
    if (!first || version == INTERFACE_VERSION)
        return first;
    jit_damage(target, descriptor, "a descriptor has an unknown version", "went on without it");
    return 0;
}

/* Sound objects do not share their headers, so all of those together fit in the memory. */
static bool headers_overlap(const struct jit_registry *registry)
{
    uint64_t held = 0;
    array_each (region, &registry->target->regions)
        if ((held = saturating_add(held, region->held_size)) >= registry->header_bytes)
            return false;
    return true;
}

static void add_object(struct jit_registry *registry, const struct jit_object *object)
{
    range_array ranges = {0};
    registry->header_bytes += jit_object_code(registry->target, object, &ranges);
    array_each (range, &ranges)
        array_push(&registry->code, (struct jit_code){*range, *object});
    array_deinit(&ranges);
}

/* Returns the next one, or 0 where the list ends. */
static uint64_t visit_entry(struct jit_registry *registry, uint64_t address)
{
    struct target *target = registry->target;
    const uint64_t list = map_get(&registry->lists_by_entry, address).number;
    if (list == registry->started_count || headers_overlap(registry)) {
        jit_damage(target, address, "the list repeats itself", "ended it there");
        return 0;
    }
    AUTO_BUFFER bytes = {0};
    if (list || !jit_read(target, address, entry_size(target), &bytes))
        return 0;
    map_put_number(&registry->lists_by_entry, address, registry->started_count);
    const struct entry entry = parse_entry(target, address, buffer_span(&bytes));
    add_object(registry, &entry.object);
    return entry.next;
}

/* False at the end of the last list. */
static bool walk_on(struct jit_registry *registry)
{
    if (registry->next_entry)
        registry->next_entry = visit_entry(registry, registry->next_entry);
    else if (registry->started_count < registry->descriptors.count)
        registry->next_entry =
            first_entry(registry->target, registry->descriptors.items[registry->started_count++]);
    else
        return false;
    return true;
}

bool jit_registry_find(struct jit_registry *registry, uint64_t address, struct jit_object *out)
{
    size_t i = 0;
    do {
        for (; i < registry->code.count; i++) {
            if (range_holds(registry->code.items[i].range, address)) {
                *out = registry->code.items[i].object;
                return true;
            }
        }
    } while (walk_on(registry));
    return false;
}

void jit_registry_add(struct jit_registry *registry, uint64_t descriptor)
{
    array_each (known, &registry->descriptors)
        if (*known == descriptor)
            return;
    array_push(&registry->descriptors, descriptor);
}

bool jit_registry_has(const struct jit_registry *registry, const struct jit_object *object)
{
    struct target *target = registry->target;
    const struct entry entry = peek_entry(target, object->entry);
    if (entry.object.address != object->address || entry.object.size != object->size)
        return false;
    array_each (descriptor, &registry->descriptors)
        if (first_entry(target, *descriptor) == object->entry)
            return true;
    return peek_entry(target, entry.previous).next == object->entry;
}

void jit_registry_rewind(struct jit_registry *registry)
{
    map_deinit(&registry->lists_by_entry);
    array_deinit(&registry->code);
    *registry = (struct jit_registry){registry->target, .descriptors = registry->descriptors};
}

void jit_registry_deinit(struct jit_registry *registry)
{
    jit_registry_rewind(registry);
    array_deinit(&registry->descriptors);
}
