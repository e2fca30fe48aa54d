/* Taking a snapshot, of a process whose threads may meanwhile end or start another program. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <time.h>
#include <unistd.h>

#include "core/base/parallel.h"
#include "core/live/state.h"

#define SWAP(a, b)                                                                                 \
    do {                                                                                           \
        const __typeof__(a) first = (a);                                                           \
        (a) = (b);                                                                                 \
        (b) = first;                                                                               \
    } while (0)

void snapshot_deinit(struct snapshot *snapshot)
{
    if (snapshot->memory >= 0)
        close(snapshot->memory);
    buffer_deinit(&snapshot->auxiliary_vector);
    buffer_deinit(&snapshot->command);
    maps_deinit(&snapshot->maps);
    pages_deinit(&snapshot->pages);
    array_deinit(&snapshot->threads);
    array_deinit(&snapshot->register_sets);
    array_deinit(&snapshot->sleepers);
    arena_deinit(&snapshot->arena);
}

/* Gives the current snapshot's arrays to the target, or takes them back. */
static void swap_arrays(struct live *live)
{
    SWAP(live->target.threads, live->now.threads);
    SWAP(live->target.regions, live->now.maps.regions);
    SWAP(live->target.mappings, live->now.maps.mappings);
}

static void describe_target(struct live *live)
{
    struct target *target = &live->target;
    swap_arrays(live);
    target->program_name = span_of_string(live->now.name);
    target->command = buffer_span(&live->now.command);
    target->auxiliary_vector = buffer_span(&live->now.auxiliary_vector);
    if (target->arch != live->now.arch)
        target->code_address_mask = live->now.arch->code_address_mask;
    target->arch = live->now.arch;
}

/* Leaves an empty one in its place. */
static struct snapshot take_out_snapshot(struct live *live)
{
    swap_arrays(live);
    const struct snapshot taken = live->now;
    live->now = (struct snapshot){.memory = -1};
    return taken;
}

static void drop_snapshot(struct live *live)
{
    struct snapshot dropped = take_out_snapshot(live);
    snapshot_deinit(&dropped);
}

static void read_command(uint32_t tid, struct buffer *command)
{
    task_read(tid, "cmdline", command);
    while (command->size && !command->data[command->size - 1])
        command->size--;
    for (size_t i = 0; i < command->size; i++)
        command->data[i] = command->data[i] ?: ' ';
}

/* All that execve changes. This and the attempts below give 0 or an errno value. */
static int read_process(struct live *live)
{
    struct snapshot *now = &live->now;
    AUTO_FREE char *path = string_format("/proc/%" PRIu32 "/mem", live->lead);
    now->memory = open(path, O_RDONLY | O_CLOEXEC);
    const int failure = now->memory < 0 ? errno : task_arch(live->lead, &now->arch);
    if (failure)
        return failure;
    task_read(live->lead, "auxv", &now->auxiliary_vector);
    read_command(live->lead, &now->command);
    now->name = task_name(live->tracer.pid, &now->arena);
    if (!now->auxiliary_vector.size || !maps_read(&now->maps, live->lead))
        return ESRCH;
    describe_target(live);
    return 0;
}

static int try_meeting(struct live *live, int tries)
{
    (void)tries;
    drop_snapshot(live);
    tid_array tids = {0};
    task_list(live->tracer.pid, &tids);
    struct task_status status = {0};
    for (size_t i = 0; i < tids.count && !status.has_memory; i++)
        if (task_status(tids.items[i], &status) && status.has_memory)
            live->lead = tids.items[i];
    array_deinit(&tids);
    return status.has_memory ? read_process(live) : ESRCH;
}

/* The tracer's on_stop. The maps are read now, since only that proves which code a pc is in. */
static void copy_process(void *context)
{
    struct live *live = context;
    const struct tracee *lead = NULL;
    array_each (tracee, &live->tracer.tracees)
        if (tracee->state != TRACEE_GONE &&
            (!lead || (lead->state != TRACEE_STOPPED && tracee->state == TRACEE_STOPPED)))
            lead = tracee;
    live->lead = lead ? lead->tid : live->lead;
    live->failure = lead ? read_process(live) : ESRCH;
    if (live->failure)
        return;
    copy_stopped_threads(live);
    live->now.rest = check_sleepers(live);
    live->now.lacks_threads = live->tracer.lacks_threads;
    live->failure = live->target.threads.count ? 0 : ESRCH;
}

static size_t wanted_page_count(struct target *target)
{
    size_t count = 0;
    ranges_normalize(&target->wanted);
    array_each (range, &target->wanted)
        count += (range->end - range->start) / ELF_PAGE_SIZE;
    return count;
}

struct preparation {
    struct live *live;
    tid_array tids;
    size_t page_count;
};

static void meet(void *context)
{
    struct preparation *work = context;
    meet_threads(work->live, &work->tids);
}

static void make_room(void *context, size_t job)
{
    const struct preparation *work = context;
    (void)job;
    pages_reset(&work->live->now.pages, work->page_count);
}

/* The files are opened first: while we have two threads, the kernel takes milliseconds to enlarge
 * the table of descriptors. */
static void prepare_stop(struct live *live)
{
    enum { USUAL_PAGES = 3 }; /* of one thread */
    struct preparation work = {.live = live};
    task_list(live->tracer.pid, &work.tids);
    open_call_files(live, &work.tids);
    work.page_count = USUAL_PAGES * (work.tids.count + 1) + wanted_page_count(&live->target);
    parallel_pair(meet, make_room, &work);
    array_deinit(&work.tids);
}

static int try_stopping(struct live *live, int tries)
{
    enum { TRIES_FOR_SLEEP = 4, TRIES_FOR_SAME_CALL = 16 };
    drop_snapshot(live);
    prepare_stop(live);
    const bool has_stopped = tracer_stop(&live->tracer);
    leave_threads(live);
    if (!has_stopped) {
        live->lead = live->tracer.refused_tid ?: live->lead;
        return live->tracer.refusal;
    }
    if (live->failure)
        return live->failure;
    const enum rest accepted = tries < TRIES_FOR_SLEEP       ? SLEPT
                               : tries < TRIES_FOR_SAME_CALL ? WOKE
                                                             : LEFT;
    return live->now.rest <= accepted ? 0 : EINTR;
}

/* How often a failure must come in a row to be believed. A thread that is ending, or in execve, is
 * refused like one that is not ours to trace. */
static int repeats_needed(const struct live *live, int failure)
{
    enum { FEW = 5, MANY = 200 };
    struct task_status status;
    if (failure == ESRCH || failure == ENOENT || failure == EINTR ||
        !task_status(live->lead, &status) || !status.has_memory)
        return process_lives(live->tracer.pid) ? INT_MAX : FEW;
    /* Then only a filter on ptrace can make it last. */
    const bool is_unexplained =
        (failure == EPERM || failure == EACCES) && !status.tracer && task_may_be_traced(live->lead);
    return is_unexplained ? MANY : FEW;
}

static bool keep_trying(struct live *live, int (*attempt)(struct live *live, int tries),
                        struct error *error)
{
    enum { LONGEST_MS = 3000, REST_US = 500 };
    const double start = clock_milliseconds();
    for (int tries = 0, in_a_row = 0, last_needed = 0;; tries++) {
        const int failure = attempt(live, tries);
        if (!failure)
            return true;
        tracer_release(&live->tracer);
        const int needed = repeats_needed(live, failure);
        in_a_row = needed == last_needed ? in_a_row + 1 : 1;
        last_needed = needed;
        if (in_a_row == needed || clock_milliseconds() - start > LONGEST_MS)
            return explain_refusal(live->tracer.pid, live->lead, failure, error);
        usleep(REST_US);
    }
}

bool meet_process(struct live *live, struct error *error)
{
    return keep_trying(live, try_meeting, error);
}

bool take_snapshot(struct live *live, bool holds, struct error *error)
{
    tracer_release(&live->tracer);
    live->tracer.holds = holds;
    live->tracer.on_stop = copy_process;
    struct snapshot earlier = take_out_snapshot(live);
    if (!keep_trying(live, try_stopping, error)) {
        drop_snapshot(live);
        live->now = earlier;
        describe_target(live);
        return false;
    }
    snapshot_deinit(&earlier);
    pages_reset(&live->later, 0);
    live->target.later_reads = 0;
    live->target.time = time(NULL);
    return true;
}
