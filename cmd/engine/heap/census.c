/* From tallies to a census's rows. */
#include "cmd/engine/heap/address.h"
#include "cmd/engine/heap/census_reach.h"
#include "cmd/engine/heap/census_remains.h"
#include "cmd/engine/program/soundness.h"

struct unsorted_row {
    struct census_row row;
    size_t number; /* before sorting */
};
typedef ARRAY(struct unsorted_row) unsorted_row_array;

static int compare_rows(const void *first, const void *second)
{
    const struct census_row *a = first, *b = second;
    return compare_u64(b->count.bytes, a->count.bytes) ?: compare_u64(a->example, b->example);
}

static const char *class_of(struct program *program, uint64_t table, struct map *known,
                            struct arena *arena)
{
    const char *name = table ? map_get(known, table).pointer : "";
    if (!name) {
        name = class_of_virtual_table(program, table, arena) ?: "";
        map_put_pointer(known, table, (void *)name);
    }
    return *name ? name : NULL;
}

/* Several modules may each have a virtual table for one class. */
static unsorted_row_array group_tallies(struct block_table *table, struct arena *arena)
{
    unsorted_row_array rows = {0};
    struct map classes = {0}, numbers = {0};
    array_each (tally, &table->tallies.list) {
        const char *name = class_of(table->heap->program, tally->table, &classes, arena);
        const uint64_t key = name ? hash_bytes(span_of_string(name)) : tally->size;
        size_t number = map_get(&numbers, key).number;
        if (!number || !rows.items) {
            const struct unsorted_row added = {
                {name, .smallest = tally->size, .example = tally->example}, rows.count};
            array_push(&rows, added);
            number = rows.count;
            map_put_number(&numbers, key, number);
        }
        tally->row = number - 1;
        struct census_row *row = &rows.items[tally->row].row;
        row->count.blocks += tally->count;
        row->count.bytes += tally->count * tally->size;
        row->smallest = MIN(row->smallest, tally->size);
        row->largest = MAX(row->largest, tally->size);
        if (is_better_example(tally->example, row->example))
            row->example = tally->example;
    }
    map_deinit(&classes);
    map_deinit(&numbers);
    return rows;
}

static struct span read_sample(struct target *target, const struct census_row *row,
                               struct arena *arena)
{
    AUTO_BUFFER bytes = {0};
    target_read_prefix(target, row->example, MIN(row->smallest, CENSUS_SAMPLE_SIZE), &bytes);
    return (struct span){(const uint8_t *)arena_text(arena, buffer_span(&bytes)), bytes.size};
}

static void make_rows(struct block_table *table, bool hides_values, struct arena *arena,
                      struct heap_census *out)
{
    unsorted_row_array unsorted = group_tallies(table, arena);
    array_sort(&unsorted, compare_rows);
    struct census_row *rows = arena_allocate(arena, unsorted.count * sizeof *rows);
    AUTO_FREE size_t *ranks = allocate_zeroed(unsorted.count, sizeof *ranks);
    for (size_t i = 0; i < unsorted.count; i++) {
        rows[i] = unsorted.items[i].row;
        ranks[unsorted.items[i].number] = i;
        if (!hides_values && !rows[i].class_name)
            rows[i].sample = read_sample(table->heap->program->target, &rows[i], arena);
    }
    array_each (tally, &table->tallies.list)
        tally->row = ranks[tally->row];
    find_reaching_variables(table, rows, unsorted.count, hides_values, arena);
    out->rows.items = rows;
    out->rows.count = unsorted.count;
    array_deinit(&unsorted);
}

static bool take_census(struct program *program, bool hides_values, struct arena *arena,
                        struct heap_census *out, struct error *error)
{
    AUTO_HEAP heap = heap_of(program, HEAP_THOROUGH);
    const bool has_heap = heap_find_arenas(&heap) || heap_assume_sbrk_segment(&heap);
    AUTO_BLOCK_TABLE table;
    if (!block_table_build(&table, &heap, error))
        return false;
    const char *other = other_allocator(program);
    if (!has_heap && other)
        return error_format(error, ERROR_UNSUPPORTED,
                            "the process uses %s, and only glibc's malloc can be read", other);
    if (!has_heap)
        return error_set(error, ERROR_UNSUPPORTED,
                         "no heap of glibc's malloc was found: it was not used, or its main arena "
                         "is damaged or was not saved");
    *out = table.totals;
    out->other_allocator = other;
    make_rows(&table, hides_values, arena, out);
    verdict_doubt_if(&out->verdict, out->unread_bytes || out->lacks_arenas || other,
                     DOUBT_ENDED_EARLY);
    verdict_doubt_if(&out->verdict,
                     out->damaged_headers || out->broken_lists || program->target->is_corrupt,
                     DOUBT_DAMAGE);
    return true;
}

bool program_take_census(struct program *program, bool hides_values, struct arena *arena,
                         struct heap_census *out, struct error *error)
{
    if (!program_can_give(program, GIVES_VALUES, error))
        return false;
    bool is_taken = false;
    target_warn_of_losses(program->target);
    until_sound (program)
        is_taken = take_census(program, hides_values, arena, out, error);
    return program_is_cancelled(program) ? error_cancelled(error) : is_taken;
}
