/* What an address is: part of a stack, a module or the heap, or no address at all.
 *
 * The heap is glibc's, read without its debug information. A block's start and its being free are
 * given only where they are proved. A block that was freed and handed out again is in use. */
#pragma once

#include "cmd/engine/program.h"

enum address_kind {
    ADDRESS_UNKNOWN, /* the target lists no memory, or it may be in an unread part of the heap */
    ADDRESS_UNMAPPED,
    ADDRESS_TEXT,   /* unmapped, and its own bytes are text */
    ADDRESS_POISON, /* unmapped, and a pattern that marks memory as freed or not yet written */
    ADDRESS_STACK,
    ADDRESS_THREAD_LOCAL,
    ADDRESS_CODE,
    ADDRESS_GLOBAL, /* any other part of a module */
    ADDRESS_HEAP,   /* of glibc's malloc */
    ADDRESS_MAPPED, /* none of those: a file, or memory of the program or of another allocator */
};

enum block_state {
    BLOCK_UNKNOWN, /* no block's start is proved, so nothing else of the block is set */
    BLOCK_IN_USE,
    BLOCK_UNPROVED, /* its bounds are known, but a list that may have it as free could not be read
                     */
    BLOCK_CACHED,   /* freed, and still whole, in a thread's cache or a fastbin */
    BLOCK_FREE,     /* freed, and perhaps merged with its neighbours or split since */
    BLOCK_TOP,      /* an arena's unused end: never handed out, or freed and merged into it */
    BLOCK_DAMAGED,  /* its header is overwritten. `size` is 0, and other blocks may follow unseen */
};

struct heap_block {
    enum block_state state;
    uint64_t start; /* as malloc returned it */
    uint64_t size;  /* as malloc_usable_size gives it, which may be more than was asked for */
    bool is_mapped; /* it has a mapping of its own */
    const char *class_name; /* by a virtual table at its start, if it is not freed; or NULL */
};

#define NO_FRAME_LEVEL SIZE_MAX

/* Its strings are not yet safe to print, and are NULL where they do not apply. */
struct address_facts {
    enum address_kind kind;
    uint64_t address;
    /* From the start of the block or the symbol. Negative in a block's header. */
    int64_t offset;

    char text[9];       /* ADDRESS_TEXT */
    const char *poison; /* ADDRESS_POISON: who writes it and when, as a noun phrase */

    size_t thread;               /* ADDRESS_STACK and ADDRESS_THREAD_LOCAL; counts from 0 */
    size_t level;                /* of the frame that has it, or NO_FRAME_LEVEL */
    const char *function;        /* of that frame */
    bool is_below_stack_pointer; /* so any frame that had it has returned */

    const char *symbol; /* ADDRESS_CODE and ADDRESS_GLOBAL; demangled */
    const char *path;   /* of the module or the mapped file */
    uint32_t flags;     /* PF_R, PF_W and PF_X, if it is mapped */

    struct heap_block block;  /* ADDRESS_HEAP */
    struct heap_block before; /* the block that ends where that one's header starts, if proved */
    const char *class_name;   /* by a virtual table at the address itself, in any mapped memory */
    const char *allocator;    /* ADDRESS_MAPPED: the process's, if it is not glibc's */
};

static inline bool block_is_freed(const struct heap_block *block)
{
    return block->state == BLOCK_CACHED || block->state == BLOCK_FREE;
}

/* Reads as much of the heap as a proof takes. Fails if it is cancelled, or there is no memory. */
bool program_describe_address(struct program *program, uint64_t address, struct arena *arena,
                              struct address_facts *out, struct error *error);

enum heap_damage_kind {
    DAMAGE_SIZE,          /* the size in the block's header is impossible */
    DAMAGE_PREVIOUS_SIZE, /* the header disagrees with the block before about its being free */
    DAMAGE_LINK,          /* the block is free, and its link to another is overwritten */
    DAMAGE_FREED_TWICE,   /* a list of free blocks has it twice */
};

struct heap_damage {
    enum heap_damage_kind kind;
    uint64_t address, value;  /* of the word that is wrong */
    struct heap_block block;  /* whose header or link that is */
    struct heap_block before; /* its neighbour below, from which an overrun would have come */
};
