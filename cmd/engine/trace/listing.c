/* A trace's modules and frames, laid out in one address space as a stored report has them. */
#include "cmd/engine/cause/linked.h"
#include "cmd/engine/trace/evidence.h"
#include "core/base/text.h"
#include "core/elf/demangle.h"

#define STAND_IN_SIZE (UINT64_C(1) << 40)

static uint64_t stand_in(size_t number)
{
    return FIRST_STAND_IN + number * STAND_IN_SIZE;
}

static bool is_free(const struct trace_state *state, const struct trace_module *owner,
                    struct range range)
{
    enum { MOST_MODULES = 256 }; /* with more, each is a stand-in, so that the time stays linear */
    if (range.start >= range.end || range.end > FIRST_STAND_IN ||
        state->modules.count > MOST_MODULES)
        return false;
    array_each (module, &state->listed.modules)
        if (ranges_overlap(module->range, range))
            return false;
    for (size_t i = 0; i < state->trace->frames.count; i++)
        if (state->frames[i].module != owner && range_holds(range, state->frames[i].text->pc))
            return false;
    return true;
}

static bool has_name(const struct trace_frame *text)
{
    return text->function || text->symbol;
}

/* For a frame whose address in its file is unknown. One with a name gets an offset of its own. The
 * others may be signed by theirs, so it is what every run of the program has. */
static uint64_t stand_in_offset(const struct placed_frame *frame)
{
    const struct trace_frame *text = frame->text;
    if (has_name(text))
        return STAND_IN_SIZE / 2 + 2 * (frame->number + 1);
    if (text->base != ADDRESS_IN_PROCESS)
        return text->offset % (STAND_IN_SIZE / 2);
    return text->pc % ELF_PAGE_SIZE ?: ELF_PAGE_SIZE;
}

/* In a module without its file. False if that has a real place, and the frame none in it. */
static bool offset_in_missing(const struct placed_frame *frame, uint64_t *out)
{
    const struct trace_module *module = frame->module;
    const struct trace_frame *text = frame->text;
    if (module->binary || !module->name)
        return false;
    if (text->base == ADDRESS_IN_MODULE)
        *out = text->offset;
    else if (module->has_bias)
        *out = text->pc - module->base_in_text;
    else
        *out = stand_in_offset(frame);
    return *out < STAND_IN_SIZE;
}

/* Without its file, a module reaches as far as its frames do. */
static struct range guess_extent(struct trace_module *module)
{
    array_each (each, &module->frames) {
        const struct trace_frame *text = (*each)->text;
        if (text->base == ADDRESS_IN_MODULE && text->pc) {
            module->has_bias = true;
            module->bias = module->base_in_text = text->pc - text->offset;
        }
    }
    struct range extent = {0, 1};
    uint64_t offset;
    array_each (frame, &module->frames)
        if (offset_in_missing(*frame, &offset))
            extent.end = MAX(extent.end, offset + 1);
    return extent;
}

static void list_module(struct trace_state *state, struct trace_module *module, size_t number)
{
    struct arena *arena = &state->arena;
    if (!module->name && !module->binary)
        return;
    struct range extent =
        module->binary ? segments_extent(&module->binary->elf->segments) : guess_extent(module);
    struct range range = {extent.start + module->bias, extent.end + module->bias};
    if (!module->has_bias || !is_free(state, module, range)) {
        range = (struct range){stand_in(number), stand_in(number + 1)};
        module->bias = range.start - extent.start;
    }
    module->start = range.start;
    AUTO_BUFFER hex = {0};
    buffer_hex(&hex, module->binary ? module->binary->elf->build_id : module->build_id);
    const char *file = module->binary ? module->binary->elf->path : NULL;
    static const enum module_state states[] = {[TRACE_FILE_PROVED] = MODULE_VERIFIED,
                                               [TRACE_FILE_UNPROVED] = MODULE_UNVERIFIED,
                                               [TRACE_FILE_REFUSED] = MODULE_MISMATCHED,
                                               [TRACE_FILE_MISSING] = MODULE_MISSING};
    array_push(&state->listed.modules,
               (struct report_module){arena_printable_string(arena, module->name ?: file),
                                      hex.size ? arena_text(arena, buffer_span(&hex)) : NULL,
                                      arena_printable_string(arena, file), .range = range,
                                      .state = states[module->state]});
}

/* Whether a frame without a place is left outside all modules, as a wild pc is. The search for the
 * crash's place passes over those, so they must not be ones that may be the program's. */
static bool is_outside_modules(const struct trace_failure *failure,
                               const struct placed_frame *frame)
{
    enum { LOWEST_MAPPING = 64 << 10 }; /* the usual vm.mmap_min_addr */
    const struct trace_frame *text = frame->text;
    if (frame->module->name || has_name(text) || text->pc >= FIRST_STAND_IN)
        return false;
    /* The kernel and the sanitizers name the module of any pc that has one. */
    const bool is_wild = text->pc < LOWEST_MAPPING || text->role == PC_IN_CALL ||
                         (failure->has_address && failure->address == text->pc) ||
                         (text->role == PC_INTERRUPTED && failure->sp);
    return is_wild || (frame->module->binary && !frame->was_running);
}

static uint64_t pc_of(const struct trace_state *state, const struct placed_frame *frame)
{
    const struct trace_module *module = frame->module;
    uint64_t offset;
    if (frame->is_placed)
        return module->bias +
               without_thumb_bit(arch_of_binary(module->binary), frame->address + frame->step);
    if (offset_in_missing(frame, &offset))
        return module->bias + offset;
    if (is_outside_modules(&state->trace->failure, frame))
        return frame->text->pc;
    return stand_in(state->modules.count) + stand_in_offset(frame);
}

static const struct source_location *location_in_text(const struct trace_frame *text,
                                                      struct arena *arena)
{
    struct source_location *location = arena_new(arena, struct source_location);
    AUTO_BUFFER name = {0};
    if (text->function || text->symbol)
        append_symbol_name(text->function ?: text->symbol, &name);
    location->function = name.size ? arena_printable(arena, buffer_span(&name)) : NULL;
    location->file = text->line ? arena_printable_string(arena, text->file) : NULL;
    location->line = location->file ? text->line : 0;
    return location;
}

/* In a recursion the same pc comes again too, but then with the first name again. */
static bool is_inlined_in(const struct trace_frame *first, const struct trace_frame *next)
{
    return is_same_place(first, next) && first->function && next->function &&
           (first->line != next->line || strcmp(first->function, next->function) != 0);
}

static void list_frames(struct trace_state *state, u64_array *physical)
{
    struct report_thread thread = {1, state->trace->pid, .end = STACK_END_OUTERMOST};
    const struct placed_frame *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < state->trace->frames.count; i++) {
        const struct placed_frame *frame = &state->frames[i];
        if (first && thread.frames.count && !first->is_trampoline &&
            is_inlined_in(first->text, frame->text)) {
            array_last(&thread.frames)->kind = FRAME_INLINE;
        } else {
            first = frame;
            count++;
        }
        array_push(physical, count - 1);
        const enum found_by if_running = count > 1 ? FOUND_BY_SIGNAL_CONTEXT : FOUND_BY_REGISTERS;
        array_push(
            &thread.frames,
            (struct report_frame){pc_of(state, first), location_in_text(frame->text, &state->arena),
                                  .kind = first->is_trampoline ? FRAME_SIGNAL : FRAME_NORMAL,
                                  .found_by = first->was_running ? if_running : FOUND_BY_CFI});
    }
    array_push(&state->listed.threads, thread);
}

static bool is_executable(const struct trace_module *module)
{
    const struct elf_file *elf = module->binary ? module->binary->elf : NULL;
    if (!elf)
        return module->name && may_name_executable(module->name);
    return elf->header.type == ET_EXEC || !module->name ||
           (!elf_soname(elf) &&
            (segments_find(&elf->segments, PT_INTERP) || may_name_executable(module->name)));
}

/* It holds the frames that are in some module, though nothing shows which. */
static void list_unknown_module(struct trace_state *state)
{
    const struct range range = {stand_in(state->modules.count), stand_in(state->modules.count + 1)};
    array_each (frame, &state->listed.threads.items->frames) {
        if (range_holds(range, frame->pc)) {
            array_push(&state->listed.modules,
                       (struct report_module){UNKNOWN_MODULE_PATH, .range = range,
                                              .state = MODULE_MISSING});
            return;
        }
    }
}

void list_trace(struct trace_state *state, u64_array *physical)
{
    struct report *listed = &state->listed;
    listed->pid = state->trace->pid;
    for (size_t i = 0; i < state->modules.count; i++) {
        struct trace_module *module = state->modules.items[i];
        list_module(state, module, i);
        if (module->binary && !listed->arch)
            listed->arch = arch_of_binary(module->binary);
        if (!listed->executable && listed->modules.count && is_executable(module))
            listed->executable = array_last(&listed->modules)->path;
    }
    listed->arch = listed->arch ?: &arch_x86_64; /* without files, only its word size matters */
    list_frames(state, physical);
    list_unknown_module(state);
}
