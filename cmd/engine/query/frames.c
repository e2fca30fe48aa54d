/* Frames, by their ids. */
#include "cmd/engine/cause/facts.h"
#include "cmd/engine/cause/owner.h"
#include "cmd/engine/query/question.h"
#include "cmd/engine/stack/context.h"
#include "cmd/engine/stack/parts.h"
#include "cmd/engine/stack/prefetch.h"
#include "cmd/engine/stack/script.h"
#include "cmd/engine/stack_end.h"
#include "core/base/text.h"
#include "core/elf/demangle.h"
#include "dwarf/info/names.h"

/* Makes the records on the way to a depth several at a time. How many levels a physical frame has
 * is not known before its record is, so each round takes only half of what may be needed. */
static struct call_stack *stack_ready_to(struct program *program, size_t thread, size_t depth)
{
    struct call_stack *stack = program_shown_stack(program, thread);
    const struct frame_list *list = &stack->list;
    while (list->level_count < depth && !stack->is_listed &&
           list->physical_listed < stack->physical.frames.count && !program_is_cancelled(program)) {
        const size_t last = saturating_add(list->physical_listed, (depth - list->level_count) / 2);
        prefetch_stacks(program, stack, 1, last, RECORD_ARGUMENTS);
        while (list->physical_listed <= MIN(last, stack->physical.frames.count - 1) &&
               list->level_count < depth && !stack->is_listed && !program_is_cancelled(program))
            stack_extend(stack);
    }
    return stack;
}

size_t program_stack_depth(struct program *program, size_t thread, size_t most)
{
    size_t depth = 0;
    if (thread < program->target->threads.count)
        until_sound (program)
            depth = stack_depth(stack_ready_to(program, thread, most), most);
    return depth;
}

enum stack_end program_stack_end(struct program *program, size_t thread)
{
    enum stack_end end;
    until_sound (program) {
        struct call_stack *stack = program_shown_stack(program, thread);
        stack_depth(stack, SIZE_MAX);
        end = stack->end;
    }
    return end;
}

/* A signal's frame ends where the interrupted code had its stack pointer. The unwinder's CFA there
 * is only the base of the saved registers. */
static uint64_t frame_address(const struct program *program, const struct frame *frame)
{
    const int sp = program->process.arch->sp;
    const uint64_t cfa = frame->machine->cfa;
    struct frame caller;
    if (frame->kind != FRAME_SIGNAL)
        return cfa;
    return stack_frame(frame->stack, frame->level + 1, &caller) &&
                   (caller.machine->known & register_bit(sp))
               ? caller.machine->registers[sp]
               : 0;
}

bool program_frame(struct program *program, size_t thread, size_t level, struct frame_facts *out,
                   struct error *error)
{
    struct frame frame;
    bool is_found = false;
    uint64_t cfa = 0;
    if (thread < program->target->threads.count)
        until_sound (program) {
            struct call_stack *stack = program_shown_stack(program, thread);
            is_found = stack_frame(stack, level, &frame);
            cfa = is_found ? frame_address(program, &frame) : 0;
        }
    if (is_found)
        *out = (struct frame_facts){.id = {program->epoch, thread, level},
                                    .kind = frame.kind,
                                    .pc = frame.pc,
                                    .code_address = frame_code_address(&frame),
                                    .entry = frame.info->entry,
                                    .cfa = cfa,
                                    .language = frame.info->record.language,
                                    .location = frame.location};
    return frame_was_found(program, is_found, error);
}

static void append_defined_name(const struct frame *frame, struct buffer *out)
{
    if (!frame->location->has_debug_information || !frame->info->has_record ||
        !language_is_cxx(frame->info->record.language))
        return;
    const char *symbol =
        origin_get(frame->info->record.pool, frame->function->scopes[0].origin).symbol;
    if (symbol)
        demangle(symbol, NAME_AS_DEFINED, out);
}

/* gdb cuts the parameters off a name by parsing it, which fails for lambdas and ABI tags. */
const char *frame_name_with_parameters(struct program *program, struct frame_id id,
                                       struct arena *arena)
{
    if (!frame_is_current(program, id, NULL))
        return NULL;
    AUTO_BUFFER name = {0};
    until_sound (program) {
        struct frame frame;
        name.size = 0;
        if (frame_of_id(program, id, &frame))
            append_defined_name(&frame, &name);
    }
    return strchr(buffer_text(&name), '{') || strstr(buffer_text(&name), "[abi:")
               ? arena_printable(arena, buffer_span(&name))
               : NULL;
}

/* Calls `answer`, which fills in `out`, until what it gives is sound. */
static bool ask_frame(struct program *program, struct frame_id id,
                      void (*answer)(const struct frame *frame, void *out), void *out,
                      struct error *error)
{
    if (!frame_is_current(program, id, error))
        return false;
    bool is_found;
    until_sound (program) {
        struct frame frame;
        is_found = frame_of_id(program, id, &frame);
        if (is_found)
            answer(&frame, out);
    }
    return frame_was_found(program, is_found, error);
}

static void answer_owner(const struct frame *frame, void *out)
{
    struct program *program = frame->stack->program;
    *(struct ownership *)out =
        frame_ownership(&(struct crash_facts){program, .process = &program->process}, frame);
}

bool frame_find_owner(struct program *program, struct frame_id id, struct ownership *out,
                      struct error *error)
{
    return ask_frame(program, id, answer_owner, out, error);
}

static const char *register_name(const struct arch *arch, int number)
{
    for (int slot = 0; slot < arch->slot_count; slot++)
        if (arch->slots[slot].number == number)
            return arch->slots[slot].name;
    return NULL;
}

/* The rules of the frame's own machine code; false for a frame that left by a tail call. */
static bool find_rules(struct program *program, const struct frame *frame, struct cfi_row *out)
{
    const struct module *module = frame->info->module;
    return frame->kind != FRAME_TAIL_CALL && frame->machine->cfa && module && module->binary &&
           cfi_row_at(cfi_of(&program->session->cfi, module->binary), frame->info->address, out);
}

static void answer_layout(const struct frame *frame, void *layout)
{
    struct program *program = frame->stack->program;
    struct frame_layout *out = layout;
    const struct arch *arch = program->process.arch;
    const struct logical_frame *caller = stack_logical_frame(frame->stack, frame->logical + 1);
    *out = (struct frame_layout){.pc_name = register_name(arch, arch->pc) ?: "pc",
                                 .has_return_address = caller != NULL,
                                 .return_address = caller ? caller->pc : 0};
    struct cfi_row rules;
    if (!find_rules(program, frame, &rules))
        return;
    const uint64_t cfa = frame->machine->cfa;
    if (!caller && rules.return_column < MAX_REGISTERS) {
        const struct rule *rule = &rules.registers[rules.return_column];
        out->has_return_address = rule->kind == RULE_OFFSET &&
                                  process_read_word(&program->process, cfa + (uint64_t)rule->offset,
                                                    &out->return_address);
    }
    out->has_base = frame->kind != FRAME_INLINE && cfi_row_has_frame_pointer(&rules, arch);
    if (out->has_base)
        out->base = cfa + (uint64_t)rules.registers[arch->frame_pointer].offset;
    for (int number = 0; number < MAX_REGISTERS; number++) {
        const char *name = register_name(arch, number);
        if (name && rules.registers[number].kind == RULE_OFFSET)
            out->saved[out->saved_count++] =
                (struct saved_register){name, cfa + (uint64_t)rules.registers[number].offset};
    }
}

bool frame_find_layout(struct program *program, struct frame_id id, struct frame_layout *out,
                       struct error *error)
{
    return ask_frame(program, id, answer_layout, out, error);
}

struct scripts_answer {
    struct arena *arena;
    struct script_frames *frames;
};

static void answer_scripts(const struct frame *frame, void *out)
{
    const struct scripts_answer *answer = out;
    const struct script_frames all = stack_scripts(frame->stack).frames;
    ARRAY(struct script_frame) outer = {0};
    array_each (script, &all)
        if (script->physical >= frame->physical)
            array_push(&outer, *script);
    *answer->frames = scripts_copy((struct script_frames){outer.items, outer.count}, answer->arena);
    array_deinit(&outer);
}

bool frame_scripts(struct program *program, struct frame_id id, struct arena *arena,
                   struct script_frames *out, struct error *error)
{
    return ask_frame(program, id, answer_scripts, &(struct scripts_answer){arena, out}, error);
}
