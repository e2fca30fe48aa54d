#include "cmd/engine/program/program.h"

static void unwind_thread(struct program *program, size_t thread)
{
    struct call_stack *stack = &program->stacks[thread];
    *stack = (struct call_stack){program, .thread = &program->target->threads.items[thread]};
    const struct registers registers = thread_registers(stack->thread, program->target->arch);
    unwind_stack(&program->unwinder, &registers, FIRST_PART_FRAMES + 1, &stack->physical);
    stack->end = stack->physical.end;
    stack->unreadable_address = stack->physical.unreadable_address;
    array_push(&program->unwound, thread);
}

const struct stack_source unwinder_source = {.abilities = GIVES_VALUES | GIVES_UNWINDING,
                                             .read_stack = unwind_thread};
