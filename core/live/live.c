#include "core/live/live.h"

#include <inttypes.h>
#include <unistd.h>

#include "core/live/state.h"

static void warn_and_doubt(const struct target *target, bool condition, const char *what)
{
    if (!condition)
        return;
    diag_warn(target->diag, "%s %s", target->name, what);
    target->diag->has_doubt = true;
}

static void warn_of_losses(const struct target *target)
{
    const struct live *live = (const struct live *)target;
    warn_of_sleepers(live);
    if (live->files_error.code)
        diag_warn(target->diag, "the files of %s cannot be opened: %s", target->name,
                  live->files_error.message);
    warn_and_doubt(target, live->now.lacks_threads,
                   "starts threads faster than they can be stopped: some are left out");
    warn_and_doubt(
        target, live_code_has_changed(target),
        "changed its libraries, and then could not be stopped again: names may be wrong");
    warn_and_doubt(
        target, target->later_reads,
        "had gone on when some of its memory was read: a value that is marked <read later> "
        "may not belong to its frame; --hold rules that out");
}

static void close_files(struct live *live)
{
    if (!live->paths->live)
        return;
    live_files_close(&live->files);
    live_files_leave(live->paths);
    live->paths->sysroot = live->given_sysroot;
}

static void close_live(struct target *target)
{
    struct live *live = (struct live *)target;
    tracer_deinit(&live->tracer);
    close_files(live);
    snapshot_deinit(&live->now);
    pages_deinit(&live->later);
    backing_close(&live->backing);
    map_deinit(&live->identities);
    error_clear(&live->files_error);
    arena_deinit(&live->arena);
    free(live);
}

static bool name_process(const struct target *target, struct error *error)
{
    return error_prefix(error, "cannot attach to %s", target->name);
}

static void trace_pause(const struct live *live)
{
    diag_trace(live->target.diag, "stopped %zu threads for %.2f ms", live->target.threads.count,
               live->tracer.released_at - live->tracer.stopped_at);
}

bool live_snapshot(struct target *target, bool holds, struct error *error)
{
    struct live *live = (struct live *)target;
    if (!take_snapshot(live, holds, error))
        return name_process(target, error);
    if (!holds)
        trace_pause(live);
    return true;
}

bool live_release(struct target *target)
{
    struct live *live = (struct live *)target;
    if (!live->tracer.is_running)
        return true;
    const bool have_slept = check_sleepers(live) == SLEPT;
    tracer_release(&live->tracer);
    trace_pause(live);
    return have_slept;
}

void live_follow_pointers(struct target *target)
{
    ((struct live *)target)->follows_pointers = true;
}

bool live_saw_stopped(const struct target *target, uint64_t address)
{
    const struct live *live = (const struct live *)target;
    return live->tracer.is_running || pages_know(&live->now.pages, address);
}

bool live_code_has_changed(const struct target *target)
{
    const struct live *live = (const struct live *)target;
    return live->files_are_outdated || live->files_digest != live->now.maps.code_digest;
}

static void use_files(struct live *live)
{
    live_files_use(&live->files, live->paths);
    live->paths->sysroot = live->given_sysroot ?: live->paths->sysroot;
}

void live_open_files(struct target *target)
{
    struct live *live = (struct live *)target;
    close_files(live);
    live->files_digest = live->now.maps.code_digest;
    error_clear(&live->files_error);
    const bool is_open =
        live_files_open(&live->files, live->tracer.pid, &live->now.maps.code, &live->files_error);
    live->files_are_outdated =
        (!is_open || live->files.may_be_outdated) && !live->tracer.is_running;
    use_files(live);
}

void live_use_paths(struct target *target, struct search_paths *paths)
{
    struct live *live = (struct live *)target;
    live->paths = paths;
    live->given_sysroot = paths->sysroot;
    use_files(live);
}

static bool identify(struct live *live, uint32_t pid, struct error *error)
{
    struct task_status status;
    if (!check_procfs(error))
        return false;
    /* In execve, a process's id passes from one thread to another. */
    enum { TRIES = 3 };
    for (int tries = 1; !task_status(pid, &status) || !task_status(status.process, &status);
         tries++)
        if (tries == TRIES)
            return explain_absence(pid, error);
    if (status.process == (uint32_t)getpid())
        return error_set(error, ERROR_REFUSED, "it is fastbt itself");
    live->lead = live->tracer.pid = live->target.outer_pid = status.process;
    live->target.pid = status.own_id;
    live->is_in_namespace = status.own_id != status.process;
    return true;
}

struct target *live_open(uint32_t pid, bool holds, const struct halt *halt,
                         struct search_paths *paths, struct diag *diag, struct error *error)
{
    static const struct target_operations operations = {
        read_live_memory, .warn_of_losses = warn_of_losses, .append_notes = append_live_notes,
        .close = close_live};
    struct live *live = allocate_zeroed(1, sizeof *live);
    *live = (struct live){.target = {&operations, .diag = diag},
                          .tracer = {.spares = spare_thread, .context = live, .is_following = halt},
                          .halt = halt ? *halt : (struct halt){0},
                          .now.memory = -1,
                          .backing = {-1, -1, 0},
                          .stops_all = holds,
                          .paths = paths,
                          .given_sysroot = paths->sysroot};
    struct target *target = &live->target;
    target->name = arena_format(&live->arena, "process %" PRIu32, pid);
    if (!identify(live, pid, error) || !meet_process(live, error) ||
        (holds && !take_snapshot(live, true, error))) {
        name_process(target, error);
        target_close(target);
        return NULL;
    }
    live_open_files(target);
    return target;
}
