#include "cmd/engine/stack/context.h"

#include "cmd/engine/stack/frame.h"
#include "cmd/engine/stack/machine_walk.h"
#include "cmd/engine/stack/suspended.h"
#include "dwarf/unwind/plan.h"

struct switched_stack {
    struct call_stack stack; /* first, since the program forgets and frees it as that */
    struct saved_context context;
    struct thread thread;
};

static void unwind_context(struct program *program, const struct saved_context *context,
                           const struct thread *thread, struct call_stack *out)
{
    *out = (struct call_stack){program, thread, .context = context};
    if (context->coroutines.count) {
        suspended_stack_list(out);
        return;
    }
    struct map switches = {0};
    struct stack_position position = stack_start(out);
    stack_unwind_part(out, &position, &switches, &program->unwinder.frames, &out->physical);
    map_deinit(&switches);
    out->end = out->physical.end;
    out->unreadable_address = out->physical.unreadable_address;
}

void context_stack_open(struct program *program, const struct saved_context *context,
                        struct call_stack *out)
{
    static const struct thread no_thread = {.only_known = UINT64_MAX};
    unwind_context(program, context, &no_thread, out);
}

void context_stack_close(struct call_stack *stack)
{
    if (!stack->program)
        return;
    /* Later parts are known by their stack's address, which the next may have too. */
    struct part_cache *parts = &stack->program->parts;
    for (struct stack_part *part = parts->slots; part < parts->slots + CACHED_PARTS; part++)
        if (part->stack == stack)
            part->stack = NULL;
    call_stack_deinit(stack);
    *stack = (struct call_stack){0};
}

static struct switched_stack *switched_of(const struct program *program, size_t thread)
{
    return thread < program->switched.count
               ? (struct switched_stack *)program->switched.items[thread]
               : NULL;
}

struct call_stack *program_shown_stack(struct program *program, size_t thread)
{
    struct switched_stack *switched = switched_of(program, thread);
    if (!switched)
        return program_stack(program, thread);
    if (!switched->stack.program)
        unwind_context(program, &switched->context, &switched->thread, &switched->stack);
    return &switched->stack;
}

size_t stack_thread_number(const struct call_stack *stack)
{
    const struct program *program = stack->program;
    if (!stack->context)
        return (size_t)(stack->thread - program->target->threads.items);
    for (size_t i = 0; i < program->switched.count; i++)
        if (program->switched.items[i] == stack)
            return i;
    return 0;
}

const struct saved_context *program_context(const struct program *program, size_t thread)
{
    const struct switched_stack *switched = switched_of(program, thread);
    return switched ? &switched->context : NULL;
}

/* A saved context has none of the thread's other registers, but shares its thread-local storage. */
static struct thread thread_in(const struct saved_context *context, struct thread thread)
{
    if (!context->is_assigned) {
        thread.only_known = UINT64_MAX;
        thread.vectors = thread.upper_vectors = (struct span){0};
    }
    return thread;
}

bool program_switch_context(struct program *program, size_t thread,
                            const struct saved_context *context, struct error *error)
{
    struct switched_stack *old = switched_of(program, thread), *made = NULL;
    if (!old && !context)
        return true;
    if (thread >= program->target->threads.count)
        return error_set(error, ERROR_NOT_FOUND, "No registers.");
    if (!program_can_give(program, GIVES_UNWINDING, error))
        return false;
    if (context) {
        made = allocate_zeroed(1, sizeof *made);
        made->context = *context;
        made->thread = thread_in(context, program->target->threads.items[thread]);
    }
    if (old)
        context_stack_close(&old->stack);
    free(old);
    while (program->switched.count <= thread)
        array_push(&program->switched, NULL);
    program->switched.items[thread] = (struct call_stack *)made;
    program_start_epoch(program);
    return true;
}

static const struct plan *plan_of(struct unwinder *unwinder, const struct machine_frame *frame)
{
    return plan_for(unwinder, frame->pc | frame->is_thumb, frame->was_running);
}

static bool is_proven_caller(struct unwinder *unwinder, const struct machine_frame *callee,
                             const struct machine_frame *caller)
{
    if (caller->found_by == FOUND_BY_SCAN || caller->found_by == FOUND_BY_FAILED_CALL)
        return false;
    const struct plan *plan = plan_of(unwinder, caller);
    if (caller->is_trampoline || caller->was_running || plan->is_outermost)
        return plan->is_code;
    return plan_is_return_address(plan) &&
           call_may_lead_to(unwinder, plan, plan_of(unwinder, callee));
}

void context_cut_part(const struct call_stack *stack, size_t first, struct stack *part)
{
    const struct saved_context *context = stack->context;
    const struct machine_frame *frames = part->frames.items;
    if (context->may_be_stale &&
        context->registers.known == register_bit(stack->program->process.arch->pc)) {
        part->frames.count = 1;
        part->end = STACK_END_CORRUPT;
        return;
    }
    for (size_t i = 1; i < part->frames.count; i++) {
        const bool is_past_end = first + i == context->most_frames;
        if (is_past_end ||
            (context->may_be_stale &&
             !is_proven_caller(&stack->program->unwinder, &frames[i - 1], &frames[i]))) {
            part->frames.count = i;
            part->end = is_past_end ? STACK_END_OUTERMOST : STACK_END_CORRUPT;
        }
    }
    if (first + part->frames.count == context->most_frames)
        part->end = STACK_END_OUTERMOST;
}
