#include "cmd/engine/stack/attach.h"

#include "cmd/engine/stack/machine_walk.h"
#include "cmd/engine/stack/prefetch.h"
#include "cmd/engine/stack/script.h"
#include "core/live/live.h"

enum { LARGEST_FRAME = 64 << 20 };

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
        stack_scripts(program_stack(program, i));
    }
}

/* Headers are read after the snapshot, and so may be those of the next library at that address. */
static bool rejected_a_file(const struct program *program)
{
    array_each (module, &program->process.modules)
        if ((*module)->rejected)
            return true;
    return false;
}

/* Files and their headers are read after a snapshot, when other code may have taken their place.
 * So a process that changes its code has them read while it stands still. */
static bool take_again(struct program *program, bool reloads, struct reload_hook hook,
                       struct error *error)
{
    if (reloads && hook.run)
        hook.run(hook.context);
    program->unwinds_stopped = true;
    if (!program_snapshot(program, true, error)) {
        live_release(program->target);
        return false;
    }
    if (reloads) {
        live_open_files(program->target);
        program_reload(program, program->process.given);
    }
    const bool is_outdated =
        live_code_has_changed(program->target) || !program->runtimes.generator->catch_up(program);
    if (!is_outdated)
        copy_stacks(program);
    live_release(program->target);
    return !is_outdated || take_again(program, true, hook, error);
}

bool program_check_snapshot(struct program *program, struct error *error)
{
    struct target *target = program->target;
    program_unwind(program, (struct range){0, target->threads.count});
    if (program_is_cancelled(program))
        return error_cancelled(error);
    const bool is_outdated =
        live_code_has_changed(target) || rejected_a_file(program) || !live_code_is_current(target);
    if (is_outdated || !stacks_were_copied(program) || program_has_scripts(program))
        return take_again(program, is_outdated, (struct reload_hook){0}, error);
    return true;
}

bool program_sample(struct program *program, struct reload_hook hook, struct error *error)
{
    if (program->unwinds_stopped)
        return take_again(program, false, hook, error);
    if (!program_snapshot(program, false, error))
        return false;
    if (live_code_has_changed(program->target))
        return take_again(program, true, hook, error);
    if (!program->runtimes.generator->catch_up(program)) {
        if (hook.run)
            hook.run(hook.context);
        program_reload(program, program->process.given);
    }
    const bool lacks_memory = !stacks_were_copied(program) || program_has_scripts(program);
    const bool is_outdated = rejected_a_file(program);
    return !(is_outdated || lacks_memory) || take_again(program, is_outdated, hook, error);
}
