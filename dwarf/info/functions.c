#include "dwarf/info/functions.h"

#include "dwarf/info/lists.h"

void unit_functions_deinit(struct unit_functions *functions)
{
    array_deinit(&functions->items);
}

void unit_functions_copy(const struct unit_functions *from, struct unit_functions *to)
{
    array_each (function, &from->items)
        array_push(&to->items, *function);
    to->listed = from->listed;
}

static void add_function(struct unit_functions *functions, uint64_t offset, range_array *scratch)
{
    struct die die;
    if (!die_read(functions->unit, offset, &die))
        return;
    die_ranges(&die, scratch);
    array_each (range, scratch)
        array_push(&functions->items, (struct function_range){*range, offset});
}

static void list(struct unit_functions *functions, bool enter_all)
{
    struct unit *unit = functions->unit;
    range_array scratch = {0};
    struct die_outline outline;
    functions->items.count = 0;
    const uint64_t code_slots = UINT64_C(1) << AT_LOW_PC | UINT64_C(1) << AT_RANGES;
    __auto_type const seek = enter_all ? die_seek : die_seek_outer;
    for (uint64_t offset = unit->root_offset; seek(unit, &offset, DW_TAG_subprogram, code_slots) &&
                                              die_outline(unit, offset, &outline);) {
        add_function(functions, offset, &scratch);
        offset = outline.sibling && !enter_all ? outline.sibling : outline.next;
    }
    array_deinit(&scratch);
    array_sort_by_key(&functions->items);
    functions->listed = enter_all ? LISTED_ALL : LISTED_OUTER;
}

void unit_functions_list_all(struct unit_functions *functions)
{
    if (functions->listed != LISTED_ALL)
        list(functions, true);
}

static const struct function_range *find(const struct unit_functions *functions, uint64_t address)
{
    const struct function_range *items = functions->items.items;
    const size_t below = array_count_up_to(&functions->items, address);
    for (size_t i = below; i-- && items[i].range.start == items[below - 1].range.start;)
        if (address < items[i].range.end)
            return &items[i];
    return NULL;
}

const struct function_range *unit_function_at(struct unit_functions *functions, uint64_t address,
                                              struct range *gap)
{
    if (functions->listed == LISTED_NOTHING)
        list(functions, false);
    if (!find(functions, address))
        unit_functions_list_all(functions);
    const struct function_range *found = find(functions, address);
    const size_t below = array_count_up_to(&functions->items, address);
    if (!found && below)
        gap->start = MAX(gap->start, functions->items.items[below - 1].range.end);
    if (!found && below < functions->items.count)
        gap->end = MIN(gap->end, functions->items.items[below].range.start);
    return found;
}
