/* How much of the code that has DWARF each index really leads to. */
#include "cmd/inspect/survey.h"
#include "dwarf/info/unit_ranges.h"

/* A listed range counts only as far as the unit that it names agrees. */
static struct share verified_share(struct dwarf *dwarf, unit_range_array *listed, range_array *code)
{
    range_array verified = {0};
    array_each (unit_range, listed) {
        struct unit *unit = unit_at(&dwarf->main.info, unit_range->unit_offset);
        const range_array *own = unit ? unit_ranges(unit) : &(range_array){0};
        for (size_t i = MAX(array_count_up_to(own, unit_range->range.start), 1) - 1;
             i < own->count && own->items[i].start < unit_range->range.end; i++)
            if (own->items[i].end > unit_range->range.start)
                array_push(&verified,
                           (struct range){MAX(own->items[i].start, unit_range->range.start),
                                          MIN(own->items[i].end, unit_range->range.end)});
    }
    const struct share share = share_of(&verified, code);
    array_deinit(&verified);
    return share;
}

/* It has no addresses, so it covers the code of the units that it lists. */
static bool read_debug_names(struct dwarf *dwarf, const range_array *wanted, unit_range_array *out)
{
    struct cursor tables = cursor_over(section_all(elf_section(dwarf->main.elf, ".debug_names")));
    while (cursor_left(&tables)) {
        uint8_t offset_size;
        struct cursor in =
            cursor_over(cursor_bytes(&tables, cursor_initial_length(&tables, &offset_size)));
        cursor_skip(&in, 4);
        const uint64_t unit_count = cursor_u32(&in);
        cursor_skip(&in, 20);
        cursor_skip(&in, cursor_u32(&in));
        in = cursor_over(cursor_bytes(&in, unit_count * offset_size));
        while (cursor_left(&in))
            array_push(out, (struct unit_range){wanted->items[0],
                                                .unit_offset = cursor_uint(&in, offset_size)});
    }
    return out->count;
}

static struct table_survey survey_table(struct dwarf *dwarf, const char *name, range_array *code,
                                        bool (*read)(struct dwarf *dwarf, const range_array *wanted,
                                                     unit_range_array *out))
{
    unit_range_array listed = {0};
    read(dwarf, &(range_array){&ALL_ADDRESSES, 1, 1}, &listed);
    const struct table_survey table = {elf_section(dwarf->main.elf, name) != NULL,
                                       verified_share(dwarf, &listed, code)};
    array_deinit(&listed);
    return table;
}

/* A linker joins the objects' tables end to end, unless it is asked to merge them. */
static uint64_t count_debug_names_tables(const struct dwarf *dwarf)
{
    struct cursor in = cursor_over(section_all(elf_section(dwarf->main.elf, ".debug_names")));
    uint64_t count = 0;
    for (uint8_t offset_size; cursor_left(&in); count++)
        cursor_skip(&in, cursor_initial_length(&in, &offset_size));
    return count;
}

/* The header is a version, then the offset of each part. Each part ends where the next starts. */
static struct span gdb_index_part(struct span index, size_t field)
{
    const uint64_t start = span_element(index, field, 4);
    return span_slice(index, start, span_element(index, field + 1, 4) - start);
}

/* Returns whether each entry has a kind. The bits are in gdb's manual, "Index Section Format". */
static bool mark_named_units(struct span index, uint64_t list, bool *is_named, size_t unit_count)
{
    enum { UNIT_MASK = 0xffffff, KIND_MASK = 0x70000000 };
    bool has_kinds = true;
    struct cursor in = cursor_over(index);
    cursor_skip(&in, list);
    in = cursor_over(cursor_bytes(&in, (uint64_t)cursor_u32(&in) * 4));
    while (cursor_left(&in)) {
        const uint32_t entry = cursor_u32(&in);
        if ((entry & UNIT_MASK) < unit_count)
            is_named[entry & UNIT_MASK] = true;
        if (!(entry & KIND_MASK))
            has_kinds = false;
    }
    return has_kinds;
}

static void survey_gdb_index_names(struct survey *survey, range_array *code)
{
    enum { UNITS_FIELD = 1, SYMBOLS_FIELD = 4, POOL_FIELD = 5, UNIT_SIZE = 16, WITH_SHORTCUTS = 9 };
    const struct span index = section_all(elf_section(survey->dwarf->main.elf, ".gdb_index"));
    const struct span units = gdb_index_part(index, UNITS_FIELD);
    const size_t unit_count = units.size / UNIT_SIZE;
    survey->gdb_index_version = (uint32_t)span_element(index, 0, 4);
    const uint64_t pool =
        span_element(index, POOL_FIELD + (survey->gdb_index_version >= WITH_SHORTCUTS), 4);
    AUTO_FREE bool *is_named = allocate_zeroed(unit_count + 1, sizeof *is_named);
    for (struct cursor slots = cursor_over(gdb_index_part(index, SYMBOLS_FIELD));
         cursor_left(&slots);) {
        const uint32_t name = cursor_u32(&slots), list = cursor_u32(&slots);
        if (name || list) {
            survey->gdb_index_names++;
            if (!mark_named_units(index, pool + list, is_named, unit_count))
                survey->gdb_index_kindless++;
        }
    }
    unit_range_array listed = {0};
    for (size_t i = 0; i < unit_count; i++)
        if (is_named[i])
            array_push(&listed, (struct unit_range){{0, UINT64_MAX},
                                                    .unit_offset = span_element(units, 2 * i, 8)});
    survey->gdb_index_named = verified_share(survey->dwarf, &listed, code);
    array_deinit(&listed);
}

void survey_debug_tables(struct survey *survey)
{
    /* Some tables span the padding between functions and some do not, so only functions count. */
    range_array code = {0};
    array_each (function, &survey->functions)
        for (size_t i = 0; i < function->range_count; i++)
            array_push(&code, function->ranges[i]);
    survey->gdb_index = survey_table(survey->dwarf, ".gdb_index", &code, read_gdb_index);
    survey->debug_names = survey_table(survey->dwarf, ".debug_names", &code, read_debug_names);
    survey->aranges = survey_table(survey->dwarf, ".debug_aranges", &code, read_aranges);
    survey->debug_names_tables = count_debug_names_tables(survey->dwarf);
    survey_gdb_index_names(survey, &code);
    array_deinit(&code);
}
