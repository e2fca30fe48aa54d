/* What is done while the process stands still, and so is kept short. */
#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include "core/base/parallel.h"
#include "core/live/state.h"

enum {
    LOCK_REACH = 64, /* from a futex word to the ends of its mutex or rwlock */
    /* Of a stack whose end is not known, such as a coroutine's. The engine sees whether that was
     * enough. */
    USUAL_DEPTH = 64 << 10,
    LARGEST_REGISTER_SET = 1024,
};

struct identity *identity_of(struct live *live, uint32_t tid)
{
    struct identity *identity = map_get(&live->identities, tid).pointer;
    if (identity)
        return identity;
    struct task_status status;
    identity = arena_new(&live->arena, struct identity);
    identity->name = task_name(tid, &live->arena);
    identity->own_id = live->is_in_namespace && task_status(tid, &status) ? status.own_id : tid;
    map_put_pointer(&live->identities, tid, identity);
    return identity;
}

static struct span get_registers(struct live *live, uint32_t tid, uint32_t type)
{
    uint8_t bytes[LARGEST_REGISTER_SET];
    struct iovec room = {bytes, sizeof bytes};
    if (!type || ptrace(PTRACE_GETREGSET, (pid_t)tid, (unsigned long)type, &room))
        return (struct span){0};
    return (struct span){arena_copy(&live->now.arena, bytes, room.iov_len), room.iov_len};
}

static void add_register_sets(struct live *live, uint32_t tid)
{
    struct target *target = &live->target;
    const struct arch *arch = target->arch;
    const uint32_t types[] = {arch->vector_note, arch->thread_pointer_note,
                              arch->vector_length_note, arch->signature_mask_note};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const struct register_set set = {target->threads.count - 1, types[i],
                                         get_registers(live, tid, types[i])};
        if (!set.data.size)
            continue;
        array_push(&live->now.register_sets, set);
        target_take_register_set(target, set.type, set.data);
    }
}

static bool read_stopped_thread(struct live *live, uint32_t tid, struct thread *out)
{
    const struct arch *arch = live->target.arch;
    const struct span registers = get_registers(live, tid, NT_PRSTATUS);
    if (registers.size != (size_t)arch->slot_count * arch->word_size)
        return false;
    *out = thread_with_registers(arch, identity_of(live, tid)->own_id, registers);
    return true;
}

/* To the last thread. PTRACE_GETSIGINFO gives our own layout, whatever the process's is. */
static void add_signal(struct live *live)
{
    enum { HEAD = 12, PADDING = 4 }; /* before the union, which has pointers */
    struct target *target = &live->target;
    const siginfo_t *signal = &live->halt.signal;
    if (live->halt.has_only_number) {
        target->signal.number = target->threads.count == 1 ? signal->si_signo : 0;
        return;
    }
    uint8_t *bytes = arena_copy(&live->now.arena, signal, sizeof *signal);
    if (target->arch->word_size < sizeof(void *))
        memmove(bytes + HEAD, bytes + HEAD + PADDING, sizeof *signal - HEAD - PADDING);
    const struct span note = {bytes, sizeof *signal};
    array_last(&target->threads)->siginfo = note;
    if (target->threads.count == 1 && !live->halt.is_handled)
        signal_info_parse(note, target->arch, &target->signal);
}

static void add_thread(struct live *live, const struct tracee *tracee)
{
    const bool is_stopped = tracee->state == TRACEE_STOPPED;
    struct thread thread;
    if (!(is_stopped ? read_stopped_thread : read_sleeper)(live, tracee->tid, &thread))
        return;
    thread.outer_lwp = tracee->tid;
    thread.name = identity_of(live, tracee->tid)->name;
    array_push(&live->target.threads, thread);
    if (!is_stopped)
        return;
    if (tracee->tid == live->halt.tid && live->halt.signal.si_signo)
        add_signal(live);
    else
        restart_failed_call(live, &thread);
    add_register_sets(live, tracee->tid);
}

static void copy_within(struct live *live, uint64_t address, uint64_t below, uint64_t above)
{
    const struct region *region = target_region_at(&live->target, address);
    if (region && region->held_size)
        pages_copy(&live->now.pages, live->now.memory,
                   (struct range){
                       address - MIN(below, address - region->address),
                       MIN(saturating_add(address, above), region->address + region->held_size)});
}

/* A thread's own stack ends at its thread pointer, and the first thread's at what execve left. */
static uint64_t stack_depth(struct target *target, const struct thread *thread, uint64_t sp)
{
    const uint64_t tops[] = {thread->thread_pointer, target_auxiliary(target, AT_RANDOM)};
    for (size_t i = 0; i < COUNT_OF(tops); i++)
        if (sp < tops[i] && target_region_at(target, sp) == target_region_at(target, tops[i]))
            return MIN(tops[i] - sp, (uint64_t)STACK_SIZE);
    return USUAL_DEPTH;
}

static void copy_thread_memory(struct live *live, const struct thread *thread)
{
    const struct arch *arch = live->target.arch;
    const struct registers registers = thread_registers(thread, arch);
    const uint64_t sp = registers.value[arch->sp];
    copy_within(live, sp, RED_ZONE, stack_depth(&live->target, thread, sp));
    copy_within(live, thread->thread_pointer, THREAD_DESCRIPTOR_REACH, THREAD_DESCRIPTOR_REACH);
    /* A lock that was read later could name the waiter as its owner, and so fake a deadlock. */
    const uint64_t call = span_element(thread->registers, arch->system_call_slot, arch->word_size);
    if (call != arch->futex_calls[0] && call != arch->futex_calls[1] && call != arch->restart_call)
        return;
    const uint64_t word = without_tag(arch, registers.value[arch->system_call_arguments[0]]);
    copy_within(live, word, LOCK_REACH, LOCK_REACH);
}

static void copy_wanted(struct live *live, struct range range)
{
    for (uint64_t at = range.start; at < range.end;) {
        const struct region *region = target_region_at(&live->target, at);
        copy_within(live, at, 0, range.end - at);
        at = region ? region->address + region->size : at + ELF_PAGE_SIZE;
    }
}

/* A busy thread's values may lie in other pages at every stop, so that none is ever wanted in time.
 */
static void copy_pointed_at(struct live *live, const struct thread *thread)
{
    enum { STACK_SEARCHED = 8 << 10, REACH = 256, MOST_BYTES = 256 << 10 };
    const struct arch *arch = live->target.arch;
    const struct pages *pages = &live->now.pages;
    AUTO_BUFFER words = {0};
    buffer_append(&words, thread->registers);
    const uint64_t sp = thread_registers(thread, arch).value[arch->sp];
    const uint64_t depth = MIN(stack_depth(&live->target, thread, sp), (uint64_t)STACK_SEARCHED);
    for (uint64_t at = sp, step; at - sp < depth && pages_at(pages, at); at += step) {
        step = MIN(depth - (at - sp), ELF_PAGE_SIZE - at % ELF_PAGE_SIZE);
        buffer_append(&words, (struct span){pages_at(pages, at), step});
    }
    struct identity *identity = identity_of(live, thread->outer_lwp);
    const uint64_t digest = hash_bytes(buffer_span(&words));
    const bool is_busy = digest != identity->digest;
    identity->digest = digest;
    const size_t before = pages->bytes.size;
    for (size_t i = 0; live->follows_pointers && is_busy && i < words.size / arch->word_size &&
                       pages->bytes.size - before < MOST_BYTES;
         i++) {
        const uint64_t address =
            without_tag(arch, span_element(buffer_span(&words), i, arch->word_size));
        const struct region *region = target_region_at(&live->target, address);
        if (region && region->flags & PF_W)
            copy_within(live, address, 0, REACH);
    }
}

void copy_stopped_threads(struct live *live)
{
    struct target *target = &live->target;
    const uint32_t first = live->halt.keeps_order ? 0 : live->halt.tid;
    array_each (tracee, &live->tracer.tracees)
        if (tracee->state != TRACEE_GONE && tracee->tid == first)
            add_thread(live, tracee);
    array_each (tracee, &live->tracer.tracees)
        if (tracee->state != TRACEE_GONE && tracee->tid != first)
            add_thread(live, tracee);
    array_each (thread, &target->threads)
        copy_thread_memory(live, thread);
    const uint64_t vdso = target_auxiliary(target, AT_SYSINFO_EHDR); /* which no file has */
    copy_within(live, vdso, 0, vdso ? UINT64_MAX : 0);
    array_each (range, &target->wanted)
        copy_wanted(live, *range);
    array_each (thread, &target->threads)
        copy_pointed_at(live, thread);
}
