/* The names of single units, read when they are first asked for. */
#include "dwarf/info/unit_ranges.h"
#include "index/names/hints.h"
#include "index/records/builder.h"

const struct unit_names *names_of_unit(struct index *index, uint64_t unit_offset)
{
    struct unit_names *names = map_get(&index->unit_names, unit_offset).pointer;
    struct unit *unit =
        !names && index_dwarf(index) ? unit_at(&index->dwarf->main.info, unit_offset) : NULL;
    if (!unit)
        return names;
    names = allocate_zeroed(1, sizeof *names);
    unit_names_read(unit, &index->name_hashes, names);
    array_sort_by_key(&names->names);
    map_put_pointer(&index->unit_names, unit_offset, names);
    return names;
}

void units_already_read(const struct index *index, u64_array *out)
{
    for (size_t i = 0; i < index->unit_names.capacity; i++)
        if (index->unit_names.entries[i].value.pointer)
            array_push(out, index->unit_names.entries[i].key);
}

/* Which of a unit's names have the key. */
static struct range numbers_of(const struct unit_names *names, uint64_t key)
{
    return names ? (struct range){array_count_up_to(&names->names, key - 1),
                                  array_count_up_to(&names->names, key)}
                 : (struct range){0};
}

void names_in_unit(struct index *index, uint64_t unit_offset, uint64_t key, name_entry_array *out)
{
    const struct unit_names *names = names_of_unit(index, unit_offset);
    for (struct range left = numbers_of(names, key); left.start < left.end; left.start++) {
        const struct unit_name *name = &names->names.items[left.start];
        array_push(out, (struct name_entry){key, unit_offset, 0, name->kind, name->flags});
    }
}

static pool_id entity_id(struct index *index, const struct name_entry *entry)
{
    pool_id id = entry->entity;
    const struct unit_names *names = id ? NULL : names_of_unit(index, entry->unit_offset);
    for (struct range left = numbers_of(names, entry->key); !id && left.start < left.end;
         left.start++) {
        const struct unit_name *name = &names->names.items[left.start];
        if (name->kind == entry->kind && name->flags == (entry->flags & ~NAME_IS_SHARED))
            id = entity_add(
                index_builder(index, unit_at(&index->dwarf->main.info, entry->unit_offset)), name);
    }
    return id;
}

struct entity names_entity(struct index *index, const struct name_entry *entry)
{
    return entity_get(&index->pool, entity_id(index, entry));
}

bool names_recall(struct index *index, uint64_t question, uint64_t key, name_entry_array *out)
{
    struct span answer;
    if (!index_known_search(index, question, &answer))
        return false;
    struct cursor in = cursor_over(answer);
    struct name_entry entry = {key, .unit_offset = cursor_uleb(&in)};
    entry.entity = (pool_id)cursor_uleb(&in);
    entry.kind = cursor_u8(&in);
    entry.flags = cursor_u8(&in);
    if (!in.failed && entry.kind < NAME_DIRECTIVES)
        array_push(out, entry);
    return true;
}

void names_remember(struct index *index, uint64_t question, const struct name_entry *entry)
{
    AUTO_BUFFER answer = {0};
    if (entry) {
        buffer_uleb(&answer, entry->unit_offset);
        buffer_uleb(&answer, entity_id(index, entry));
        buffer_byte(&answer, entry->kind);
        buffer_byte(&answer, entry->flags);
    }
    index_add_search(index, question, buffer_span(&answer));
}

pool_id names_function_type(struct index *index, uint64_t address, enum unit_search search)
{
    pool_id known;
    if (index_known_function_type(index, address, &known))
        return known;
    struct unit *unit = index_dwarf(index) ? dwarf_unit_at(index->dwarf, address, search) : NULL;
    return unit ? index_add_function_type(index, index_builder(index, unit), address) : 0;
}

pool_id names_class_of_function(struct index *index, uint64_t address)
{
    enum { MOST_ORIGINS = 4 };
    struct unit *unit =
        index_dwarf(index) ? dwarf_unit_at(index->dwarf, address, SEARCH_ALL_UNITS) : NULL;
    struct builder *builder = unit ? index_builder(index, unit) : NULL;
    struct die die, next;
    if (!builder || !builder_function_at(builder, address, &die))
        return 0;
    for (int i = 0; i < MOST_ORIGINS && die_follow_origin(&die, &next); i++)
        die = next;
    if (!find_parent(&builder->parents, &die, &next) ||
        (next.tag != DW_TAG_class_type && next.tag != DW_TAG_structure_type))
        return 0;
    return builder_whole_type(builder, &next);
}

void names_directives(struct index *index, uint64_t unit_offset, directive_array *out)
{
    const struct unit_names *names =
        names_have_table(index) ? NULL : names_of_unit(index, unit_offset);
    for (size_t i = 0; names && i < names->directives.count; i++)
        array_push(out, names->directives.items[i]);
    name_entry_array entries = {0};
    names_in_table(index, names_directives_key(unit_offset), &entries);
    array_each (entry, &entries) {
        for (struct cursor in = cursor_over(pool_get(&index->pool, entry->entity));
             cursor_left(&in);) {
            const uint64_t scope = cursor_u64(&in), used = cursor_u64(&in);
            array_push(out, (struct directive){scope, .used = used});
        }
    }
    array_deinit(&entries);
}

static void destroy_names(void *names)
{
    unit_names_deinit(names);
    free(names);
}

void names_forget_units(struct index *index)
{
    map_destroy_values(&index->unit_names, destroy_names);
    map_deinit(&index->name_hashes);
}
