#include "cmd/engine/profile.h"

#include "cmd/engine/report/builder.h"
#include "cmd/engine/stack/attach.h"
#include "cmd/engine/stack/machine_walk.h"
#include "cmd/engine/stack/prefetch.h"
#include "cmd/engine/stack/script.h"

struct counted_stack {
    struct stack physical; /* without registers */
    struct script_frames scripts;
    uint64_t count;
};

static uint64_t key_of_pcs(const struct call_stack *stack)
{
    uint64_t key = 0;
    AUTO_MACHINE_WALK walk = {.stack = stack};
    for (const struct machine_frame *frame; (frame = machine_walk_next(&walk));)
        key = hash_mix(hash_mix(key, frame->pc), frame->was_running + 2 * frame->found_by);
    return hash_mix(key, walk.part->end);
}

static struct stack copy_without_registers(const struct call_stack *stack)
{
    struct stack copy = {0};
    AUTO_MACHINE_WALK walk = {.stack = stack};
    for (const struct machine_frame *frame; (frame = machine_walk_next(&walk));) {
        array_push(&copy.frames, *frame);
        array_last(&copy.frames)->registers = NULL;
        array_last(&copy.frames)->known = 0;
    }
    /* Rust's `main` would have the stack unwound again, and its thread has gone on. */
    copy.end = walk.part->end == STACK_END_MAIN ? STACK_END_OUTERMOST : walk.part->end;
    return copy;
}

static uint64_t key_of_scripts(uint64_t key, struct script_frames scripts, bool with_lines)
{
    array_each (frame, &scripts)
        key = hash_mix(key, frame->physical);
    return scripts_hash(key, scripts, with_lines);
}

static void count_stack(struct profile *profile, struct call_stack *calls)
{
    const struct script_frames scripts = stack_scripts(calls).frames;
    const uint64_t key = key_of_scripts(key_of_pcs(calls), scripts, true);
    if (!map_get(&profile->by_pcs, key).number) {
        const struct stack copy = copy_without_registers(calls);
        array_push(&profile->unnamed,
                   (struct counted_stack){copy, scripts_copy(scripts, &profile->arena), 0});
        map_put_number(&profile->by_pcs, key, profile->unnamed.count);
    }
    profile->unnamed.items[map_get(&profile->by_pcs, key).number - 1].count++;
    profile->stack_count++;
}

void profile_count(struct profile *profile)
{
    struct program *program = profile->program;
    for (size_t i = 0; i < program->target->threads.count; i++)
        if (!profile->only_lwp || program->target->threads.items[i].outer_lwp == profile->only_lwp)
            count_stack(profile, program_stack(program, i));
    target_warn_of_losses(program->target);
    profile->sample_count++;
}

static struct script_frames take_scripts(struct script_frames *rest, const struct frame *frame)
{
    return frame->kind == FRAME_NORMAL ? scripts_take(rest, frame->physical)
                                       : (struct script_frames){0};
}

static uint64_t key_of_names(struct call_stack *stack, struct script_frames scripts)
{
    uint64_t key = 0;
    struct frame frame;
    for (size_t level = 0; stack_frame(stack, level, &frame); level++) {
        const struct source_location *location = frame.location;
        key = hash_mix(key, hash_bytes(span_of_string(location->function ?: "")));
        key = hash_mix(key, hash_bytes(span_of_string(location->module ?: "")));
        key = hash_mix(key, (frame.kind == FRAME_SIGNAL) +
                                2 * (frame.machine->found_by == FOUND_BY_SCAN));
        key = scripts_hash(key, take_scripts(&scripts, &frame), false);
    }
    return hash_mix(key, stack_is_complete(stack->end));
}

static struct profile_stack named_stack(struct call_stack *stack, struct script_frames scripts,
                                        struct arena *arena)
{
    const size_t count = stack_depth(stack, SIZE_MAX);
    struct profile_frame *frames = arena_allocate(arena, count * sizeof *frames);
    struct frame frame;
    for (size_t level = 0; stack_frame(stack, level, &frame); level++) {
        const struct source_location *location = frame.location;
        frames[level] = (struct profile_frame){frame.kind == FRAME_SIGNAL
                                                   ? "<signal handler called>"
                                                   : arena_string(arena, location->function),
                                               arena_string(arena, location->module),
                                               arena_string(arena, location->file),
                                               location->line,
                                               frame.machine->found_by == FOUND_BY_SCAN,
                                               take_scripts(&scripts, &frame)};
    }
    return (struct profile_stack){0, frames, count, stack_is_complete(stack->end)};
}

/* The frames are the profile's own copies. */
static void drop_other_lines(struct script_frames shown, struct script_frames seen)
{
    for (size_t i = 0; i < MIN(shown.count, seen.count); i++)
        if (shown.items[i].line != seen.items[i].line)
            ((struct script_frame *)shown.items)[i].line = 0;
}

static void add_named(struct profile *profile, struct call_stack *stack,
                      struct script_frames scripts, uint64_t count)
{
    const uint64_t key = key_of_names(stack, scripts);
    if (!map_get(&profile->by_names, key).number) {
        array_push(&profile->stacks, named_stack(stack, scripts, &profile->arena));
        map_put_number(&profile->by_names, key, profile->stacks.count);
    }
    struct profile_stack *named =
        &profile->stacks.items[map_get(&profile->by_names, key).number - 1];
    named->count += count;
    struct frame frame;
    for (size_t level = 0; level < named->frame_count && stack_frame(stack, level, &frame);
         level++) {
        struct profile_frame *shown = &named->frames[level];
        if (shown->line != frame.location->line ||
            strcmp(shown->file ?: "", frame.location->file ?: "") != 0)
            shown->file = NULL;
        drop_other_lines(shown->scripts, take_scripts(&scripts, &frame));
    }
}

/* Lists each stack's frames, so that naming them afterwards reads nothing that could be damaged. */
static void list_stacks(struct profile *profile, struct call_stack *all)
{
    const size_t count = profile->unnamed.count;
    for (size_t i = 0; i < count; i++) {
        const struct stack *physical = &profile->unnamed.items[i].physical;
        array_deinit(&all[i].list.logical);
        all[i] = (struct call_stack){profile->program, .physical = *physical, .end = physical->end};
    }
    prefetch_stacks(profile->program, all, count, UINT64_MAX, RECORD_ARGUMENTS);
    for (size_t i = 0; i < count; i++)
        stack_depth(&all[i], SIZE_MAX);
}

static void name_stacks(void *context)
{
    struct profile *profile = context;
    struct program *program = profile->program;
    const size_t count = profile->unnamed.count;
    AUTO_FREE struct call_stack *all = allocate_zeroed(count, sizeof *all);
    until_sound (program)
        list_stacks(profile, all);
    for (size_t i = 0; i < count; i++) {
        add_named(profile, &all[i], profile->unnamed.items[i].scripts,
                  profile->unnamed.items[i].count);
        bool has_guess = false;
        array_each (frame, &all[i].physical.frames)
            has_guess |= frame->found_by == FOUND_BY_SCAN;
        judge_stack(&profile->verdict, all[i].end, has_guess);
        verdict_doubt_if(&profile->verdict, warn_of_stack_files(program, &all[i].physical),
                         DOUBT_FILE);
        call_stack_deinit(&all[i]);
    }
    profile->unnamed.count = 0;
    map_deinit(&profile->by_pcs);
}

bool profile_sample(struct profile *profile, struct error *error)
{
    if (!program_sample(profile->program, (struct reload_hook){name_stacks, profile}, error))
        return false;
    if (program_is_cancelled(profile->program))
        return error_cancelled(error);
    profile_count(profile);
    return true;
}

static int compare_counts(const void *a, const void *b)
{
    const struct profile_stack *first = a, *second = b;
    return compare_u64(second->count, first->count)
               ?: compare_u64(first->frame_count, second->frame_count);
}

void profile_finish(struct profile *profile)
{
    name_stacks(profile);
    array_sort(&profile->stacks, compare_counts);
    judge_inputs(&profile->verdict, profile->program);
}

void profile_deinit(struct profile *profile)
{
    array_each (counted, &profile->unnamed)
        array_deinit(&counted->physical.frames);
    array_deinit(&profile->unnamed);
    array_deinit(&profile->stacks);
    map_deinit(&profile->by_pcs);
    map_deinit(&profile->by_names);
    arena_deinit(&profile->arena);
}
