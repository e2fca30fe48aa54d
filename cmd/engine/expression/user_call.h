/* An expression's calls of the functions of cmd/engine/function.h. An attempt stops at the first
 * call that has no result yet. That is then made, and the next attempt finds its result. */
#pragma once

#include "cmd/engine/expression/expression.h"
#include "cmd/engine/function.h"

struct user_calls {
    struct frame_id frame; /* of the expression */
    ARRAY(struct held_value *) results;
    size_t used;                 /* by this attempt */
    struct user_function wanted; /* zeroed unless the attempt has stopped */
    ARRAY(struct held_value *) arguments;
};
#define AUTO_USER_CALLS CLEANUP(user_calls_deinit) struct user_calls

void user_calls_deinit(struct user_calls *calls);
/* Before each attempt. */
void user_calls_rewind(struct user_calls *calls);
/* Makes the call that is wanted. */
bool user_calls_make(struct user_calls *calls, struct error *error);

/* NULL if there is none. */
const struct user_function *find_user_function(const struct kept_values *kept, const char *name);
struct value call_user_function(const struct evaluator *evaluator,
                                const struct user_function *function, struct values arguments);
