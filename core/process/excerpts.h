/* Excerpts: what a slim core keeps of the modules' files and of the heap, by the address in the
 * process. Each is stored as that address and a block of bytes, both with LEB128 numbers. */
#pragma once

#include "core/base/array.h"
#include "core/base/buffer.h"

enum excerpt_kind {
    EXCERPT_CONSTANTS, /* bytes of code or read-only data */
    EXCERPT_CFI_ROW,   /* for the frame that is looked up by that address */
    EXCERPT_CALL,      /* what the code says of the call that returns there */
    EXCERPT_HEAP,      /* what the heap says of the address, for the `Why:` lines */
    EXCERPT_REGION,    /* the size and the flags of the process's region that starts there */
    EXCERPT_KIND_COUNT
};

struct excerpt {
    uint64_t address;
    struct span bytes;
};
typedef ARRAY(struct excerpt) excerpt_array;

void excerpt_write(struct excerpt excerpt, struct buffer *out);
/* Replaces the array's contents. False, and leaves it empty, if they are malformed. */
bool excerpts_read(struct span stored, excerpt_array *out);
/* The last that starts at or before the address; an empty one if there is none. */
struct excerpt excerpt_near(const excerpt_array *excerpts, uint64_t address);
