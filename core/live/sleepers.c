/* Threads that a stop would harm, or that cannot stop. They are read as they sleep: /proc gives
 * their pc and sp, and their count of context switches proves that they did not run meanwhile. */
#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "core/live/live.h"
#include "core/live/state.h"

/* /proc does not say which call a running thread is in, so it is watched until it sleeps. */
enum { GLANCE_MS = 1, WATCH_MS = 50, POLL_US = 20 };
/* A wait that is no older than this is not drawn out noticeably by a restart. */
enum { FRESH_WAIT_MS = 10 };

static bool descriptor_leads_to(uint32_t tid, uint64_t descriptor, const char *prefix)
{
    AUTO_FREE char *link =
        string_format("/proc/%" PRIu32 "/fd/%" PRIu32, tid, (uint32_t)descriptor);
    char start[16] = "";
    return readlink(link, start, sizeof start - 1) > 0 && starts_with(start, prefix);
}

/* What the call is in effect: CALL_TRANSFER, CALL_TIMED_WAIT, or else one that a stop leaves whole.
 */
static enum call_kind effect_of(const struct arch *arch, uint32_t tid, const struct task_call *call)
{
    const enum call_kind kind = call_kind_of(arch, call->number, call->arguments);
    const uint64_t descriptor = call->arguments[0], size = call->arguments[2];
    switch (kind) {
    case CALL_WRITE: /* a small one to a pipe is all or nothing (pipe(7)) */
        return size <= 1 || (size <= PIPE_BUF && descriptor_leads_to(tid, descriptor, "pipe:"))
                   ? CALL_OTHER
                   : CALL_TRANSFER;
    case CALL_READ: /* a terminal may wait for VMIN bytes, or for VTIME (termios(3)) */
        return size > 1 && (descriptor_leads_to(tid, descriptor, "/dev/pts/") ||
                            descriptor_leads_to(tid, descriptor, "/dev/tty"))
                   ? CALL_TIMED_WAIT
                   : CALL_OTHER;
    case CALL_WAIT:
        return tracer_can_restart(arch) ? CALL_OTHER : CALL_TIMED_WAIT;
    default:
        return kind;
    }
}

/* False if it still runs by then, or is gone. */
static bool await_sleep(uint32_t tid, double until, struct task_call *out)
{
    while (!task_call(tid, out)) {
        if (!out->is_running || clock_milliseconds() >= until)
            return false;
        usleep(POLL_US);
    }
    return true;
}

/* Through its open file, if it has one. */
static bool read_call(const struct live *live, uint32_t tid, struct task_call *out)
{
    const uint64_t file = map_get(&live->call_files, tid).number;
    return file && task_call_from((int)(file - 1), out);
}

static void meet_thread(struct live *live, uint32_t tid, double start)
{
    const bool is_known = map_get(&live->identities, tid).pointer;
    struct identity *identity = identity_of(live, tid);
    if (is_known || live->stops_all)
        return;
    struct task_call call;
    const bool sleeps =
        read_call(live, tid, &call) ||
        await_sleep(tid, start + (task_runs_in_kernel(tid) ? WATCH_MS : GLANCE_MS), &call);
    identity->transfers = sleeps && effect_of(live->target.arch, tid, &call) == CALL_TRANSFER;
}

/* Each thread's call is looked at when those before it stand still, and opening is the slow part.
 */
void open_call_files(struct live *live, const tid_array *tids)
{
    if (live->stops_all)
        return;
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    const size_t room = (limit.rlim_cur - MIN(limit.rlim_cur, live->files.files.count)) / 4;
    for (size_t i = 0; i < MIN(tids->count, room); i++) {
        const int descriptor = task_open(tids->items[i], "syscall");
        if (descriptor >= 0)
            map_put_number(&live->call_files, tids->items[i], (uint64_t)descriptor + 1);
    }
}

void meet_threads(struct live *live, const tid_array *tids)
{
    const double start = clock_milliseconds();
    array_each (tid, tids)
        meet_thread(live, *tid, start);
}

void leave_threads(struct live *live)
{
    for (size_t i = 0; i < live->call_files.capacity; i++)
        if (live->call_files.entries[i].value.number)
            close((int)(live->call_files.entries[i].value.number - 1));
    map_deinit(&live->call_files);
}

bool spare_thread(void *context, uint32_t tid)
{
    struct live *live = context;
    if (live->stops_all)
        return false;
    struct identity *identity = identity_of(live, tid);
    struct sleeper sleeper = {.tid = tid};
    const double now = clock_milliseconds();
    const bool sleeps = read_call(live, tid, &sleeper.call) ||
                        await_sleep(tid, now + (identity->transfers ? WATCH_MS : 0), &sleeper.call);
    const enum call_kind effect =
        sleeps ? effect_of(live->target.arch, tid, &sleeper.call) : CALL_OTHER;
    const bool is_fresh = tracer_can_restart(live->target.arch) && identity->woke_at &&
                          now - identity->woke_at < FRESH_WAIT_MS;
    identity->transfers = effect == CALL_TRANSFER || (sleeps && identity->transfers);
    identity->is_in_old_wait = effect == CALL_TIMED_WAIT && !is_fresh;
    if (effect != CALL_TRANSFER && (!identity->is_in_old_wait || identity->needs_registers))
        return false;
    struct task_status status;
    /* The call of a thread that is stopped already has ended. */
    if (!task_status(tid, &status) || status.state == 'T' || status.state == 't')
        return false;
    sleeper.reason = effect == CALL_TRANSFER ? SLEEPER_IN_TRANSFER : SLEEPER_IN_WAIT;
    sleeper.switches = status.switches;
    array_push(&live->now.sleepers, sleeper);
    identity->sleeper = live->now.sleepers.count;
    return true;
}

static void set_slot(const struct arch *arch, uint8_t *words, size_t slot, uint64_t value)
{
    value = htole64(value);
    memcpy(words + slot * arch->word_size, &value, arch->word_size);
}

static void set_register(const struct arch *arch, uint8_t *words, int regno, uint64_t value)
{
    for (size_t slot = 0; slot < arch->slot_count; slot++)
        if (arch->slots[slot].number == regno)
            set_slot(arch, words, slot, value);
}

/* With this result the kernel repeats the call, or gives EINTR if a signal's handler runs first:
 * just what would have happened without the stop (include/linux/errno.h). */
void restart_failed_call(struct live *live, const struct thread *thread)
{
    enum { ERESTARTNOHAND = 514 };
    const struct arch *arch = live->target.arch;
    const struct registers registers = thread_registers(thread, arch);
    if (!tracer_can_restart(arch) || (int32_t)registers.value[arch->system_call_result] != -EINTR)
        return;
    uint64_t arguments[CALL_ARGUMENTS];
    for (size_t i = 0; i < CALL_ARGUMENTS; i++)
        arguments[i] = registers.value[arch->system_call_arguments[i]];
    const enum call_kind kind = call_kind_of(
        arch, span_element(thread->registers, arch->system_call_slot, arch->word_size), arguments);
    const bool may_be_old = live->stops_all || identity_of(live, thread->outer_lwp)->is_in_old_wait;
    if (kind == CALL_OTHER || (kind == CALL_TIMED_WAIT && may_be_old))
        return;
    struct iovec words = {
        arena_copy(&live->now.arena, thread->registers.data, thread->registers.size),
        thread->registers.size};
    set_register(arch, words.iov_base, arch->system_call_result, (uint64_t)-ERESTARTNOHAND);
    ptrace(PTRACE_SETREGSET, (pid_t)thread->outer_lwp, (unsigned long)NT_PRSTATUS, &words);
}

/* glibc gives the kernel a list head in each thread's descriptor, whose first and third words hold
 * its own address (get_robust_list(2); tcbhead_t). 0 if there is none. */
static uint64_t find_thread_pointer(const struct live *live, uint32_t tid)
{
    enum { ALIGNMENT = 32 };
    const uint8_t word = live->target.arch->word_size;
    uintptr_t head = 0;
    size_t size;
    if (!live->target.arch->tls.points_at_itself ||
        syscall(SYS_get_robust_list, (pid_t)tid, &head, &size) || !head)
        return 0;
    for (uint64_t at = head / ALIGNMENT * ALIGNMENT; head - at < THREAD_DESCRIPTOR_REACH;
         at -= ALIGNMENT) {
        uint8_t bytes[ALIGNMENT];
        const struct span read = {bytes, file_read_at(live->now.memory, bytes, sizeof bytes, at)};
        if (span_element(read, 0, word) == at && span_element(read, 2, word) == at)
            return at;
    }
    return 0;
}

/* NULL if the thread is none of this snapshot's. */
static struct sleeper *sleeper_of(struct live *live, uint32_t tid)
{
    const size_t index = identity_of(live, tid)->sleeper - 1;
    struct sleeper *sleeper =
        index < live->now.sleepers.count ? &live->now.sleepers.items[index] : NULL;
    return sleeper && sleeper->tid == tid ? sleeper : NULL;
}

bool read_sleeper(struct live *live, uint32_t tid, struct thread *out)
{
    const struct arch *arch = live->target.arch;
    if (!sleeper_of(live, tid)) {
        array_push(&live->now.sleepers, (struct sleeper){tid, .reason = SLEEPER_STUCK});
        identity_of(live, tid)->sleeper = live->now.sleepers.count;
        if (!task_call(tid, &array_last(&live->now.sleepers)->call))
            return false;
    }
    struct sleeper *sleeper = sleeper_of(live, tid);
    const struct task_call *call = &sleeper->call;
    const size_t size = (size_t)arch->slot_count * arch->word_size;
    uint8_t *words = sleeper->registers = memset(arena_allocate(&live->now.arena, size), 0, size);
    uint64_t known = register_bit(arch->sp) | register_bit(arch->pc);
    set_register(arch, words, arch->sp, call->sp);
    set_register(arch, words, arch->pc, call->pc);
    set_slot(arch, words, arch->system_call_slot, call->number);
    for (size_t i = 0; call->number != NO_CALL && i < CALL_ARGUMENTS; i++) {
        set_register(arch, words, arch->system_call_arguments[i], call->arguments[i]);
        known |= register_bit(arch->system_call_arguments[i]);
    }
    if (arch->thread_pointer_slot >= 0)
        set_slot(arch, words, (size_t)arch->thread_pointer_slot, find_thread_pointer(live, tid));
    *out = thread_with_registers(arch, identity_of(live, tid)->own_id, (struct span){words, size});
    out->only_known = known;
    return true;
}

static enum rest rest_of(const struct sleeper *sleeper)
{
    struct task_call call;
    struct task_status status;
    if (!task_call(sleeper->tid, &call) || !task_calls_are_alike(&call, &sleeper->call))
        return LEFT;
    return task_status(sleeper->tid, &status) && status.switches == sleeper->switches ? SLEPT
                                                                                      : WOKE;
}

enum rest check_sleepers(struct live *live)
{
    enum rest worst = SLEPT;
    array_each (sleeper, &live->now.sleepers) {
        /* A stuck thread stops before it can run any code of its own. */
        if (sleeper->reason != SLEEPER_STUCK && sleeper->rest == SLEPT)
            sleeper->rest = rest_of(sleeper);
        if (sleeper->rest != SLEPT)
            identity_of(live, sleeper->tid)->woke_at = clock_milliseconds();
        worst = MAX(worst, sleeper->rest);
    }
    return worst;
}

bool live_miss_frames(struct target *target, const struct thread *thread)
{
    struct live *live = (struct live *)target;
    struct sleeper *sleeper = sleeper_of(live, thread->outer_lwp);
    if (!sleeper)
        return false;
    sleeper->lacks_frames = true;
    identity_of(live, sleeper->tid)->needs_registers = true;
    return sleeper->reason == SLEEPER_IN_WAIT;
}

void live_note_frame_pointer(struct target *target, const struct thread *thread, uint64_t value)
{
    const struct sleeper *sleeper = sleeper_of((struct live *)target, thread->outer_lwp);
    if (sleeper)
        set_register(target->arch, sleeper->registers, target->arch->frame_pointer, value);
}

static const char *loss_of(const struct sleeper *sleeper)
{
    if (!sleeper->registers)
        return "did not stop: the kernel did not let it run, and it is left out";
    if (sleeper->reason == SLEEPER_STUCK)
        return "did not stop: it is in uninterruptible sleep (state D), and few of its registers "
               "are known";
    if (sleeper->rest != SLEPT)
        return "was not stopped, since that would cut its system call short, and it ran meanwhile: "
               "its stack may be of a later moment; --hold stops it";
    return sleeper->lacks_frames
               ? "was not stopped, since that would cut its system call short, and so frames are "
                 "missing or guessed; --hold stops it"
               : NULL;
}

void warn_of_sleepers(const struct live *live)
{
    array_each (sleeper, &live->now.sleepers) {
        if (!loss_of(sleeper))
            continue;
        diag_warn(live->target.diag, "LWP %" PRIu32 " %s", sleeper->tid, loss_of(sleeper));
        live->target.diag->has_doubt = true;
    }
}
