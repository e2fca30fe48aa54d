/* The shape of an array or a string that is more than C's length: lower bounds, strides, and a
 * descriptor that says whether and where the elements are (DWARF 5, sections 2.18, 5.5 and 5.11).
 *
 * All of Fortran's arrays have one. It lies in the `bound` of one record for all dimensions. */
#pragma once

#include "core/base/buffer.h"

/* The first byte of a shape, which no location starts with. */
enum { SHAPE_MARK = 0x53, MAX_RANK = 32 };

/* A number that may be known only when the program runs. */
struct property {
    enum property_kind {
        PROPERTY_ABSENT,
        PROPERTY_CONSTANT, /* `number` */
        PROPERTY_COMPUTED, /* by the expression `code`, perhaps from the object's address */
        PROPERTY_STORED,   /* in `number` bytes at the location `code` */
        PROPERTY_LOST,
    } kind;
    int64_t number;
    struct span code;
};

struct subrange {
    struct property lower, upper, count, stride;
};

struct shape {
    bool is_string;
    struct property data, allocated, associated;
    struct property rank; /* if present, the one subrange is of whichever dimension it is given */
    struct property stride;
    size_t count;
    struct subrange subranges[MAX_RANK]; /* the one that varies fastest first */
};

static inline bool is_shape(struct span bound)
{
    return bound.size && bound.data[0] == SHAPE_MARK;
}

/* False if it is malformed. */
bool shape_read(struct span bound, struct shape *out);
