#include "core/base/array.h"

#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, FEW = 64, LARGEST_SMALL_ITEM = 64 };

static uint64_t key_at(const void *items, size_t index, size_t size)
{
    return *(const uint64_t *)((const char *)items + index * size);
}

__attribute__((always_inline)) static inline void
distribute(const char *from, char *to, size_t count, size_t size, unsigned shift)
{
    size_t next[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        next[(key_at(from, i, size) >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        next[digit] += next[digit - 1];
    for (size_t i = 0; i < count; i++)
        memcpy(to + next[(key_at(from, i, size) >> shift) % DIGITS]++ * size, from + i * size,
               size);
}

static void sort_few(char *items, size_t count, size_t size)
{
    char moved[LARGEST_SMALL_ITEM];
    for (size_t i = 1; i < count; i++) {
        char *place = items + count_up_to(items, i, size, key_at(items, i, size)) * size;
        memcpy(moved, items + i * size, size);
        memmove(place + size, place, (size_t)(items + i * size - place));
        memcpy(place, moved, size);
    }
}

void sort_by_key(void *items, size_t count, size_t size)
{
    uint64_t differing = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        differing |= key_at(items, i, size) ^ key_at(items, 0, size);
        sorted &= key_at(items, i - 1, size) <= key_at(items, i, size);
    }
    if (sorted)
        return;
    if (count <= FEW && size <= LARGEST_SMALL_ITEM) {
        sort_few(items, count, size);
        return;
    }
    AUTO_FREE char *spare = reallocate(NULL, count, size);
    char *from = items;
    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((differing >> shift) % DIGITS == 0)
            continue;
        char *to = from == spare ? items : spare;
        /* With a constant size, moving an item is no call. */
        if (size == 16)
            distribute(from, to, count, 16, shift);
        else if (size == 32)
            distribute(from, to, count, 32, shift);
        else
            distribute(from, to, count, size, shift);
        from = to;
    }
    if (from == spare)
        memcpy(items, spare, count * size);
}

/* Each step is a conditional move: as a branch, it would be mispredicted half of the time. */
size_t count_up_to(const void *items, size_t count, size_t size, uint64_t key)
{
    size_t low = 0;
    for (size_t half; (half = count / 2); count -= half)
        low = key_at(items, low + half, size) <= key ? low + half : low;
    return low + (count && key_at(items, low, size) <= key);
}

void ranges_normalize(range_array *ranges)
{
    array_sort_by_key(ranges);
    size_t kept = 0;
    array_each (range, ranges) {
        if (kept && range->start <= ranges->items[kept - 1].end)
            ranges->items[kept - 1].end = MAX(ranges->items[kept - 1].end, range->end);
        else
            ranges->items[kept++] = *range;
    }
    ranges->count = kept;
}

int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}
