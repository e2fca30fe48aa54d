#include "cmd/engine/query/question.h"

#include "cmd/engine/value/held.h"

void question_deinit(struct question *question)
{
    array_deinit(&question->assignments);
    arena_deinit(&question->arena);
}

bool scope_is_current(const struct expression_scope *scope, struct error *error)
{
    return !scope->frame.epoch || frame_is_current(scope->program, scope->frame, error);
}

struct program *program_of_value(struct program *asked, const struct held_value *held)
{
    struct program *origin = held->value.origin;
    return origin && origin->target != asked->target ? origin : asked;
}

const struct evaluator *question_start(struct question *question,
                                       const struct expression_scope *scope)
{
    question_deinit(question);
    program_lend_types(scope->program);
    const bool has_frame =
        scope->frame.epoch && frame_of_id(scope->program, scope->frame, &question->frame);
    if (has_frame) {
        question->context = context_of(&question->frame, &question->arena);
    } else {
        static const struct pc_info nowhere;
        question->context =
            (struct frame_context){scope->program, .arena = &question->arena, .outside = &nowhere};
    }
    question->evaluator = (struct evaluator){
        .scope = {&question->context, has_frame ? &question->frame : NULL,
                  scope->options.listed.address, .ignores_case = scope->options.ignores_case},
        .kept = scope->kept,
        .assignments = &question->assignments,
        .language = scope->language,
        .options = scope->options,
    };
    return &question->evaluator;
}

bool question_succeeded(const struct program *program, const struct error *failure,
                        struct error *error)
{
    if (program_is_cancelled(program))
        return error_cancelled(error);
    return !failure || error_copy(error, failure);
}

struct held_value *question_answer(const struct expression_scope *scope, struct value value,
                                   struct error *error)
{
    return question_succeeded(scope->program, value.error, error)
               ? held_create(scope->program, scope->frame, value)
               : NULL;
}
