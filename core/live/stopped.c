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

struct identity {
    const char *name;
    uint32_t own_id;
};

static const struct identity *identity_of(struct live *live, uint32_t tid)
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

size_t meet_threads(struct live *live)
{
    tid_array tids = {0};
    task_list(live->tracer.pid, &tids);
    array_each (tid, &tids)
        identity_of(live, *tid);
    const size_t count = tids.count;
    array_deinit(&tids);
    return count;
}

static struct span get_registers(struct live *live, uint32_t tid, uint32_t type)
{
    uint8_t bytes[LARGEST_REGISTER_SET];
    struct iovec room = {bytes, sizeof bytes};
    if (!type || ptrace(PTRACE_GETREGSET, (pid_t)tid, (unsigned long)type, &room))
        return (struct span){0};
    return (struct span){arena_copy(&live->registers, bytes, room.iov_len), room.iov_len};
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
        array_push(&live->register_sets, set);
        target_take_register_set(target, set.type, set.data);
    }
}

/* For a thread that is blocked, /proc/TID/syscall ends with sp and the pc (proc(5)). */
static struct span sleeper_registers(struct live *live, uint32_t tid)
{
    const struct arch *arch = live->target.arch;
    AUTO_BUFFER text = {0};
    AUTO_BUFFER words = {0};
    task_read(tid, "syscall", &text);
    const char *line = buffer_text(&text), *pc = strrchr(line, ' ');
    const char *sp = pc ? memrchr(line, ' ', (size_t)(pc - line)) : NULL;
    for (uint8_t slot = 0; sp && slot < arch->slot_count; slot++) {
        const int number = (int)arch->slots[slot].number;
        const char *value = number == arch->sp ? sp : number == arch->pc ? pc : "0";
        buffer_uint(&words, strtoull(value, NULL, 16), arch->word_size);
    }
    return (struct span){arena_copy(&live->registers, words.data, words.size), words.size};
}

static void add_thread(struct live *live, const struct tracee *tracee)
{
    struct target *target = &live->target;
    const struct arch *arch = target->arch;
    const bool is_stuck = tracee->state == TRACEE_STUCK;
    const struct span registers = is_stuck ? sleeper_registers(live, tracee->tid)
                                           : get_registers(live, tracee->tid, NT_PRSTATUS);
    if (registers.size != (size_t)arch->slot_count * arch->word_size)
        return;
    const struct identity *identity = identity_of(live, tracee->tid);
    struct thread thread = thread_with_registers(arch, identity->own_id, registers);
    thread.outer_lwp = tracee->tid;
    thread.name = identity->name;
    thread.has_only_sp_and_pc = is_stuck;
    array_push(&target->threads, thread);
    if (!is_stuck)
        add_register_sets(live, tracee->tid);
}

static void copy_within(struct live *live, uint64_t address, uint64_t below, uint64_t above)
{
    const struct region *region = target_region_at(&live->target, address);
    if (region)
        pages_copy(&live->pages, (struct range){address - MIN(below, address - region->address),
                                                MIN(saturating_add(address, above),
                                                    region->address + region->held_size)});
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
    pages_copy(&live->pages, (struct range){word, saturating_add(word, LOCK_REACH)});
    pages_copy(&live->pages, (struct range){word - MIN(word, LOCK_REACH), word});
}

static bool maps_lack_a_stack(struct target *target)
{
    array_each (thread, &target->threads) {
        const uint64_t sp = thread_registers(thread, target->arch).value[target->arch->sp];
        const struct region *region = target_region_at(target, sp);
        if (!region || !(region->flags & PF_W))
            return true;
    }
    return false;
}

void copy_stopped_threads(void *context)
{
    struct live *live = context;
    struct target *target = &live->target;
    array_each (tracee, &live->tracer.tracees)
        if (tracee->state != TRACEE_GONE)
            add_thread(live, tracee);
    if (!target->threads.count)
        return;
    live->lead = target->threads.items[0].outer_lwp;
    live->reads_maps_stopped = live->reads_maps_stopped || maps_lack_a_stack(target);
    if (live->reads_maps_stopped)
        adopt_maps(live);
    array_each (thread, &target->threads)
        copy_thread_memory(live, thread);
}
