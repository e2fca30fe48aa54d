#include "core/dump/code_filter.h"

#include <elf.h>

enum { MEGABYTE_BITS = 20, SLOTS = 1 << 16 };

struct code_filter {
    uint8_t word_size;
    range_array code;
    bool may_be_code[SLOTS]; /* by the low bits of a megabyte's number; it spares most searches */
};

struct code_filter *code_filter_create(const struct target *target)
{
    struct code_filter *filter = allocate_zeroed(1, sizeof *filter);
    filter->word_size = target->arch->word_size;
    array_each (region, &target->regions)
        if (region->flags & PF_X)
            array_push(
                &filter->code,
                (struct range){region->address, saturating_add(region->address, region->size)});
    ranges_normalize(&filter->code);
    size_t marked = 0;
    array_each (range, &filter->code)
        for (uint64_t at = range->start >> MEGABYTE_BITS;
             at <= range->end >> MEGABYTE_BITS && marked < 16 * (size_t)SLOTS; at++, marked++)
            filter->may_be_code[at % SLOTS] = true;
    return filter;
}

void code_filter_destroy(struct code_filter *filter)
{
    if (filter)
        array_deinit(&filter->code);
    free(filter);
}

static inline bool has_code_word(const struct code_filter *filter, struct span bytes, size_t size)
{
    /* A signed return address has its signature above these bits. */
    const uint64_t mask = (UINT64_C(1) << 48) - 1;
    for (size_t i = 0; i < bytes.size / size; i++) {
        const uint64_t word = span_element(bytes, i, size) & mask;
        if (filter->may_be_code[(word >> MEGABYTE_BITS) % SLOTS] &&
            sorted_ranges_find(&filter->code, word))
            return true;
    }
    return false;
}

bool code_filter_matches(const struct code_filter *filter, struct span bytes)
{
    return filter->word_size == 8 ? has_code_word(filter, bytes, 8)
                                  : has_code_word(filter, bytes, 4);
}
