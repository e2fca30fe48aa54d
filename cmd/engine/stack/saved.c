#include "cmd/engine/stack/saved.h"

#include <elf.h>

#include "cmd/engine/stack/frame.h"
#include "cmd/engine/stack/machine_walk.h"
#include "dwarf/unwind/plan.h"

/* glibc takes it from the second word of the kernel's random bytes. */
static uint64_t pointer_guard(struct process *process, const struct saved_layout *layout)
{
    const struct target *target = process->target;
    const uint64_t thread = target->threads.count ? target->threads.items[0].thread_pointer : 0;
    const uint64_t address = thread && layout->guard_offset
                                 ? thread + layout->guard_offset
                                 : target_auxiliary(target, AT_RANDOM) + process->arch->word_size;
    uint64_t guard;
    return process_read_word(process, address, &guard) ? guard : 0;
}

static uint64_t rotate_right(uint64_t word, unsigned count, unsigned bits)
{
    return count ? (word >> count | word << (bits - count)) & UINT64_MAX >> (64 - bits) : word;
}

static bool read_registers(struct process *process, const struct saved_layout *layout,
                           uint64_t address, struct registers *out)
{
    const struct arch *arch = process->arch;
    const uint64_t guard = layout->mangled ? pointer_guard(process, layout) : 0;
    *out = (struct registers){0};
    for (uint64_t i = 0, word; i < layout->count; i++) {
        if (!process_read_word(process, address + layout->offset + i * arch->word_size, &word))
            return false;
        if (layout->registers[i] < 0)
            continue;
        const unsigned number = (unsigned)layout->registers[i];
        if (layout->mangled & register_bit(number))
            word = rotate_right(word, layout->rotation, 8U * arch->word_size) ^ guard;
        register_set(out, number, word);
    }
    if (layout->frame_size)
        register_set(out, arch->sp, address + layout->frame_size);
    return true;
}

/* Whether a signal has interrupted a thread with these registers, and its handler still runs. */
static bool is_of_signal(struct program *program, const struct registers *registers)
{
    const struct arch *arch = program->process.arch;
    for (size_t thread = 0; thread < program->target->threads.count; thread++)
        array_each (frame, &program_stack(program, thread)->physical.frames)
            if (frame->found_by == FOUND_BY_SIGNAL_CONTEXT &&
                frame->pc == registers->value[arch->pc] &&
                frame->registers[arch->sp] == registers->value[arch->sp])
                return true;
    return false;
}

/* Settles what the pc is, and drops the registers that were not saved. False if they cannot be a
 * context of that layout. */
static bool interpret(struct program *program, const struct saved_layout *layout,
                      struct saved_context *context)
{
    enum { CALL_ALIGNMENT = 16 };
    const struct arch *arch = program->process.arch;
    struct registers *registers = &context->registers;
    if (layout->kind == SAVED_UCONTEXT && is_of_signal(program, registers)) {
        context->was_running = true;
        return true;
    }
    uint64_t pc = registers->value[arch->pc];
    if (layout->return_register && pc == registers->value[arch->link_register] &&
        !plan_for(&program->unwinder, pc, false)->follows_call)
        pc = registers->value[arch->pc] = registers->value[layout->return_register];
    registers->known &= arch->callee_saved | register_bit(arch->pc) | register_bit(arch->sp) |
                        register_bit(arch->frame_pointer);
    const bool follows_call = plan_for(&program->unwinder, pc, false)->follows_call;
    if (layout->kind != SAVED_UCONTEXT)
        return follows_call && !(layout->frame_size && registers->value[arch->sp] % CALL_ALIGNMENT);
    /* makecontext leaves the start of a function, and a signal any instruction. */
    const struct plan *next = plan_for(&program->unwinder, pc, true);
    context->was_running = !follows_call || next->function.start == pc;
    if (next->function.start == pc && !calls_push_return_address(arch))
        registers->known |= register_bit((uint64_t)arch->link_register);
    return next->is_code;
}

static uint64_t function_of(struct program *program, const struct machine_frame *frame)
{
    return pc_info_at(program, frame->pc, !frame->was_running)->entry;
}

/* Frames that lead into those of a thread are on its stack. So the first must be one of its own,
 * or else that function has returned. */
static bool has_returned(struct program *program, const struct stack *saved)
{
    const struct machine_frame *first = saved->frames.items;
    struct map cfas = {0};
    array_each (frame, &saved->frames)
        if (frame->cfa)
            map_put_number(&cfas, frame->cfa, 1);
    bool joins = false, is_active = false;
    for (size_t thread = 0; thread < program->target->threads.count && !joins; thread++) {
        AUTO_MACHINE_WALK walk = {.stack = program_stack(program, thread)};
        for (const struct machine_frame *frame; !joins && (frame = machine_walk_next(&walk));) {
            joins = frame->cfa && map_get(&cfas, frame->cfa).number;
            is_active = joins && frame->cfa == first->cfa &&
                        function_of(program, frame) == function_of(program, first);
        }
    }
    map_deinit(&cfas);
    return joins && !is_active;
}

static bool is_stale(struct program *program, const struct saved_context *context)
{
    struct call_stack stack;
    context_stack_open(program, context, &stack);
    const bool has_false_caller =
        stack.physical.frames.count == 1 && stack.end == STACK_END_CORRUPT;
    const bool result = has_false_caller || has_returned(program, &stack.physical);
    context_stack_close(&stack);
    return result;
}

bool saved_context_read(struct program *program, enum saved_kind kind, uint64_t address,
                        struct saved_context *out, struct error *error)
{
    const struct arch *arch = program->process.arch;
    struct saved_layout layout;
    bool is_readable = false;
    if (!saved_layout_at(arch, kind, 0, &layout))
        return error_set(error, ERROR_UNSUPPORTED,
                         "fastbt does not know how this processor saves such a context.");
    for (size_t i = 0; saved_layout_at(arch, kind, i, &layout); i++) {
        *out = (struct saved_context){.may_be_stale = true};
        if (!read_registers(&program->process, &layout, address, &out->registers))
            continue;
        is_readable = true;
        if (!interpret(program, &layout, out))
            continue;
        if (is_stale(program, out))
            out->registers.known = register_bit(arch->pc);
        return true;
    }
    return error_set(error, ERROR_UNAVAILABLE,
                     is_readable ? "That context is empty or overwritten: it leads to no code."
                                 : "That context is empty, or its memory cannot be read.");
}
