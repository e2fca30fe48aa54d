/* A binding says that a variable, or a piece of one, has a form as its value or as its address. It
 * is a DWARF location, read with forms in place of the registers' values. */
#pragma once

#include "cmd/engine/value/type.h"
#include "cmd/engine/why/forms.h"

struct scoped_variable {
    struct variable variable;
    const struct scope *scope;
    const struct pc_info *info; /* the detailed one */
};
typedef ARRAY(struct scoped_variable) scoped_variable_array;

struct binding {
    struct form form;
    bool is_address;
    uint64_t offset, size; /* of the piece, in bytes; the size is 0 for the whole */
};

enum { MOST_PIECES = 4 };

struct bindings {
    struct binding items[MOST_PIECES];
    size_t count;
    bool is_located;     /* even if in a way that no form expresses */
    bool is_as_on_entry; /* a parameter that has not changed, and is located by saying so */
};

/* Adds those of one inline level where the activation has stopped, the innermost block's first. */
void list_scoped_variables(const struct activation *activation, size_t level,
                           scoped_variable_array *out);
const struct type *scoped_variable_type(const struct activation *activation,
                                        const struct scoped_variable *variable);
bool scope_holds(const struct activation *activation, const struct record *record,
                 const struct scope *scope, uint32_t instruction);
/* With `reads_slots`, a location may follow a pointer that lies in a slot. */
struct bindings bindings_of(struct activation *activation, const struct scoped_variable *variable,
                            uint32_t before, bool reads_slots);
/* Whether the slot is a whole variable, and so no part of a larger object. */
bool slot_is_a_scalar(struct activation *activation, struct stack_slot slot);
