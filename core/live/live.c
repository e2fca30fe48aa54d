#include "core/live/live.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "core/live/state.h"

static enum read_status read_memory(struct target *target, uint64_t address, void *into,
                                    size_t size)
{
    for (uint64_t at = address; at - address < size;) {
        const struct region *region = target_region_at(target, at);
        if (region && !region->held_size)
            return READ_ABSENT;
        /* The process may have mapped more since its maps were read. */
        at = region ? region->address + region->size : at + ELF_PAGE_SIZE - at % ELF_PAGE_SIZE;
    }
    return pages_read(&((struct live *)target)->pages, address, into, size) ? READ_OK : READ_ABSENT;
}

static void warn_of_stuck_thread(const struct target *target, uint32_t tid)
{
    bool is_shown = false;
    array_each (thread, &target->threads)
        is_shown |= thread->outer_lwp == tid;
    diag_warn(target->diag, "LWP %" PRIu32 " did not stop: %s", tid,
              is_shown ? "it is in uninterruptible sleep (state D), and only its pc and stack "
                         "pointer are known"
                       : "the kernel did not let it run, and it is left out");
    target->diag->has_doubt = true;
}

static void warn_of_losses(const struct target *target)
{
    const struct tracer *tracer = &((const struct live *)target)->tracer;
    array_each (tracee, &tracer->tracees)
        if (tracee->state == TRACEE_STUCK)
            warn_of_stuck_thread(target, tracee->tid);
    if (!tracer->lacks_threads)
        return;
    diag_warn(target->diag, "%s starts threads faster than they can be stopped: some are left out",
              target->name);
    target->diag->has_doubt = true;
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
    pages_deinit(&live->pages);
    maps_deinit(&live->maps);
    array_deinit(&live->register_sets);
    arena_deinit(&live->registers);
    map_deinit(&live->identities);
    buffer_deinit(&live->auxiliary_vector);
    buffer_deinit(&live->command);
    arena_deinit(&live->arena);
    free(live);
}

bool adopt_maps(struct live *live)
{
    const bool has_memory = maps_read(&live->maps, live->lead);
    const region_array regions = live->target.regions;
    const mapping_array mappings = live->target.mappings;
    live->target.regions = live->maps.regions;
    live->target.mappings = live->maps.mappings;
    live->maps.regions = regions;
    live->maps.mappings = mappings;
    return has_memory;
}

static void choose_lead(struct live *live)
{
    tid_array tids = {0};
    task_list(live->tracer.pid, &tids);
    struct task_status status = {0};
    for (size_t i = 0; i < tids.count && !status.has_memory; i++)
        if (task_status(tids.items[i], &status) && status.has_memory)
            live->lead = tids.items[i];
    array_deinit(&tids);
}

static const struct arch *arch_of(uint32_t tid)
{
    AUTO_FREE char *path = string_format("/proc/%" PRIu32 "/exe", tid);
    uint8_t head[ELF_HEADER_SIZE];
    struct elf_header header;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    const struct span bytes = {head, file_read_at(descriptor, head, sizeof head, 0)};
    close(descriptor);
    return elf_parse_header(bytes, &header, NULL) ? arch_find(header.machine, header.word_size)
                                                  : NULL;
}

static void read_command(struct live *live)
{
    struct buffer *command = &live->command;
    live->target.program_name = span_of_string(task_name(live->tracer.pid, &live->arena));
    command->size = 0;
    task_read(live->lead, "cmdline", command);
    while (command->size && !command->data[command->size - 1])
        command->size--;
    for (size_t i = 0; i < command->size; i++)
        command->data[i] = command->data[i] ?: ' ';
    live->target.command = buffer_span(command);
}

/* Reads all that execve changes. */
static bool meet_process(struct live *live, struct error *error)
{
    struct target *target = &live->target;
    choose_lead(live);
    AUTO_FREE char *path = string_format("/proc/%" PRIu32 "/mem", live->lead);
    if (live->pages.memory >= 0)
        close(live->pages.memory);
    live->pages.memory = open(path, O_RDONLY | O_CLOEXEC);
    if (live->pages.memory < 0)
        return explain_refusal(live->lead, errno, error);
    live->auxiliary_vector.size = 0;
    task_read(live->lead, "auxv", &live->auxiliary_vector);
    target->auxiliary_vector = buffer_span(&live->auxiliary_vector);
    read_command(live);
    map_deinit(&live->identities);
    const struct arch *arch = arch_of(live->lead);
    if (live->reads_maps_stopped ? !target->auxiliary_vector.size : !adopt_maps(live))
        return explain_refusal(live->lead, ESRCH, error);
    if (!arch)
        return error_set(error, ERROR_UNSUPPORTED,
                         "its program cannot be read, or is for an unsupported architecture");
    target->arch = arch;
    target->code_address_mask = arch->code_address_mask;
    return true;
}

static bool stop_and_copy(struct live *live, bool holds, struct error *error)
{
    enum { USUAL_PAGES = 3 }; /* of one thread */
    struct target *target = &live->target;
    target->threads.count = live->register_sets.count = 0;
    arena_deinit(&live->registers);
    pages_reset(&live->pages, USUAL_PAGES * meet_threads(live));
    live->tracer.holds = holds;
    if (!tracer_stop(&live->tracer))
        return explain_refusal(live->tracer.refused_tid ?: live->lead, live->tracer.refusal, error);
    target->time = time(NULL);
    if (!holds)
        live_release(target);
    return true;
}

/* After execve, the descriptor of the old memory reads nothing. */
static bool has_memory(const struct live *live)
{
    uint8_t byte;
    return live->target.threads.count &&
           file_read_at(live->pages.memory, &byte, 1, target_auxiliary(&live->target, AT_PHDR));
}

bool live_code_is_current(const struct target *target)
{
    const struct live *live = (const struct live *)target;
    struct maps now = {0};
    const bool is_current =
        !maps_read(&now, live->lead) || now.code_digest == live->maps.code_digest;
    maps_deinit(&now);
    return is_current;
}

/* The maps are read before the stop, because that can take long. They fit the snapshot if the same
 * code is there after it. */
static bool take_snapshot(struct live *live, bool holds, bool is_first, struct error *error)
{
    enum { TRIES = 4 };
    for (int tries = 0; tries < TRIES; tries++) {
        tracer_release(&live->tracer);
        live->reads_maps_stopped = holds || tries;
        if ((is_first || tries) && !meet_process(live, error))
            return false;
        if (!stop_and_copy(live, holds, error))
            return false;
        if (has_memory(live) && (live->reads_maps_stopped || live_code_is_current(&live->target)))
            return true;
    }
    tracer_release(&live->tracer);
    return error_set(error, ERROR_UNAVAILABLE, "no thread of it could be stopped");
}

static bool name_process(const struct target *target, struct error *error)
{
    return error_prefix(error, "cannot attach to %s", target->name);
}

bool live_snapshot(struct target *target, bool holds, struct error *error)
{
    return take_snapshot((struct live *)target, holds, false, error) || name_process(target, error);
}

void live_release(struct target *target)
{
    struct live *live = (struct live *)target;
    if (live->pages.stopped_size != SIZE_MAX)
        return;
    tracer_release(&live->tracer);
    live->pages.stopped_size = live->pages.bytes.size;
    diag_trace(target->diag, "stopped %zu threads for %.2f ms", target->threads.count,
               clock_milliseconds() - live->tracer.stopped_at);
}

bool live_saw_stopped(const struct target *target, uint64_t address)
{
    const struct live *live = (const struct live *)target;
    return live->tracer.is_running || pages_saw_stopped(&live->pages, address);
}

bool live_code_has_changed(const struct target *target)
{
    const struct live *live = (const struct live *)target;
    return live->files_are_outdated || live->files_digest != live->maps.code_digest;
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
    live->files_digest = live->maps.code_digest;
    AUTO_ERROR error = {0};
    if (!live_files_open(&live->files, live->tracer.pid, &live->maps.code, &error))
        diag_warn(target->diag, "the files of %s cannot be opened: %s", target->name,
                  error.message);
    live->files_are_outdated = live->files.may_be_outdated && !live->tracer.holds;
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
    if (!task_status(pid, &status) || !task_status(status.process, &status))
        return error_set(error, ERROR_NOT_FOUND, "no such process");
    if (status.process == (uint32_t)getpid())
        return error_set(error, ERROR_REFUSED, "it is fastbt itself");
    live->lead = live->tracer.pid = live->target.outer_pid = status.process;
    live->target.pid = status.own_id;
    live->is_in_namespace = status.own_id != status.process;
    return true;
}

struct target *live_open(uint32_t pid, bool holds, struct search_paths *paths, struct diag *diag,
                         struct error *error)
{
    static const struct target_operations operations = {
        read_memory, .warn_of_losses = warn_of_losses, .append_notes = append_live_notes,
        .close = close_live};
    struct live *live = allocate_zeroed(1, sizeof *live);
    *live = (struct live){.target = {&operations, .diag = diag},
                          .tracer = {.on_stop = copy_stopped_threads, .context = live},
                          .pages.memory = -1,
                          .paths = paths,
                          .given_sysroot = paths->sysroot};
    struct target *target = &live->target;
    target->name = arena_format(&live->arena, "process %" PRIu32, pid);
    if (!identify(live, pid, error) || !take_snapshot(live, holds, true, error)) {
        name_process(target, error);
        target_close(target);
        return NULL;
    }
    live_open_files(target);
    return target;
}
