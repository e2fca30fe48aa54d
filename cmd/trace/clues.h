/* A search for many short strings at once, which passes over a log about as fast as it is read.
 *
 * Clues are dealt into eight buckets. A table for each of a clue's first bytes says which buckets
 * allow a byte there, so only where all agree is anything compared. */
#pragma once

#include "core/base/array.h"
#include "core/base/cursor.h"

enum { CLUE_BUCKETS = 8, CLUE_HEAD_SIZE = 4 };

struct clue {
    struct span text;
    uint32_t owners; /* a set, of the caller's */
};

/* A zeroed one finds nothing. */
struct clue_finder {
    ARRAY(struct clue) buckets[CLUE_BUCKETS];
    uint8_t by_low_half[CLUE_HEAD_SIZE][16], by_high_half[CLUE_HEAD_SIZE][16];
    size_t count;
};

/* Does not copy the text. */
void clue_finder_add(struct clue_finder *finder, const char *text, uint32_t owners);
/* The offset of the first clue, and the owners of all that start there. Else the text's size. */
size_t clue_find(const struct clue_finder *finder, struct span text, uint32_t *owners);
void clue_finder_deinit(struct clue_finder *finder);
