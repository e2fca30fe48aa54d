#include "cmd/engine/report/symbolize.h"

#include "cmd/engine/stack/prefetch.h"
#include "core/base/text.h"
#include "core/process/listed.h"

/* The stored frames of one physical frame: the tail calls that return to it, then its inlined calls
 * and itself. */
struct group {
    const struct report_frame *tail_calls, *first, *last;
};
typedef ARRAY(struct group) group_array;

static group_array groups_of(const struct report_thread *thread)
{
    group_array groups = {0};
    struct group group = {0};
    array_each (frame, &thread->frames) {
        group.tail_calls = group.tail_calls ?: frame;
        if (frame->kind != FRAME_TAIL_CALL)
            group.first = group.first ?: frame;
        if (frame->kind == FRAME_NORMAL || frame->kind == FRAME_SIGNAL) {
            group.last = frame;
            array_push(&groups, group);
            group = (struct group){0};
        }
    }
    return groups;
}

/* A report does not list the modules of generated code; only its frames tell of them. */
static void list_generated(const struct report *stored, struct target *target)
{
    range_array code = {0};
    array_each (thread, &stored->threads)
        array_each (frame, &thread->frames)
            if (frame->pc && strcmp(frame->location->module ?: "", GENERATED_PATH) == 0)
                array_push(&code, (struct range){frame->pc - 1, saturating_add(frame->pc, 1)});
    ranges_normalize(&code);
    array_each (range, &code)
        array_push(&target->listed, (struct listed_module){*range, .path = GENERATED_PATH});
    array_deinit(&code);
}

static struct target *target_of(const struct report *stored, struct diag *diag)
{
    struct target *target = listed_target(stored->arch, diag);
    target->pid = stored->pid;
    target->signal = stored->signal;
    array_each (thread, &stored->threads)
        array_push(&target->threads, (struct thread){.lwp = thread->lwp});
    array_each (module, &stored->modules)
        array_push(&target->listed,
                   (struct listed_module){module->range, module->path, module->build_id,
                                          strcmp(module->path, stored->executable ?: "") == 0});
    list_generated(stored, target);
    return target;
}

/* Only the innermost frame and one that a signal interrupted have an exact pc. */
static void recall_stack(struct program *program, size_t thread, const group_array *groups,
                         enum stack_end end)
{
    static const uint64_t no_registers[MAX_REGISTERS];
    struct call_stack *stack = &program->stacks[thread];
    *stack = (struct call_stack){program, &program->target->threads.items[thread], .end = end,
                                 .is_listed = !groups->count, .is_recalled = true};
    array_each (group, groups)
        array_push(&stack->physical.frames,
                   (struct machine_frame){group->last->pc, .registers = no_registers,
                                          .found_by = group->last->found_by,
                                          .was_running = group == groups->items ||
                                                         group[-1].last->kind == FRAME_SIGNAL,
                                          .is_trampoline = group->last->kind == FRAME_SIGNAL});
}

static void recall_stacks(struct program *program, const struct report *stored,
                          const group_array *groups)
{
    for (;;) {
        for (size_t i = 0; i < stored->threads.count; i++)
            recall_stack(program, i, &groups[i], stored->threads.items[i].end);
        /* Downloading goes by what was found here. */
        for (size_t i = 0; i < stored->threads.count; i++) {
            array_each (frame, &program->stacks[i].physical.frames)
                program_index(program,
                              process_module_at(&program->process, frame_lookup_address(frame)));
        }
        if (!download_for_stacks(program))
            return;
        program_reload(program, NULL);
    }
}

/* The machine that made the report may have had files that this one lacks. */
static void recall_names(struct program *program, const struct report_frame *first, size_t count,
                         bool is_return_address)
{
    AUTO_FREE struct source_location *locations = allocate_zeroed(count, sizeof *locations);
    for (size_t i = 0; i < count; i++)
        locations[i] = *first[i].location;
    pc_info_recall(program, first->pc, is_return_address, locations, count);
}

static void recall_frames(struct call_stack *stack, const group_array *groups)
{
    struct program *program = stack->program;
    for (size_t i = 0; i < groups->count; i++) {
        const struct group *group = &groups->items[i];
        const struct machine_frame *machine = &stack->physical.frames.items[i];
        if (!machine->is_trampoline)
            recall_names(program, group->first, (size_t)(group->last - group->first) + 1,
                         !machine->was_running);
        const size_t count = (size_t)(group->first - group->tail_calls);
        if (!count)
            continue;
        uint64_t *pcs = arena_allocate(&program->arena, (count + 1) * sizeof *pcs);
        for (size_t n = 0; n < count; n++) {
            recall_names(program, &group->tail_calls[n], 1, true);
            pcs[n] = group->tail_calls[n].pc;
        }
        map_put_pointer(&stack->recalled_tail_calls, (uintptr_t)machine, pcs);
    }
}

static size_t physical_number(const struct frame *frame)
{
    return (size_t)(frame->machine - frame->stack->physical.frames.items);
}

/* The stored frame that already said the same, or NULL. */
static const struct report_frame *stored_twin(const struct frame *frame, const group_array *groups)
{
    const struct group *group = &groups->items[physical_number(frame)];
    for (const struct report_frame *twin = group->tail_calls; twin <= group->last; twin++)
        if (twin->pc == frame->pc && twin->kind == frame->kind &&
            twin->location->line == frame->location->line &&
            strcmp(twin->location->function ?: "", frame->location->function ?: "") == 0)
            return twin;
    return NULL;
}

static struct report_thread thread_of(struct call_stack *stack, const struct report_thread *stored,
                                      const group_array *groups)
{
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
            shown.scripts = groups->items[physical_number(&frame)].last->scripts;
        array_push(&thread.frames, shown);
    }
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
static uint32_t level_of(struct call_stack *stack, const group_array *groups, size_t physical,
                         const struct report_frame *stored)
{
    size_t level = 0;
    for (struct frame frame; stack_frame(stack, level, &frame); level++)
        if (physical_number(&frame) == physical &&
            (stored_twin(&frame, groups) == stored || frame.kind == FRAME_NORMAL))
            break;
    return (uint32_t)level;
}

static void revise(struct symbolized *out, const struct report *stored, size_t thread,
                   const group_array *groups)
{
    const struct summary *old = &stored->summary;
    const struct report_thread *failed = &stored->threads.items[thread];
    const struct report_frame *place =
        old->place && old->level < failed->frames.count ? &failed->frames.items[old->level] : NULL;
    size_t physical = 0;
    while (physical + 1 < groups->count && (!place || groups->items[physical].last < place))
        physical++;
    const struct summary revised = summary_revise(&out->program, old, thread, physical);
    const bool was_final =
        old->place && old->place->file && !old->is_provisional && !stored->is_before_rules;
    struct summary *summary = &out->report.summary;
    /* libdw's places have lines, but no records. */
    const bool gains_line = out->program.uses_libdw && revised.place && revised.place->file &&
                            !(old->place && old->place->file);
    out->is_revised = gains_line || is_better(&revised, old, was_final);
    if (out->is_revised)
        *summary = revised;
    else if (place)
        summary->level = level_of(&out->program.stacks[thread], groups, physical, place);
    summary->failed_thread = summary->thread = failed->number;
}

static void update_modules(struct symbolized *out, const struct report *stored)
{
    struct arena *arena = &out->report.arena;
    array_each (old, &stored->modules) {
        struct report_module entry = *old;
        const struct module *module = process_module_at(&out->program.process, old->range.start);
        struct binary *binary = module ? module->binary : NULL;
        const struct elf_file *debug = binary ? binary_dwarf_file(binary) : NULL;
        if (debug)
            entry.debug_file = arena_printable_string(arena, debug->path);
        array_push(&out->report.modules, entry);
    }
}

static void symbolize_once(const struct report *stored, const group_array *groups,
                           struct symbolized *out)
{
    struct program *program = &out->program;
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
    recall_stacks(program, stored, groups);
    if (program->uses_libdw && stored->threads.count)
        program->session->ask_libdw(program);
    program_prefetch(program, UINT64_MAX, RECORD_ARGUMENTS);
    for (size_t i = 0; i < stored->threads.count; i++) {
        const struct report_thread *thread = &stored->threads.items[i];
        recall_frames(&program->stacks[i], &groups[i]);
        array_push(&report->threads, thread_of(&program->stacks[i], thread, &groups[i]));
    }
    for (size_t i = 0; i < stored->threads.count; i++) {
        if (stored->threads.items[i].number == (stored->summary.thread ?: 1) && groups[i].count &&
            stored->summary.kind < CAUSE_KIND_COUNT) {
            revise(out, stored, i, &groups[i]);
            break;
        }
    }
    update_modules(out, stored);
}

void symbolize(struct session *session, const struct report *stored, struct symbolized *out)
{
    AUTO_FREE group_array *groups = allocate_zeroed(stored->threads.count, sizeof *groups);
    for (size_t i = 0; i < stored->threads.count; i++)
        groups[i] = groups_of(&stored->threads.items[i]);
    *out = (struct symbolized){0};
    program_init(&out->program, session, target_of(stored, &session->diag), NULL);
    symbolize_once(stored, groups, out);
    while (program_recover(&out->program)) {
        report_deinit(&out->report);
        symbolize_once(stored, groups, out);
    }
    for (size_t i = 0; i < stored->threads.count; i++)
        array_deinit(&groups[i]);
}

void symbolized_deinit(struct symbolized *symbolized)
{
    report_deinit(&symbolized->report);
    program_deinit(&symbolized->program);
}
