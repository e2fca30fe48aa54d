#include "cmd/engine/query/step.h"

/* A synthetic pointer's target is located in its frame, and so are an array's variable bounds. */
static bool needs_frame(const struct value *value)
{
    const struct type *type = type_strip(value->type);
    if (type->kind == TYPE_POINTER || type->kind == TYPE_REFERENCE)
        type = type_strip(type->target);
    return value->referent.size || (type_is_aggregate(type) && !type_has_known_size(type));
}

struct expression_scope step_scope(const struct expression_scope *asked,
                                   const struct held_value *held)
{
    struct expression_scope scope = {program_of_value(asked->program, held), .language = DW_LANG_C};
    if (needs_frame(&held->value) && frame_is_current(scope.program, held->frame, NULL))
        scope.frame = held->frame;
    return scope;
}

struct value step_ask(struct question *question, const struct expression_scope *scope,
                      step_function *step, const struct held_value *left,
                      const struct held_value *right, const void *detail)
{
    const struct operands operands = {held_in_frame(left, scope->frame),
                                      held_in_frame(right ?: left, scope->frame), detail};
    struct value result;
    until_sound (scope->program)
        result = step(question_start(question, scope), &operands);
    return result;
}
