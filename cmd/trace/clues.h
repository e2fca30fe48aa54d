/* A search for many short patterns at once, which passes over a log about as fast as it is read.
 *
 * Each clue is known by six of its bytes, its window, and lies in one of eight buckets. A table
 * for each place in a window says which buckets allow a byte there, so a clue is compared only
 * where all six agree. */
#pragma once

#include "core/base/array.h"
#include "core/base/cursor.h"

/* In a clue, these stand for one byte of a class. */
#define CLUE_DIGIT "\1"
#define CLUE_HEX "\2"
#define CLUE_END "\3" /* of the line, or of a wrapper's copy of it */

enum { CLUE_BUCKETS = 8, CLUE_WINDOW_SIZE = 6 };

struct clue {
    struct span text;
    size_t window;   /* its offset */
    uint32_t owners; /* a set, of the caller's */
};

/* Which buckets allow a byte at one place. The halves allow more, but fit a shuffle instruction. */
struct clue_place {
    uint8_t by_byte[256];
    uint8_t by_low_half[16], by_high_half[16];
    double shares[CLUE_BUCKETS]; /* of a log's bytes that each allows */
};

/* A zeroed one finds nothing. */
struct clue_finder {
    ARRAY(struct clue) buckets[CLUE_BUCKETS];
    struct clue_place places[CLUE_WINDOW_SIZE];
};

/* Does not copy the text, which is ASCII. */
void clue_finder_add(struct clue_finder *finder, const char *text, uint32_t owners);
/* The offset of the first window at or after `from` whose clue is there, and the owners of all such
 * clues. Else the text's size, and none. */
size_t clue_find(const struct clue_finder *finder, struct span text, size_t from, uint32_t *owners);
void clue_finder_deinit(struct clue_finder *finder);
