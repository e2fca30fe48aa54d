/* Expressions of C, C++ and Rust, with gdb's additions: from text to a value or a type. */
#pragma once

#include "cmd/engine/lookup/lookup.h"
#include "cmd/engine/value.h"

enum { MAX_EXPRESSION_DEPTH = 500 };

/* What an expression has assigned to convenience variables. It takes effect only once the
 * expression is known not to need evaluating again. */
struct assignment {
    const char *name; /* without the $ */
    struct value value;
};
typedef ARRAY(struct assignment) assignment_array;

struct evaluator {
    struct name_scope scope;
    const struct kept_values *kept;
    assignment_array *assignments;
    uint16_t language;    /* DWARF's number */
    bool wants_only_type; /* nothing is read or assigned, and only the result's type is right */
    struct expression_options options;
    struct user_calls *user_calls; /* NULL where none can be made */
    struct registers *changes;     /* assigned so far; NULL where none may be */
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

/* kept.c. Void if it was never set. */
struct value convenience_get(const struct evaluator *evaluator, const char *name);
struct value void_value(void);
/* Gives the assignments their effect. Their values were read from `program`. */
void kept_values_assign(struct kept_values *kept, struct program *program,
                        const assignment_array *assignments);

/* registers.c: a register of the scope's frame. False if none has that name. */
bool register_value(const struct evaluator *evaluator, const char *name, struct value *out);
/* The value that it then has. */
struct value register_assign(const struct evaluator *evaluator, const char *name,
                             struct value value);
