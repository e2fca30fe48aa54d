/* What a register or a slot holds, in terms of where it came from.
 *
 * An atom is a value that is not a sum of others: an argument, a load, what a call returned. It is
 * the one that its instruction made last, as in SSA form. A form is a constant plus multiples of
 * atoms. Equal forms are the same value by the program's own logic, and not by chance. */
#pragma once

#include "cmd/engine/why/slots.h"

enum { MOST_TERMS = 3 };

struct term {
    struct atom *atom;
    int64_t factor;
    uint8_t size; /* only so many low bytes of the atom count */
    bool is_signed;
};

struct form {
    uint64_t constant;
    size_t count;
    struct term terms[MOST_TERMS];
};

enum atom_kind {
    ATOM_OPAQUE,   /* computed, or different on different paths */
    ATOM_ARGUMENT, /* a register on entry */
    ATOM_LOAD,
    ATOM_SLOT,   /* the contents of one */
    ATOM_RESULT, /* of a call */
    ATOM_ALIGNED,
};

struct atom {
    enum atom_kind kind;
    struct activation *activation;
    struct definition definition;
    const struct effect *effect; /* of a load, or one that aligns */
    int regno;                   /* of an argument */
    struct stack_slot slot;
    uint8_t size;

    /* The rest is filled in when it is first needed. */
    bool is_anchored; /* a register still has it */
    bool has_sought_value, has_value, has_sought_source, has_source;
    uint64_t value;
    struct form source;
};

struct form form_of_register(struct activation *activation, int regno, uint32_t before);
struct form form_of_sum(struct activation *activation, const struct register_sum *sum,
                        uint32_t before);
/* What an effect gives to its register. */
struct form form_of_result(struct activation *activation, uint32_t instruction,
                           const struct effect *effect);
/* False unless the address is that of a private slot. */
bool form_of_contents(struct activation *activation, const struct form *address, uint8_t size,
                      uint32_t before, struct form *out);
struct form form_of_stack(struct activation *activation, int64_t offset);
struct form form_of_atom(struct atom *atom);
/* The atom, if the form is nothing else. */
struct atom *sole_atom(const struct form *form);
/* Whether they differ at most in their constants. */
bool forms_are_parallel(const struct form *a, const struct form *b);
/* Puts another form in place of a term. False if there would be too many. */
bool form_substitute(struct form *form, size_t term, const struct form *replacement);

/* By the core. */
bool form_value(const struct form *form, uint64_t *out);
/* What the atom is a copy of: what was stored in the slot, what the caller passed, what an accessor
 * returned. NULL if that is not known, or if the core contradicts it. */
const struct form *atom_source(struct atom *atom);
/* Whether the memory of a load still holds what was loaded. `address` is 0 if that is only known
 * because nothing has been written since. */
bool load_is_current(struct atom *load, uint64_t *address);
