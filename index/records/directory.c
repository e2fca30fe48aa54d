#include "index/records/directory.h"

enum { MIN_ENTRIES = 256, FIELD_SIZE = 8 };
/* REACH is the furthest end of this and all earlier entries. */
enum field { START, END, REACH, OFFSET, FIELD_COUNT };

void directory_write(directory_entry_array *entries, struct buffer *out)
{
    const size_t block = buffer_open_block(out);
    uint64_t reach = 0;
    if (entries->count >= MIN_ENTRIES) {
        array_sort_by_key(entries);
        array_each (entry, entries) {
            reach = MAX(reach, entry->range.end);
            const uint64_t fields[FIELD_COUNT] = {htole64(entry->range.start),
                                                  htole64(entry->range.end), htole64(reach),
                                                  htole64(entry->offset)};
            buffer_append(out, (struct span){(const uint8_t *)fields, sizeof fields});
        }
    }
    buffer_close_block(out, block);
    array_deinit(entries);
}

static uint64_t field_of(struct span directory, size_t number, enum field field)
{
    return span_element(directory, number * FIELD_COUNT + field, FIELD_SIZE);
}

struct directory_entry directory_find(struct span directory, uint64_t address)
{
    size_t below = 0;
    for (size_t above = directory.size / FIELD_SIZE / FIELD_COUNT; below < above;) {
        const size_t middle = below + (above - below) / 2;
        if (field_of(directory, middle, START) <= address)
            below = middle + 1;
        else
            above = middle;
    }
    struct directory_entry best = {.offset = UINT64_MAX};
    while (below-- && field_of(directory, below, REACH) > address) {
        const struct directory_entry entry = {
            {field_of(directory, below, START), field_of(directory, below, END)},
            field_of(directory, below, OFFSET)};
        if (entry.range.end > address && entry.offset < best.offset)
            best = entry;
    }
    return best;
}

struct cursor directory_seek(struct span directory, struct span list, uint64_t address)
{
    return cursor_at(
        list, directory.size ? MIN(directory_find(directory, address).offset, list.size) : 0);
}
