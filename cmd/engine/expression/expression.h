/* Expressions of C, C++ and Rust, with gdb's additions: from text to a value or a type. */
#pragma once

#include "cmd/engine/lookup/lookup.h"

enum { MAX_EXPRESSION_DEPTH = 500 };

struct convenience_variable {
    const char *name; /* without the $ */
    struct value value;
    struct arena arena; /* of the value's bytes */
};

/* The values that a user has kept: `$1` and `$name`. A zeroed one is empty. */
struct kept_values {
    ARRAY(struct value) history;
    ARRAY(struct convenience_variable) variables;
    struct arena arena;
};

struct evaluator {
    struct name_scope scope;
    struct kept_values *kept;
    uint16_t language;    /* DWARF's number */
    bool wants_only_type; /* nothing is read or assigned, and only the result's type is right */
};

/* The value may be lazy, and lies in the context's arena. A failure is a value with an error. */
struct value expression_value(const struct evaluator *evaluator, const char *text);
/* The same for the type alone, which the text may also name. */
struct value expression_type(const struct evaluator *evaluator, const char *text,
                             bool *is_type_name);
/* The class whose member the text ends in or just before, as "a->b" and "a." do; or NULL. */
const struct type *expression_completed_class(const struct evaluator *evaluator, const char *text);
/* A number, a truth or an address as a `long`. An array or a function gives its address. */
struct value expression_integer(const struct evaluator *evaluator, struct value value);

/* Appends the text of a string, of a pointer to characters, or of an array of them. Only the
 * result's error counts. */
struct value expression_text(const struct evaluator *evaluator, struct value text,
                             struct buffer *out);

/* kept.c. These take fetched values, and copy them. The first returns the value's number. */
size_t history_add(struct kept_values *kept, struct value value);
void convenience_set(struct kept_values *kept, const char *name, struct value value);
/* Void if it was never set. */
struct value convenience_get(const struct evaluator *evaluator, const char *name);
/* Before a program ends: makes void every value whose type could be one of that program's. */
void kept_values_forget_program(struct kept_values *kept);
void kept_values_deinit(struct kept_values *kept);

/* registers.c: a register of the scope's frame. False if none has that name. */
bool register_value(const struct evaluator *evaluator, const char *name, struct value *out);
/* That of $eflags, which is shown as the names of its bits. */
extern const struct type flags_register_type;
