/* A step is one operation of the evaluator's on held values, which need no parsing. */
#pragma once

#include "cmd/engine/expression/operations.h"
#include "cmd/engine/query/question.h"
#include "cmd/engine/value/held.h"

/* What a step is given. */
struct operands {
    struct value left, right; /* the same, if there is only one */
    const void *detail;
};

typedef struct value step_function(const struct evaluator *evaluator,
                                   const struct operands *operands);

/* The value's own program, and its frame if it needs that. The language is C, in which a class has
 * no operators and a pointer is only that. */
struct expression_scope step_scope(const struct expression_scope *asked,
                                   const struct held_value *held);
/* `right` may be NULL. The result lies in the question's arena. */
struct value step_ask(struct question *question, const struct expression_scope *scope,
                      step_function *step, const struct held_value *left,
                      const struct held_value *right, const void *detail);
