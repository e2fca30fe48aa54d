#include "cmd/engine/stack/suspended.h"

#include "cmd/engine/context.h"
#include "cmd/engine/stack/frame.h"

/* What is inlined at the pc has returned, so only the coroutine's own level is kept. */
static const struct pc_info *info_of(struct program *program, const struct suspended_frame *frame)
{
    struct arena *arena = &program->arena;
    struct pc_info info = *pc_info_at(program, frame->pc, false);
    struct inline_level level = info.levels[info.level_count - 1];
    level.location.hides_address = true;
    level.location.line = frame->line;
    if (!frame->line)
        level.location.file = level.location.full_path = NULL;
    info.levels = arena_copy(arena, &level, sizeof level);
    info.level_count = 1;
    return arena_copy(arena, &info, sizeof info);
}

static struct machine_frame machine_of(struct program *program, const struct suspended_frame *frame)
{
    const struct arch *arch = program->process.arch;
    struct machine_frame machine = {frame->pc, .was_running = true, .found_by = FOUND_BY_REGISTERS,
                                    .known = frame->handle_registers | register_bit(arch->pc)};
    uint64_t *registers = arena_allocate(&program->arena, MAX_REGISTERS * sizeof *registers);
    for (uint64_t i = 0; i < arch->register_count; i++)
        registers[i] = frame->handle_registers & register_bit(i) ? frame->handle : 0;
    registers[arch->pc] = frame->pc;
    machine.registers = registers;
    return machine;
}

void suspended_stack_list(struct call_stack *stack)
{
    const struct saved_context *context = stack->context;
    struct frame_list *list = &stack->list;
    array_each (frame, &context->coroutines)
        array_push(&stack->physical.frames, machine_of(stack->program, frame));
    for (size_t i = 0; i < context->coroutines.count; i++) {
        const struct suspended_frame *frame = &context->coroutines.items[i];
        array_push(&list->logical,
                   (struct logical_frame){info_of(stack->program, frame), frame->pc,
                                          &stack->physical.frames.items[i], .first_level = i});
    }
    list->physical_listed = list->logical_settled = list->level_count = list->logical.count;
    list->ends_stack = stack->is_listed = true;
    stack->end = stack->physical.end = STACK_END_OUTERMOST;
}

void suspended_frame_rebase(const struct call_stack *stack, size_t logical,
                            operation_array *location)
{
    if (!stack->context || logical >= stack->context->coroutines.count || !location->count)
        return;
    const struct suspended_frame *frame = &stack->context->coroutines.items[logical];
    struct operation *first = location->items;
    if (!frame->slot.code || first->code != frame->slot.code ||
        first->number != frame->slot.number || first->offset != frame->slot.offset ||
        (location->count > 1 && first[1].code != DW_OP_deref_type))
        return;
    first[0] = (struct operation){DW_OP_consts, .offset = (int64_t)frame->handle};
    if (location->count > 1)
        first[1] = (struct operation){.code = DW_OP_nop};
    else
        array_push(location, (struct operation){.code = DW_OP_stack_value});
}
