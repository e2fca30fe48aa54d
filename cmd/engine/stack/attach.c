#include "cmd/engine/stack/attach.h"

#include <signal.h>

#include "cmd/engine/script_values.h"
#include "cmd/engine/stack/machine_walk.h"
#include "cmd/engine/stack/prefetch.h"
#include "cmd/engine/stack/script.h"
#include "cmd/engine/verdict.h"
#include "core/live/live.h"

enum { LARGEST_FRAME = 64 << 20, MOST_RETAKES = 5 };

/* Its CFA may be unknown, or on another stack. */
static struct range frame_extent(const struct arch *arch, const struct machine_frame *frame)
{
    const uint64_t sp = frame->registers[arch->sp];
    const bool has_end = !frame->is_trampoline && frame->cfa - sp <= LARGEST_FRAME;
    return frame->known & register_bit(arch->sp) ? (struct range){sp, has_end ? frame->cfa : sp}
                                                 : (struct range){0};
}

static bool was_copied(struct target *target, uint64_t address)
{
    const struct region *region = target_region_at(target, address);
    return !region || !region->held_size || live_saw_stopped(target, address);
}

static bool stacks_were_copied(struct program *program)
{
    struct target *target = program->target;
    for (size_t i = 0; i < target->threads.count; i++) {
        AUTO_MACHINE_WALK walk = {.stack = program_stack(program, i)};
        for (const struct machine_frame *frame; (frame = machine_walk_next(&walk));) {
            const struct range extent = frame_extent(target->arch, frame);
            if (!was_copied(target, extent.start) ||
                (extent.end > extent.start && !was_copied(target, extent.end - 1)))
                return false;
        }
        if (walk.part->ends_at_switch)
            return false;
    }
    return true;
}

/* As much of their arguments as a plain report shows. */
static void copy_scripts(struct call_stack *stack)
{
    struct format_options format = FORMAT_DEFAULTS;
    const struct script_request request = {&format, .arguments = true,
                                           .summarizes_arguments = true};
    const struct script_frames frames = stack_scripts(stack).frames;
    CLEANUP(arena_deinit) struct arena arena = {0};
    array_each (frame, &frames)
        script_variables_of(stack->program, frame, &request, &arena);
}

/* The target keeps what is read. That includes the scripts' frames, which are on the heap. */
static void copy_stacks(struct program *program)
{
    struct target *target = program->target;
    AUTO_BUFFER bytes = {0};
    for (size_t i = 0; i < target->threads.count; i++) {
        AUTO_MACHINE_WALK walk = {.stack = program_stack(program, i)};
        for (const struct machine_frame *frame; (frame = machine_walk_next(&walk));) {
            const struct range extent = frame_extent(target->arch, frame);
            bytes.size = 0;
            target_read_prefix(target, extent.start, extent.end - extent.start + RED_ZONE, &bytes);
            target_read_prefix(target, extent.start - RED_ZONE, RED_ZONE, &bytes);
        }
        copy_scripts(program_stack(program, i));
    }
    if (program->wants_goroutines)
        program->runtimes.language->goroutines(program, UINT64_MAX);
}

/* Such a module's image was made from the process's memory. */
static bool lacks_a_file(const struct program *program)
{
    array_each (module, &program->process.modules)
        if ((*module)->binary && (*module)->state >= MODULE_MISMATCHED)
            return true;
    return false;
}

/* Judges the stacks of threads that were not stopped. True if another snapshot would give more. */
static bool must_stop_sleepers(struct program *program)
{
    struct target *target = program->target;
    const uint8_t frame_pointer = target->arch->frame_pointer;
    bool must_stop = false;
    array_each (thread, &target->threads) {
        if (!thread->only_known)
            continue;
        const struct stack *stack =
            &program_stack(program, (size_t)(thread - target->threads.items))->physical;
        bool is_whole = stack->end == STACK_GOES_ON || stack_is_complete(stack->end);
        const struct machine_frame *first_known = NULL;
        array_each (frame, &stack->frames) {
            is_whole &= frame->found_by != FOUND_BY_SCAN;
            if (!first_known && frame->known & register_bit(frame_pointer))
                first_known = frame;
        }
        if (first_known)
            live_note_frame_pointer(target, thread, first_known->registers[frame_pointer]);
        if (!is_whole)
            must_stop |= live_miss_frames(target, thread);
    }
    return must_stop;
}

static void reload(struct program *program, struct reload_hook hook)
{
    if (hook.run)
        hook.run(hook.context);
    program_reload(program, program->process.given);
}

static bool modules_are_outdated(struct program *program)
{
    return program->process.has_later_modules || !program->runtimes.generator->catch_up(program);
}

/* Unwinds before the process goes on. With `reloads`, its files are opened and its modules listed
 * meanwhile too, when no other code can take their place. */
static bool hold_and_unwind(struct program *program, bool reloads, struct reload_hook hook,
                            struct error *error)
{
    enum { TRIES_FOR_SLEEP = 4 };
    struct target *target = program->target;
    program->unwinds_stopped = true;
    for (int tries = 1;; tries++) {
        if (reloads && hook.run)
            hook.run(hook.context);
        if (!program_snapshot(program, true, error))
            return false;
        if (reloads) {
            live_open_files(target);
            program_reload(program, program->process.given);
        }
        reloads = live_code_has_changed(target) || modules_are_outdated(program);
        if (!reloads)
            copy_stacks(program);
        const bool have_slept = live_release(target);
        if (!reloads && !must_stop_sleepers(program) && (have_slept || tries >= TRIES_FOR_SLEEP))
            return true;
    }
}

/* Ctrl-Z must not suspend us while the process waits for us. */
static bool take_held(struct program *program, bool reloads, struct reload_hook hook,
                      struct error *error)
{
    sigset_t suspension, before;
    sigemptyset(&suspension);
    sigaddset(&suspension, SIGTSTP);
    pthread_sigmask(SIG_BLOCK, &suspension, &before);
    const bool is_taken = hold_and_unwind(program, reloads, hook, error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return is_taken;
}

/* A first one also fetches the files that its stacks need. */
static bool take(struct program *program, bool is_first, struct reload_hook hook,
                 struct error *error)
{
    struct target *target = program->target;
    if (program->unwinds_stopped)
        return take_held(program, false, hook, error);
    if (!program_snapshot(program, false, error))
        return false;
    if (live_code_has_changed(target))
        return take_held(program, true, hook, error);
    if (modules_are_outdated(program))
        reload(program, hook);
    if (program->process.has_later_modules)
        return take_held(program, true, hook, error);
    if (is_first)
        program_unwind(program, (struct range){0, target->threads.count});
    const bool lacks_memory =
        !stacks_were_copied(program) || program_has_scripts(program) || program->wants_goroutines;
    if (program_is_cancelled(program))
        return error_cancelled(error);
    const bool must_stop = must_stop_sleepers(program);
    if (lacks_memory || target->later_reads)
        return take_held(program, target->later_reads && lacks_a_file(program), hook, error);
    return !must_stop || take(program, false, hook, error);
}

/* A process that has ended leaves its last snapshot. */
static bool take_or_keep(struct program *program, bool is_first, struct error *error)
{
    AUTO_ERROR failure = {0};
    if (take(program, is_first, (struct reload_hook){0}, &failure))
        return true;
    if (!program->target->threads.count || program_is_cancelled(program))
        return error_copy(error, &failure);
    program->retake_count = MOST_RETAKES;
    program_reload(program, program->process.given);
    return true;
}

bool program_attach(struct program *program, struct error *error)
{
    /* Listing the modules of the moving process served only to learn which pages that reads. */
    diag_clear(program->target->diag);
    program->target->diag->has_doubt = false;
    return take_or_keep(program, true, error);
}

bool program_sample(struct program *program, struct reload_hook hook, struct error *error)
{
    program->wants_goroutines = false;
    program->target->wanted.count = 0;
    return take(program, false, hook, error);
}

bool program_retake(struct program *program)
{
    if (!program->target->later_reads || program->retake_count == MOST_RETAKES ||
        program_is_cancelled(program))
        return false;
    if (program->retake_count++)
        live_follow_pointers(program->target);
    take_or_keep(program, false, NULL);
    return true;
}

bool program_drop_later_pages(struct program *program, range_array *pages)
{
    struct target *target = program->target;
    if (!target_is_running(target))
        return false;
    range_array kept = {0};
    bool drops_any = false;
    array_each (range, pages) {
        for (uint64_t at = range->start; at < range->end; at += ELF_PAGE_SIZE) {
            const uint64_t later_reads = target->later_reads;
            uint8_t page[ELF_PAGE_SIZE];
            process_read(&program->process, at, page, sizeof page);
            if (target->later_reads == later_reads)
                array_push(&kept, (struct range){at, at + ELF_PAGE_SIZE});
            else
                drops_any = true;
        }
    }
    ranges_normalize(&kept);
    array_deinit(pages);
    *pages = kept;
    return drops_any;
}
