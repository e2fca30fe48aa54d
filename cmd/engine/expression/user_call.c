#include "cmd/engine/expression/user_call.h"

#include "cmd/engine/expression/operations.h"
#include "cmd/engine/value/held.h"

/* Each costs another attempt. */
enum { MAX_USER_CALLS = 256 };

void user_calls_rewind(struct user_calls *calls)
{
    array_each (argument, &calls->arguments)
        value_release(*argument);
    calls->arguments.count = 0;
    calls->wanted = (struct user_function){0};
    calls->used = 0;
}

void user_calls_deinit(struct user_calls *calls)
{
    user_calls_rewind(calls);
    array_each (result, &calls->results)
        value_release(*result);
    array_deinit(&calls->results);
    array_deinit(&calls->arguments);
}

bool user_calls_make(struct user_calls *calls, struct error *error)
{
    struct held_value *result = calls->wanted.call(calls->wanted.context, calls->arguments.items,
                                                   calls->arguments.count, error);
    if (result)
        array_push(&calls->results, result);
    return result != NULL;
}

struct value call_user_function(const struct evaluator *evaluator,
                                const struct user_function *function, struct values arguments)
{
    struct user_calls *calls = evaluator->user_calls;
    if (evaluator->wants_only_type) /* as gdb guesses */
        return make_number(evaluator, &builtin_int, 0);
    if (!calls)
        return failure(evaluator, "A script's function cannot be called here.");
    if (calls->used < calls->results.count)
        return held_in_frame(calls->results.items[calls->used++], calls->frame);
    if (calls->used == MAX_USER_CALLS)
        return failure(evaluator, "An expression may call scripts' functions at most %d times.",
                       MAX_USER_CALLS);
    if (!calls->wanted.call) {
        calls->wanted = *function;
        array_each (argument, &arguments)
            array_push(&calls->arguments,
                       held_create(evaluator->scope.context->program, calls->frame, *argument));
    }
    return failure(evaluator, "The function has not been called.");
}
