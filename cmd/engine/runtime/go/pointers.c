/* Which pointers in a frame the collector looks after (getStackMap in runtime/stkframe.go). What
 * any other points at may have been freed, or have moved with the stack. */
#include "cmd/engine/runtime/go/go.h"

/* A frame's locals end, and its arguments start, at these addresses (runtime/traceback.go). */
struct frame_areas {
    const struct go_code *code;
    uint64_t locals_end, arguments;
    uint8_t word;
};

/* The maps hold only at calls. */
static bool find_areas(struct program *program, const struct machine_frame *frame,
                       struct frame_areas *out)
{
    const struct arch *arch = program->process.arch;
    const uint8_t word = arch->word_size;
    *out = (struct frame_areas){go_code_at(program, frame_lookup_address(frame)), frame->cfa,
                                frame->cfa, word};
    if (calls_push_return_address(arch))
        out->locals_end -= word;
    else
        out->arguments += word;
    if (word == 8) /* the saved frame pointer */
        out->locals_end -= word;
    return out->code && frame->cfa && !frame->was_running;
}

static enum go_pointer pointer_in(const struct frame_areas *areas, uint64_t address,
                                  bool is_pointer)
{
    const struct go_code *code = areas->code;
    const bool is_argument = address >= areas->arguments;
    const int64_t offset =
        (int64_t)(address - (is_argument ? areas->arguments : areas->locals_end));
    if (address % areas->word ||
        (!is_argument && (offset >= 0 || -(uint64_t)offset > code->frame_size)))
        return GO_NO_POINTER;
    return pclntab_pointer_at(&code->module->table, &code->function, code->pc, offset, is_pointer);
}

enum go_pointer go_pointer_at(struct program *program, const struct machine_frame *frame,
                              uint64_t address, bool is_pointer)
{
    struct frame_areas areas;
    return find_areas(program, frame, &areas) ? pointer_in(&areas, address, is_pointer)
                                              : GO_NO_POINTER;
}

static bool keeps_alive(struct program *program, const struct machine_frame *frame,
                        uint64_t pointer)
{
    enum { SEARCHED_WORDS = 64 }; /* on each side of the CFA; pointers are laid out nearest to it */
    struct frame_areas areas;
    if (!find_areas(program, frame, &areas))
        return false;
    for (int64_t i = -SEARCHED_WORDS; i < SEARCHED_WORDS; i++)
        if (pointer_in(&areas, frame->cfa + (uint64_t)i * areas.word, false) == GO_LIVE_POINTER &&
            process_word_at(&program->process, frame->cfa, i) == pointer)
            return true;
    return false;
}

bool go_pointer_is_safe(struct frame_context *context, uint64_t slot)
{
    enum { SEARCHED_CALLERS = 8 };
    struct program *program = context->program;
    uint64_t pointer;
    if (!process_read_word(&program->process, slot, &pointer) || !pointer ||
        process_module_at(&program->process, pointer))
        return true;
    for (size_t i = 1; i <= SEARCHED_CALLERS; i++) {
        const struct logical_frame *caller =
            stack_logical_frame(context->stack, context->logical + i);
        if (caller && keeps_alive(program, caller->machine, pointer))
            return true;
    }
    return false;
}
