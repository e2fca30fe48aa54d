/* The bytes are LEB128 numbers: the count of units, the distance of each from the one before, and
 * for each range its distance from the start of the one before, its size and its unit's offset. */
#include "dwarf/info/unit_scan.h"

static void pack_starts(const struct unit_section *info, struct buffer *out)
{
    uint64_t previous = 0;
    buffer_uleb(out, info->starts.count);
    array_each (start, &info->starts) {
        buffer_uleb(out, start->offset - previous);
        previous = start->offset;
    }
}

/* A hit is checked against the unit, so a run of one unit's ranges is joined across its gaps. */
void unit_scan_pack(const struct dwarf *dwarf, struct buffer *out)
{
    const unit_range_array *listed = &dwarf->scanned;
    uint64_t previous = 0;
    pack_starts(&dwarf->main.info, out);
    for (size_t i = 0; i < listed->count;) {
        struct unit_range run = listed->items[i];
        while (++i < listed->count && listed->items[i].unit_offset == run.unit_offset)
            run.range.end = MAX(run.range.end, listed->items[i].range.end);
        buffer_uleb(out, run.range.start - previous);
        buffer_uleb(out, run.range.end - run.range.start);
        buffer_uleb(out, run.unit_offset);
        previous = run.range.start;
    }
}

void unit_scan_adopt(struct dwarf *dwarf, struct span bytes)
{
    struct cursor in = cursor_over(bytes);
    uint64_t offset = 0;
    for (uint64_t left = cursor_uleb(&in); left && !in.failed; left--) {
        offset = saturating_add(offset, cursor_uleb(&in));
        if (offset < dwarf->main.info.section->size)
            unit_section_note_start(&dwarf->main.info, offset);
    }
    dwarf->scanned.count = 0;
    for (struct unit_range run = {0}; cursor_left(&in);) {
        run.range.start = saturating_add(run.range.start, cursor_uleb(&in));
        run.range.end = saturating_add(run.range.start, cursor_uleb(&in));
        run.unit_offset = cursor_uleb(&in);
        run.reach = MAX(run.reach, run.range.end);
        array_push(&dwarf->scanned, run);
    }
    dwarf->units_scanned = !in.failed;
    if (in.failed)
        dwarf->scanned.count = 0;
}
