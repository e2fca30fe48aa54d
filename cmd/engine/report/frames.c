/* From a thread's physical frames to the frames that are shown. */
#include "cmd/engine/report/reporter.h"

static const struct site *site_of(struct reporter *reporter, const struct machine_frame *frame)
{
    static const struct site trampoline = {.level_count = 0};
    return frame->is_trampoline ? &trampoline : site_at(reporter, frame->pc, !frame->was_running);
}

static void add_tail_calls(struct reporter *reporter, const struct machine_frame *caller)
{
    if (caller->was_running || caller->found_by == FOUND_BY_SCAN)
        return;
    const struct site *callee = array_last(&reporter->activations)->site;
    for (const uint64_t *pc = tail_calls_between(reporter, callee, site_of(reporter, caller)); *pc;
         pc++)
        array_push(&reporter->activations,
                   (struct activation){site_at(reporter, *pc, true), *pc, caller, true});
}

/* For a tail call gdb shows only the innermost function, even an inlined one. */
static size_t shown_levels(const struct activation *activation)
{
    return activation->is_tail_call ? 1 : MAX(activation->site->level_count, 1);
}

/* A Rust main with a closure in it is also a namespace, which is what gdb 13 finds by that name. It
 * then stops neither there nor at the C `main` that rustc adds. */
static bool is_hidden_main(const struct site *site)
{
    return site->is_main && (site->record.flags & RECORD_IS_HIDDEN_MAIN);
}

/* Returns how many frames they make. */
static size_t list_activations(struct reporter *reporter, const struct stack *stack,
                               struct report_thread *thread)
{
    const uint64_t limit = reporter->options->frame_limit ?: UINT64_MAX;
    reporter->activations.count = 0;
    array_each (frame, &stack->frames) {
        if (reporter->activations.count > limit)
            break;
        if (reporter->activations.count)
            add_tail_calls(reporter, frame);
        const struct site *site = site_of(reporter, frame);
        array_push(&reporter->activations, (struct activation){site, frame->pc, frame, false});
        if (site->is_main && !is_hidden_main(site) && !reporter->options->past_main) {
            thread->end = STACK_END_MAIN;
            break;
        }
    }
    size_t frame_count = 0;
    array_each (each, &reporter->activations) {
        if ((each->site->record.flags & RECORD_IS_FOLDED) &&
            each != array_last(&reporter->activations) &&
            each[1].machine->found_by != FOUND_BY_SCAN)
            each->site =
                site_as_called(reporter, each->site, each[1].site, !each->machine->was_running);
        frame_count += shown_levels(each);
    }
    return frame_count;
}

static struct frame frame_of(struct reporter *reporter, const struct activation *activation,
                             size_t level)
{
    const struct site *site = activation->site;
    struct frame frame = {activation->pc, .found_by = activation->machine->found_by,

                          .pc_was_signed =
                              activation->machine->pc_was_signed && !activation->is_tail_call};
    if (!site->level_count) {
        frame.kind = FRAME_SIGNAL;
        frame.spot = trampoline_spot(reporter, activation->pc);
        return frame;
    }
    frame.spot = &site->levels[level].spot;
    frame.kind = activation->is_tail_call        ? FRAME_TAIL_CALL
                 : level + 1 < site->level_count ? FRAME_INLINE
                                                 : FRAME_NORMAL;
    return frame;
}

static bool stopped_above_hidden_main(const struct reporter *reporter, const struct stack *stack)
{
    array_each (each, &reporter->activations)
        if (is_hidden_main(each->site))
            return stack->end == STACK_END_MAIN;
    return false;
}

static void unwind_past_main(struct reporter *reporter, struct stack *stack,
                             struct report_thread *thread)
{
    const struct registers registers = thread_registers(reporter->thread, reporter->process->arch);
    array_deinit(&stack->frames);
    *stack = (struct stack){0};
    reporter->unwinder.past_main = true;
    unwind_stack(&reporter->unwinder, &registers, stack);
    reporter->unwinder.past_main = reporter->options->past_main;
    thread->end = stack->end;
    thread->unreadable_address = stack->unreadable_address;
}

void add_frames(struct reporter *reporter, struct stack *stack, struct report_thread *out)
{
    size_t left = list_activations(reporter, stack, out);
    if (stopped_above_hidden_main(reporter, stack)) {
        unwind_past_main(reporter, stack, out);
        left = list_activations(reporter, stack, out);
    }
    const size_t count = MIN(left, reporter->options->frame_limit ?: SIZE_MAX);
    out->frames.items = reallocate(NULL, count, sizeof *out->frames.items);
    out->frames.count = out->frames.capacity = count;
    map_deinit(&reporter->entry_values);
    /* From the outside in, because a value on entry may be the caller's value on entry. */
    for (size_t number = reporter->activations.count; number--;) {
        const struct activation *activation = &reporter->activations.items[number];
        for (size_t level = shown_levels(activation); level--;) {
            if (--left >= count)
                continue;
            struct frame *frame = &out->frames.items[left];
            *frame = frame_of(reporter, activation, level);
            if (frame->spot->has_debug_information)
                add_variables(reporter, number, &activation->site->levels[level], frame);
        }
    }
}

void list_shown_frames(struct reporter *reporter, const struct stack *stack, shown_frame_array *out)
{
    list_activations(reporter, stack, &(struct report_thread){0});
    array_each (each, &reporter->activations)
        for (size_t level = 0; level < shown_levels(each); level++)
            array_push(out, (struct shown_frame){frame_of(reporter, each, level).spot, each->site,
                                                 each->machine});
}
