/* One pass over every unit: who compiled it, its functions, and what is left of discarded code. */
#include "cmd/inspect/survey.h"
#include "core/base/parallel.h"
#include "dwarf/info/unit_ranges.h"
#include "dwarf/line/program.h"
#include "index/records/builder.h"

struct unit_survey {
    struct unit *unit;
    const char *name, *directory, *producer;
    struct leftovers discarded;
    ARRAY(struct surveyed_function) functions;
    struct map times_named;
    struct arena arena;
};

static bool meets_code(const struct dwarf *dwarf, uint64_t start, uint64_t size)
{
    const size_t below = array_count_up_to(&dwarf->code, saturating_add(start, size - 1));
    return size && below && dwarf->code.items[below - 1].end > start;
}

static void note_discarded(struct unit_survey *survey, const struct die *function)
{
    struct leftovers *discarded = &survey->discarded;
    uint64_t start, end;
    discarded->functions++;
    if (!die_address(function, AT_LOW_PC, &start))
        return;
    const uint64_t size = die_address(function, AT_HIGH_PC, &end)
                              ? end - MIN(start, end)
                              : die_number(function, AT_HIGH_PC);
    discarded->bytes += size;
    const bool overlaps = meets_code(survey->unit->file->dwarf, start, size);
    discarded->overlapping += overlaps;
    if (overlaps || sign_extend(start, survey->unit->address_size) == -1)
        discarded->overlap_end =
            MAX(discarded->overlap_end, truncate_to(start + size, survey->unit->address_size));
    discarded->marks |= sign_extend(start, survey->unit->address_size) < 0 ? MARKED_ALL_ONES
                        : start                                            ? MARKED_OFFSET
                                                                           : MARKED_ZERO;
}

/* A compiler's private copy, such as f.isra.0, has f's name and attributes but not its symbol. */
static bool is_external(const struct die *function, const char *symbol, uint64_t entry)
{
    struct die storage;
    struct symbol found;
    return die_inherit(function, AT_EXTERNAL, &storage) &&
           symbols_named(&function->unit->file->dwarf->binary->symbols, symbol, &found) &&
           found.address == entry;
}

static void note_function(struct unit_survey *survey, const struct die *function,
                          range_array *ranges)
{
    struct surveyed_function made = {.symbol = symbol_of(function) ?: "",
                                     .directory = survey->directory};
    made.key = hash_bytes(span_of_string(made.symbol));
    const uint64_t ordinal = map_get(&survey->times_named, made.key).number + 1;
    map_put_number(&survey->times_named, made.key, ordinal);
    die_ranges(function, ranges);
    if (!ranges->count || !sorted_ranges_find(unit_ranges(survey->unit), ranges->items[0].start)) {
        note_discarded(survey, function);
        return;
    }
    if (!is_external(function, made.symbol, ranges->items[0].start))
        made.key = hash_mix(hash_mix(made.key, hash_bytes(span_of_string(survey->name))), ordinal);
    made.range_count = ranges->count;
    made.ranges = arena_copy(&survey->arena, ranges->items, ranges->count * sizeof *ranges->items);
    array_push(&survey->functions, made);
}

static void list_functions(struct unit_survey *survey, struct unit *unit)
{
    range_array ranges = {0};
    struct die_outline entry;
    struct die function;
    for (uint64_t offset = unit->root_offset; die_outline(unit, offset, &entry);
         offset = entry.next)
        if (outline_is_function_with_code(&entry) && die_read(unit, offset, &function))
            note_function(survey, &function, &ranges);
    array_deinit(&ranges);
    map_deinit(&survey->times_named);
}

static void count_discarded_sequences(struct unit_survey *survey)
{
    AUTO_FREE struct line_table *table = reallocate(NULL, 1, sizeof *table);
    line_table_init(table, survey->unit);
    struct cursor in = cursor_over(table->program);
    struct line_registers row = {.end_sequence = true};
    for (bool is_first = true; line_next_row(table, &in, &row); is_first = row.end_sequence)
        survey->discarded.sequences +=
            is_first && !dwarf_is_live(survey->unit->file->dwarf, row.address);
    line_table_deinit(table);
}

static const char *root_string(struct unit *unit, enum slot slot)
{
    struct die root;
    const char *text = die_read_root(unit, &root) ? die_string(&root, slot) : NULL;
    return text ?: unit != unit->skeleton ? root_string(unit->skeleton, slot) : "";
}

static void survey_unit(void *all, size_t number)
{
    struct unit_survey *survey = (struct unit_survey *)all + number;
    struct unit *contents = unit_contents(survey->unit);
    survey->producer = root_string(contents, AT_PRODUCER);
    survey->directory = root_string(contents, AT_COMP_DIR);
    survey->name = path_within(root_string(contents, AT_NAME), survey->directory);
    list_functions(survey, contents);
    count_discarded_sequences(survey);
}

static void gather(struct survey *survey, struct unit_survey *part)
{
    survey->dwarf_versions |= 1U << part->unit->version;
    survey_note_compiler(survey, *part->producer ? part->producer : "unknown", 1);
    map_put_number(&survey->unit_names, hash_bytes(span_of_string(part->name)), 1);
    survey->discarded.functions += part->discarded.functions;
    survey->discarded.bytes += part->discarded.bytes;
    survey->discarded.sequences += part->discarded.sequences;
    survey->discarded.overlapping += part->discarded.overlapping;
    survey->discarded.overlap_end = MAX(survey->discarded.overlap_end, part->discarded.overlap_end);
    survey->discarded.marks |= part->discarded.marks;
    array_each (function, &part->functions) {
        /* bfd points the discarded copies of an inline function at the one that it kept. */
        const struct unit *owner =
            dwarf_unit_at(survey->dwarf, function->ranges[0].start, SEARCH_ALL_UNITS);
        if (owner != part->unit && survey->linker == LINKER_BFD)
            continue;
        function->ranges = arena_copy(&survey->arena, function->ranges,
                                      function->range_count * sizeof *function->ranges);
        array_push(&survey->functions, *function);
    }
    array_deinit(&part->functions);
    arena_deinit(&part->arena);
}

/* So does gold. */
static void drop_repeats(struct survey *survey)
{
    size_t kept = 0;
    array_each (function, &survey->functions) {
        const struct surveyed_function *last = &survey->functions.items[MAX(kept, 1) - 1];
        if (!kept || last->key != function->key ||
            last->ranges[0].start != function->ranges[0].start)
            survey->functions.items[kept++] = *function;
    }
    survey->functions.count = kept;
}

void survey_units(struct survey *survey)
{
    struct unit_section *info = &survey->dwarf->main.info;
    ARRAY(struct unit_survey) parts = {0};
    struct die root;
    for (struct unit *unit = unit_from(info, 0); unit; unit = unit_from(info, unit->end))
        if (die_read_root(unit, &root) && root.tag != DW_TAG_type_unit &&
            root.tag != DW_TAG_partial_unit)
            array_push(&parts, (struct unit_survey){.unit = unit});
    parallel_for(parts.count, survey_unit, parts.items);
    array_each (part, &parts)
        gather(survey, part);
    array_deinit(&parts);
    array_sort_by_key(&survey->functions);
    drop_repeats(survey);
}
