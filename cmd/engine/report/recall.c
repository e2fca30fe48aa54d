#include "cmd/engine/report/recall.h"

#include "cmd/engine/program/opened_target.h"
#include "cmd/engine/stack/prefetch.h"
#include "core/process/listed.h"

const struct recall *recall_of(const struct program *program)
{
    _Static_assert(offsetof(struct recall, source) == 0, "a recall starts with its source");
    return (const struct recall *)program->source;
}

static const uint64_t *tail_call_pcs(const struct frame_group *group, struct arena *arena)
{
    const size_t count = (size_t)(group->first - group->tail_calls);
    if (!count)
        return NULL;
    uint64_t *pcs = arena_allocate(arena, (count + 1) * sizeof *pcs);
    for (size_t i = 0; i < count; i++)
        pcs[i] = group->tail_calls[i].pc;
    return pcs;
}

static frame_group_array groups_of(const struct report_thread *thread, struct arena *arena)
{
    frame_group_array groups = {0};
    struct frame_group group = {0};
    array_each (frame, &thread->frames) {
        group.tail_calls = group.tail_calls ?: frame;
        if (frame->kind != FRAME_TAIL_CALL)
            group.first = group.first ?: frame;
        if (frame->kind == FRAME_NORMAL || frame->kind == FRAME_SIGNAL) {
            group.last = frame;
            group.tail_call_pcs = tail_call_pcs(&group, arena);
            array_push(&groups, group);
            group = (struct frame_group){0};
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
static bool was_running(const struct recall *recall, const frame_group_array *groups,
                        const struct frame_group *group)
{
    if (recall->says_what_ran)
        return group->last->found_by != FOUND_BY_CFI;
    return group == groups->items || group[-1].last->kind == FRAME_SIGNAL;
}

static void read_stack(struct program *program, size_t thread)
{
    static const uint64_t no_registers[MAX_REGISTERS];
    const struct recall *recall = recall_of(program);
    const frame_group_array *groups = &recall->groups[thread];
    struct call_stack *stack = &program->stacks[thread];
    *stack = (struct call_stack){program, &program->target->threads.items[thread],
                                 .end = recall->stored->threads.items[thread].end,
                                 .is_listed = !groups->count};
    array_each (group, groups)
        array_push(&stack->physical.frames,
                   (struct machine_frame){group->last->pc, .registers = no_registers,
                                          .found_by = group->last->found_by,
                                          .was_running = was_running(recall, groups, group),
                                          .is_trampoline = group->last->kind == FRAME_SIGNAL});
}

static const uint64_t *stored_tail_calls(const struct call_stack *stack, size_t physical)
{
    const size_t thread = (size_t)(stack - stack->program->stacks);
    return recall_of(stack->program)->groups[thread].items[physical].tail_call_pcs;
}

struct program *recall_init(struct recall *recall, struct session *session,
                            const struct report *stored)
{
    struct opened_target *opened = opened_target_create(session->diag.observer);
    opened->target = target_of(stored, &session->diag);
    struct program *program = program_create(session, opened, NULL);
    opened_target_release(opened);
    /* The files are read as they would be for a core, and hold what memory there is. */
    const struct stack_source *of_core = program->source;
    *recall =
        (struct recall){.source = {.abilities = of_core->abilities & (GIVES_MEMORY | GIVES_RECORDS),
                                   .refusal = "A stored report gives only the frames.",
                                   .read_stack = read_stack,
                                   .name_frames = of_core->name_frames,
                                   .tail_calls = stored_tail_calls},
                        .stored = stored,
                        .groups = allocate_zeroed(stored->threads.count, sizeof *recall->groups)};
    recall->thread_count = stored->threads.count;
    for (size_t i = 0; i < stored->threads.count; i++)
        recall->groups[i] = groups_of(&stored->threads.items[i], &recall->arena);
    program_set_source(program, &recall->source);
    return program;
}

void recall_deinit(struct recall *recall)
{
    for (size_t i = 0; i < recall->thread_count; i++)
        array_deinit(&recall->groups[i]);
    free(recall->groups);
    arena_deinit(&recall->arena);
}

/* Downloading goes by what is found here. */
static void find_files(struct program *program)
{
    for (size_t i = 0; i < program->target->threads.count; i++) {
        const struct call_stack *stack = program_stack(program, i);
        array_each (frame, &stack->physical.frames)
            program_index(program,
                          process_module_at(&program->process, frame_lookup_address(frame)));
    }
}

void recall_stacks(struct program *program)
{
    find_files(program);
    while (download_for_stacks(program, all_threads(program))) {
        program_reload(program, NULL);
        find_files(program);
    }
    if (program->source->name_frames && program->target->threads.count)
        program->source->name_frames(program);
    program_prefetch(program, all_threads(program), UINT64_MAX, RECORD_ARGUMENTS);
}

/* The machine that made the report may have had files that this one lacks. */
static void recall_pc(struct program *program, const struct report_frame *first, size_t count,
                      bool is_return_address)
{
    AUTO_FREE struct source_location *locations = allocate_zeroed(count, sizeof *locations);
    for (size_t i = 0; i < count; i++)
        locations[i] = *first[i].location;
    pc_info_recall(program, first->pc, is_return_address, locations, count);
}

void recall_names(struct program *program, size_t thread)
{
    const frame_group_array *groups = &recall_of(program)->groups[thread];
    const struct call_stack *stack = program_stack(program, thread);
    for (size_t i = 0; i < groups->count; i++) {
        const struct frame_group *group = &groups->items[i];
        const struct machine_frame *machine = &stack->physical.frames.items[i];
        if (!machine->is_trampoline)
            recall_pc(program, group->first, (size_t)(group->last - group->first) + 1,
                      !machine->was_running);
        for (const struct report_frame *call = group->tail_calls; call < group->first; call++)
            recall_pc(program, call, 1, true);
    }
}
