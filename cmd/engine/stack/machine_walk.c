#include "cmd/engine/stack/machine_walk.h"

#include "cmd/engine/stack/context.h"

struct stack_position stack_start(const struct call_stack *stack)
{
    const struct arch *arch = stack->program->target->arch;
    const struct saved_context *context = stack->context;
    if (context && context->was_running)
        return innermost_position(arch, &context->registers);
    if (context)
        return (struct stack_position){.state = {.registers = context->registers}};
    const struct registers registers = thread_registers(stack->thread, arch);
    return innermost_position(arch, &registers);
}

void stack_unwind_part(const struct call_stack *stack, struct stack_position *position,
                       struct map *switches, struct arena *registers, struct stack *out)
{
    struct program *program = stack->program;
    const size_t first = position->number, count = first ? LATER_PART_FRAMES : FIRST_PART_FRAMES;
    program->unwinder.past_main |= stack->passes_main;
    unwind_part(&program->unwinder, position, count + 1, switches, registers, out);
    program->unwinder.past_main = program->options.past_main;
    if (stack->context)
        context_cut_part(stack, first, out);
}

/* Few stacks have one, so it is found by unwinding the first part again. */
struct stack_position second_part_start(const struct call_stack *stack, struct map *switches)
{
    struct stack_position position = stack_start(stack);
    struct arena registers = {0};
    struct stack first = {0};
    stack_unwind_part(stack, &position, switches, &registers, &first);
    array_deinit(&first.frames);
    arena_deinit(&registers);
    return position;
}

const struct machine_frame *machine_walk_next(struct machine_walk *walk)
{
    const struct call_stack *stack = walk->stack;
    walk->part = walk->part ?: &stack->physical;
    if (walk->next == walk->part->frames.count && part_goes_on(stack, walk->part)) {
        if (walk->part == &stack->physical)
            walk->position = second_part_start(stack, &walk->switches);
        arena_deinit(&walk->registers);
        stack_unwind_part(stack, &walk->position, &walk->switches, &walk->registers, &walk->later);
        walk->part = &walk->later;
        walk->next = 1; /* its first frame was the last of the part before */
    }
    if (walk->next == walk->part->frames.count)
        return NULL;
    walk->count++;
    return &walk->part->frames.items[walk->next++];
}

void machine_walk_deinit(struct machine_walk *walk)
{
    array_deinit(&walk->later.frames);
    map_deinit(&walk->switches);
    arena_deinit(&walk->registers);
}

void add_frame_words(struct process *process, const struct machine_frame *frame, size_t most,
                     u64_array *out)
{
    const struct arch *arch = process->arch;
    for (unsigned regno = 0; regno < arch->register_count; regno++)
        if (frame->known & arch->callee_saved & register_bit(regno))
            array_push(out, frame->registers[regno]);
    uint64_t at = frame->registers[arch->sp], word;
    for (size_t i = 0; i < most && at < frame->cfa; i++, at += arch->word_size)
        if (process_read_word(process, at, &word))
            array_push(out, word);
}
