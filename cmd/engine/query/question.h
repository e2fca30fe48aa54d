/* A question is one call through the front door. This folder has those calls: each checks its
 * handles, asks until the answer is sound, and only then lets it have any effect. */
#pragma once

#include "cmd/engine/expression/expression.h"

struct question {
    struct arena arena; /* for the values of one attempt */
    struct frame frame;
    struct frame_context context;
    assignment_array assignments;
    struct evaluator evaluator;
};

void question_deinit(struct question *question);
#define AUTO_QUESTION CLEANUP(question_deinit) struct question

/* Fails with ERROR_STALE if the scope has a frame that is. */
bool scope_is_current(const struct expression_scope *scope, struct error *error);

/* Another core has other things at the same addresses, so a value goes on reading its own. */
struct program *program_of_value(struct program *asked, const struct held_value *held);

/* Starts an attempt, and drops what an earlier one made. */
const struct evaluator *question_start(struct question *question,
                                       const struct expression_scope *scope);
/* False if the question was cancelled, or else failed for `failure`, which may be NULL. */
bool question_succeeded(const struct program *program, const struct error *failure,
                        struct error *error);
/* The value, held for the caller; NULL unless the question succeeded. */
struct held_value *question_answer(const struct expression_scope *scope, struct value value,
                                   struct error *error);
