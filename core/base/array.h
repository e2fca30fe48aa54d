/* Growable arrays. A zeroed one is empty; growing moves the items. */
#pragma once

#include <stdlib.h>

#include "core/base/memory.h"

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

/* Appends a value, which must not depend on the array itself. */
#define array_push(array, ...)                                                                     \
    do {                                                                                           \
        if ((array)->count == (array)->capacity) {                                                 \
            (array)->capacity = (array)->capacity * 2 + 8;                                         \
            (array)->items =                                                                       \
                reallocate((array)->items, (array)->capacity, sizeof *(array)->items);             \
        }                                                                                          \
        (array)->items[(array)->count] = (__VA_ARGS__);                                            \
        (array)->count++;                                                                          \
    } while (0)

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared here. */
#define array_each(item, array)                                                                    \
    for (__typeof__(*(array)->items) *item = (array)->items;                                       \
         (item) && (item) < (array)->items + (array)->count; (item)++)

/* NOLINTEND(bugprone-macro-parentheses) */

#define array_last(array) (&(array)->items[(array)->count - 1])

#define array_sort(array, compare)                                                                 \
    ((array)->count > 1 ? qsort((array)->items, (array)->count, sizeof *(array)->items, compare)   \
                        : (void)0)

#define array_deinit(array)                                                                        \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

/* Items that begin with a uint64_t key sort and search by it. */
#define array_sort_by_key(array) sort_by_key((array)->items, (array)->count, sizeof *(array)->items)
#define array_count_up_to(array, key)                                                              \
    count_up_to((array)->items, (array)->count, sizeof *(array)->items, key)

/* A stable sort in linear time. */
void sort_by_key(void *items, size_t count, size_t size);
/* How many of the sorted items have a key that is at most `key`. */
size_t count_up_to(const void *items, size_t count, size_t size, uint64_t key);

typedef ARRAY(const char *) string_array;
typedef ARRAY(uint64_t) u64_array;

/* For sorting a string_array. */
int compare_strings(const void *a, const void *b);

/* Addresses from `start` up to, not including, `end`. */
struct range {
    uint64_t start, end;
};
typedef ARRAY(struct range) range_array;

static inline bool range_holds(struct range range, uint64_t address)
{
    return address >= range.start && address < range.end;
}

static inline bool ranges_overlap(struct range a, struct range b)
{
    return a.start < b.end && b.start < a.end;
}

/* For ranges that are sorted and do not overlap. */
static inline const struct range *sorted_ranges_find(const range_array *ranges, uint64_t address)
{
    const size_t below = array_count_up_to(ranges, address);
    return below && ranges->items && address < ranges->items[below - 1].end
               ? &ranges->items[below - 1]
               : NULL;
}
/* Sorts the ranges and joins those that touch. */
void ranges_normalize(range_array *ranges);
