/* The bad value of a fault: the pointer, the callee or the divisor that the processor refused, by
 * its name in the source.
 *
 * The name follows from the function's instructions and its DWARF, never from a search for equal
 * values, and each step must agree with the core. What cannot be confirmed has no name. */
#pragma once

#include "cmd/engine/cause/facts.h"

enum bad_role {
    BAD_POINTER, /* memory was read or written through it */
    BAD_INDEX,   /* of an element; the array is `pointers[0]` */
    BAD_CALLEE,  /* it was called or jumped to */
    BAD_TABLE,   /* the vtable pointer of the object that the expression stands for */
    BAD_DIVISOR,
};

struct named_value {
    const char *expression; /* such as "c->session" or "this->slots[i].owner"; printable */
    uint64_t value;
    uint64_t address;  /* where it was loaded from, and still is; 0 if that is not known */
    bool is_reference; /* the expression names an object, and `value` is that one's address */
    size_t level;      /* of the frame in whose terms it is */
    const struct source_location *location;
};

/* A caller that passed the value on, or the pointer that its expression starts from. */
struct passing {
    size_t level; /* of the caller's frame */
    const struct source_location *location;
    const char *parameter;    /* the callee's name for it */
    struct named_value value; /* the caller's; its expression is NULL for a constant */
};

enum { MOST_POINTERS_ON_THE_WAY = 6, MOST_PASSINGS = 6 };

struct bad_value {
    enum bad_role role;
    /* For BAD_TABLE the expression is that of `pointers[0]`, which points to the object; the value
     * and the address are the vtable pointer's. */
    struct named_value value;
    /* If that is a variable of the frame: the member or the global that it was loaded from, which
     * still has the same value; or the call that returned it, as "getenv(...)". Else NULL. */
    const char *origin;
    size_t level; /* of the frame in whose terms the expressions are */
    const struct source_location *location;
    /* If the fault was inside a library's function to which that frame passed the value: its name,
     * else NULL. */
    const char *callee;

    /* The pointers that were followed to reach it, the last one first: for `c->session->user`,
     * `c->session` and then `c`. Only those whose values are known. If the value was only
     * passed on, the way continues in the caller that found it. */
    struct named_value pointers[MOST_POINTERS_ON_THE_WAY];
    size_t pointer_count;
    struct passing passings[MOST_PASSINGS]; /* from the nearest caller outwards */
    size_t passing_count;
};

/* False unless the failed thread took a fault whose operand can be named. The texts lie in the
 * program's arena. All the memory that it rests on is read through the process. */
bool trace_bad_value(const struct crash_facts *facts, struct bad_value *out);
