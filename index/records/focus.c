/* Which addresses a record is made for.
 *
 * An optimised function can have thousands of inlined calls, whose names and types lie all over the
 * DWARF, and a frame is in a handful of them. A narrow record leaves out the others. */
#include "index/records/builder.h"

void focus_choose(struct builder *builder, const struct die *function, const range_array *ranges,
                  const u64_array *wanted)
{
    builder->focus.count = 0;
    /* Whoever comes back for another address may go on to ask for them all. */
    if (!wanted || map_get(&builder->narrowed, die_key(function)).number)
        return;
    map_put_number(&builder->narrowed, die_key(function), 1);
    bool has_start = false;
    array_each (range, ranges) {
        for (size_t i = array_count_up_to(wanted, range->start - 1);
             i < wanted->count && wanted->items[i] < range->end; i++) {
            array_push(&builder->focus, wanted->items[i]);
            has_start |= wanted->items[i] == range->start;
        }
    }
    /* Its tail calls are looked up by its entry point. */
    if (builder->focus.count && builder->detail == RECORD_ARGUMENTS)
        array_push(&builder->focus, ranges->items[0].start);
    array_sort_by_key(&builder->focus);
    /* `function::variable` is sought in all blocks of the record at the function's start. */
    if (has_start && builder->detail == RECORD_LOCALS)
        builder->focus.count = 0;
}

bool focus_meets(const struct builder *builder, struct range range)
{
    if (!builder->focus.count)
        return true;
    const size_t below = array_count_up_to(&builder->focus, range.end - 1);
    return below && builder->focus.items[below - 1] >= range.start;
}
