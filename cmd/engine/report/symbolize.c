/* Making a stored report again. */
#include "cmd/engine/cause/summary.h"
#include "cmd/engine/report/builder.h"
#include "cmd/engine/report/recall.h"
#include "core/base/text.h"

/* The stored frame that already said the same, or NULL. */
static const struct report_frame *stored_twin(const struct frame *frame,
                                              const frame_group_array *groups)
{
    const struct frame_group *group = &groups->items[frame->physical];
    for (const struct report_frame *twin = group->tail_calls; twin <= group->last; twin++)
        if (twin->pc == frame->pc && twin->kind == frame->kind &&
            twin->location->line == frame->location->line &&
            strcmp(twin->location->function ?: "", frame->location->function ?: "") == 0)
            return twin;
    return NULL;
}

/* The number of the group that has a stored frame. */
static size_t group_of(const frame_group_array *groups, const struct report_frame *frame)
{
    size_t low = 0, high = groups->count - 1;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (groups->items[middle].last < frame)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Inlined and tail calls that have come to light are in the calls that were left out too. `starts`
 * has the index of the first new frame of each group, up to the one that has the fold. */
static const struct frame_fold *recount(const struct frame_fold *old,
                                        const struct report_thread *stored,
                                        const frame_group_array *groups, const u64_array *starts,
                                        struct arena *arena)
{
    struct repeated_call *calls = arena_allocate(arena, old->calls.count * sizeof *calls);
    struct frame_fold fold = {.calls = {calls, 0}};
    array_each (call, &old->calls) {
        const size_t group = group_of(groups, &stored->frames.items[call->frame]);
        if (group + 1 >= starts->count)
            return NULL;
        calls[fold.calls.count++] =
            (struct repeated_call){starts->items[group + 1] - 1, call->times};
        fold.count += call->times * (starts->items[group + 1] - starts->items[group]);
    }
    fold.period = old->period ? fold.count / (old->count / old->period) : 0;
    return arena_copy(arena, &fold, sizeof fold);
}

struct report_thread recalled_thread(struct program *program, const struct report *report,
                                     size_t number, struct arena *arena)
{
    struct call_stack *stack = &program->stacks[number];
    const struct report_thread *stored = &report->threads.items[number];
    const frame_group_array *groups = &recall_of(program)->groups[number];
    u64_array starts = {0};
    size_t level = 0;
    struct report_thread thread = {stored->number, stored->lwp, .pthread = stored->pthread,
                                   .unplaced_scripts = stored->unplaced_scripts,
                                   .holds_gil = stored->holds_gil};
    for (struct frame frame; groups->count && stack_frame(stack, thread.frames.count, &frame);) {
        const struct report_frame *twin = stored_twin(&frame, groups);
        struct report_frame shown =
            twin ? *twin
                 : (struct report_frame){frame.pc, .kind = frame.kind,
                                         .found_by = frame.machine->found_by};
        shown.location = frame.location;
        if (frame.kind == FRAME_NORMAL)
            shown.scripts = groups->items[frame.physical].last->scripts;
        shown.fold = NULL;
        add_owner(program, &frame, &shown);
        if (frame.physical == starts.count) {
            array_push(&starts, thread.frames.count);
            const struct frame_fold *fold = groups->items[frame.physical].tail_calls->fold;
            shown.fold = fold ? recount(fold, stored, groups, &starts, arena) : NULL;
        }
        level += shown.fold ? shown.fold->count : 0;
        shown.level = level++;
        array_push(&thread.frames, shown);
    }
    array_deinit(&starts);
    thread.end = stack->end;
    return thread;
}

static bool is_better(const struct summary *revised, const struct summary *stored, bool was_final)
{
    const struct source_location *place = revised->place;
    return place && !was_final &&
           (place->has_debug_information ||
            (place->function && stored->is_provisional &&
             (!revised->is_provisional || !stored->place || !stored->place->function)));
}

/* Inlined calls that have come to light shift the place's level. */
static uint32_t level_of(struct call_stack *stack, const frame_group_array *groups,
                         const struct report_frame *stored)
{
    const size_t physical = group_of(groups, stored);
    size_t level = 0;
    for (struct frame frame; stack_frame(stack, level, &frame); level++)
        if (frame.physical == physical &&
            (stored_twin(&frame, groups) == stored || frame.kind == FRAME_NORMAL))
            break;
    return (uint32_t)level;
}

static void revise(struct symbolized *out, const struct report *stored, size_t thread,
                   const frame_group_array *groups)
{
    const struct summary *old = &stored->summary;
    if (old->goroutine) /* Go's own table gave its names and lines */
        return;
    const struct report_thread *failed = &stored->threads.items[thread];
    const struct report_frame *place =
        old->place && old->level < failed->frames.count ? &failed->frames.items[old->level] : NULL;
    const size_t physical = place ? group_of(groups, place) : groups->count - 1;
    const struct summary revised = summary_revise(out->program, old, thread, physical);
    /* A place beyond a deep recursion is not looked for again. */
    const bool was_final = summary_is_final(old) || (old->place && !place);
    struct summary *summary = &out->report.summary;
    /* A source without records can still give lines. */
    const bool gains_line = !program_gives(out->program, GIVES_RECORDS) && revised.place &&
                            revised.place->file && !(old->place && old->place->file);
    out->is_revised = gains_line || is_better(&revised, old, was_final);
    if (out->is_revised)
        *summary = revised;
    else if (place)
        summary->level = level_of(&out->program->stacks[thread], groups, place);
    if (!out->is_revised && old->failed_in && old->failed_in_level < failed->frames.count)
        summary->failed_in_level = level_of(&out->program->stacks[thread], groups,
                                            &failed->frames.items[old->failed_in_level]);
    summary->why = old->why;
    summary->failed_thread = summary->thread = failed->number;
}

void add_recalled_modules(struct program *program, const struct report *stored, struct report *out)
{
    struct arena *arena = &out->arena;
    array_each (old, &stored->modules) {
        struct report_module entry = *old;
        const struct module *module = process_module_at(&program->process, old->range.start);
        struct binary *binary = module ? module->binary : NULL;
        const struct elf_file *debug = binary ? binary_dwarf_file(binary) : NULL;
        if (debug)
            entry.debug_file = arena_printable_string(arena, debug->path);
        array_push(&out->modules, entry);
    }
}

static void symbolize_once(const struct report *stored, const frame_group_array *groups,
                           struct symbolized *out)
{
    struct program *program = out->program;
    struct report *report = &out->report;
    *report = (struct report){stored->pid,
                              stored->name,
                              stored->command,
                              stored->executable,
                              stored->arch,
                              stored->signal,
                              stored->summary,
                              .core_path = stored->core_path,
                              .core_time = stored->core_time,
                              .has_arguments = stored->has_arguments,
                              .has_locals = stored->has_locals,
                              .hides_values = stored->hides_values,
                              .is_stored = true};
    recall_stacks(program);
    for (size_t i = 0; i < stored->threads.count; i++) {
        recall_names(program, i);
        array_push(&report->threads, recalled_thread(program, stored, i, &report->arena));
    }
    for (size_t i = 0; i < stored->threads.count; i++) {
        if (stored->threads.items[i].number == (stored->summary.thread ?: 1) && groups[i].count &&
            stored->summary.cause.kind < CAUSE_KIND_COUNT) {
            revise(out, stored, i, &groups[i]);
            break;
        }
    }
    add_recalled_modules(program, stored, report);
}

bool symbolize(struct session *session, const struct report *stored, struct symbolized *out,
               struct error *error)
{
    *out = (struct symbolized){.recall = allocate_zeroed(1, sizeof *out->recall)};
    out->program = recall_init(out->recall, session, stored);
    until_sound (out->program) {
        report_deinit(&out->report);
        symbolize_once(stored, out->recall->groups, out);
    }
    struct report *report = &out->report;
    judge_failed_thread(report);
    judge_inputs(&report->verdict, out->program);
    verdict_doubt_if(&report->verdict, report->summary.is_provisional, DOUBT_SIGNATURE);
    return !program_is_cancelled(out->program) || error_cancelled(error);
}

void symbolized_deinit(struct symbolized *symbolized)
{
    report_deinit(&symbolized->report);
    program_release(symbolized->program);
    recall_deinit(symbolized->recall);
    free(symbolized->recall);
}
