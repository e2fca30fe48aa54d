/* A census of glibc's heap: what fills it, and what points into one of its blocks.
 *
 * Both read all of the heap, on every processor. A pointer is any aligned word whose value lies in
 * a block. Sizes are as malloc_usable_size gives them. Strings are not yet safe to print. */
#pragma once

#include "cmd/engine/heap.h"
#include "cmd/engine/verdict.h"

/* Where a pointer is kept. */
struct referrer {
    enum referrer_kind {
        REFERRER_GLOBAL,
        REFERRER_LOCAL,
        REFERRER_REGISTER, /* of a thread's innermost frame */
        REFERRER_STACK,    /* in no variable that is known */
        REFERRER_THREAD_LOCAL,
        REFERRER_BLOCK,
        REFERRER_OTHER,
    } kind;
    uint64_t address; /* of the pointer; 0 if it is not in memory */
    uint64_t value;
    /* Such as `cache.rows[3]`, or for a block `c->session`; NULL if it has none. */
    const char *expression;
    const char *module;   /* the path of a global's */
    size_t thread, level; /* both count from 0, and the second may be NO_FRAME_LEVEL */
    const char *function; /* of that frame */

    struct heap_block block; /* REFERRER_BLOCK */
    const char *member;      /* of that block's class; may be NULL */
};

struct block_count {
    uint64_t blocks, bytes;
};

enum { CENSUS_SAMPLE_SIZE = 32, CENSUS_TOP_ROWS = 20 };

/* The live blocks of one class, or those of one size that have no class. */
struct census_row {
    const char *class_name; /* may be NULL */
    struct block_count count;
    uint64_t smallest, largest;
    uint64_t example;   /* the address of one */
    struct span sample; /* how that starts; empty for a class, and if values are hidden */
    /* Of a top row: a variable from which pointers lead to some of them. NULL if none was found. */
    const struct referrer *reached_from;
};

struct heap_census {
    size_t arena_count; /* 0 if a cut core has lost them, and kept only what sbrk gave */
    struct block_count in_use, free;
    struct block_count mapped; /* those in use that have mappings of their own */
    uint64_t overhead_bytes;   /* malloc's headers and thread caches */

    uint64_t unread_bytes;
    uint64_t damaged_headers, first_damaged; /* the block with the lowest of them */
    size_t broken_lists;                     /* of free blocks, whose rest is counted as in use */
    bool lacks_arenas;                       /* their list is broken */
    const char *other_allocator;             /* whose blocks are not counted; or NULL */
    struct verdict verdict;

    struct {
        const struct census_row *items;
        size_t count;
    } rows; /* the largest total first */
};

/* Fails with ERROR_UNSUPPORTED for a slim core, and for a process without glibc's heap. A running
 * process must be held. */
bool program_take_census(struct program *program, bool hides_values, struct arena *arena,
                         struct heap_census *out, struct error *error);

struct references {
    struct heap_block block; /* BLOCK_UNKNOWN if only the address itself was looked for */
    struct {
        const struct referrer *items;
        size_t count;
    } referrers;           /* variables first */
    uint64_t left_out;     /* past the most that are listed */
    uint64_t unread_bytes; /* of writable memory */
};

/* Leaves out the block itself, free blocks, malloc's own lists and the dead parts of stacks. */
bool program_find_references(struct program *program, uint64_t address, struct arena *arena,
                             struct references *out, struct error *error);
