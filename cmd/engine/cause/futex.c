/* The layouts are those of glibc's bits/struct_mutex.h and bits/struct_rwlock.h, which differ only
 * by word size here. The states are those of nptl/pthread_mutex_lock.c, pthread_rwlock_common.c
 * (since 2.25) and pthread_join_common.c. */
#include "cmd/engine/cause/futex.h"

#include <errno.h>
#include <linux/futex.h>

#include "cmd/engine/cause/delivery.h"

/* Linux's FUTEX_LOCK_PI2, which older headers lack, and its PID_MAX_LIMIT. */
enum { LOCK_PI_WITH_CLOCK = 13, LARGEST_THREAD_ID = 1 << 22 };

struct futex_call {
    uint64_t address;
    uint32_t command, expected;
    bool is_timed, is_private;
    uint64_t pc, sp;
};

bool sleeps_in(struct program *program, size_t thread, const char *part)
{
    enum { DEEPEST = 8 };
    struct call_stack *stack = program_stack(program, thread);
    struct frame frame;
    for (size_t level = 0; level < DEEPEST && stack_frame(stack, level, &frame); level++)
        if (frame.machine->found_by != FOUND_BY_SCAN &&
            strstr(frame.location->function ?: "", part))
            return true;
    return false;
}

static bool read_ints(struct process *process, uint64_t address, uint32_t *out, size_t count)
{
    address = without_tag(process->arch, address);
    for (size_t i = 0; i < count; i++) {
        uint64_t value;
        if (!process_read_uint(process, address + 4 * i, 4, &value))
            return false;
        out[i] = (uint32_t)value;
    }
    return true;
}

static bool is_sleep(const struct futex_call *call)
{
    return call->command == FUTEX_WAIT || call->command == FUTEX_WAIT_BITSET;
}

/* Mutexes */

enum { CONTENDED = 2, MUTEX_INHERITS = 32, MUTEX_SHARED = 128, MUTEX_KIND_BITS = 0x3f3 };

struct mutex {
    uint32_t lock, owner, kind;
};

/* False unless it is a mutex that is held. */
static bool read_mutex(struct process *process, uint64_t address, struct mutex *out)
{
    uint32_t field[5];
    if (!read_ints(process, address, field, COUNT_OF(field)))
        return false;
    const bool is_wide = process->arch->word_size == 8;
    const uint32_t users = field[is_wide ? 3 : 4];
    *out = (struct mutex){.lock = field[0], .owner = field[2], .kind = field[is_wide ? 4 : 3]};
    return users && users <= LARGEST_THREAD_ID && out->owner && out->owner <= LARGEST_THREAD_ID &&
           !(out->kind & ~(uint32_t)MUTEX_KIND_BITS);
}

/* Robust and priority-inheriting mutexes have the owner in the lock too. */
static bool lock_names_owner(const struct mutex *mutex)
{
    return (mutex->lock & ~(uint32_t)FUTEX_OWNER_DIED) == (mutex->owner | FUTEX_WAITERS);
}

static bool is_inheriting(const struct futex_call *call)
{
    return call->command == FUTEX_LOCK_PI || call->command == LOCK_PI_WITH_CLOCK;
}

static bool as_mutex(struct process *process, const struct futex_call *call, struct futex_wait *out)
{
    struct mutex mutex;
    if (!read_mutex(process, call->address, &mutex))
        return false;
    const bool inherits = is_inheriting(call);
    /* Rust's locks and condition variables use a bit set; a mutex does only for a time limit. */
    const bool sleeps = call->command == FUTEX_WAIT || (is_sleep(call) && call->is_timed);
    if (!(sleeps && call->expected == CONTENDED && mutex.lock == CONTENDED) &&
        !((inherits || (sleeps && (call->expected & FUTEX_WAITERS))) && lock_names_owner(&mutex)))
        return false;
    *out = (struct futex_wait){WAIT_MUTEX, call->address, mutex.owner, .is_timed = call->is_timed,
                               .is_shared = mutex.kind & MUTEX_SHARED};
    return true;
}

/* The kernel refuses the priority-inheriting mutex that would close a cycle, and glibc then sleeps
 * for ever on a zero in its own frame. This is that frame, or NULL. */
static const struct machine_frame *parking_frame(struct program *program, size_t thread,
                                                 const struct futex_call *call)
{
    enum { LARGEST_FRAMES = 512 };
    const struct arch *arch = program->process.arch;
    if (!is_sleep(call) || call->expected || call->is_timed ||
        call->address - call->sp > LARGEST_FRAMES || sleeps_in(program, thread, "pthread_cond_") ||
        sleeps_in(program, thread, "sem_"))
        return NULL;
    const struct stack *stack = &program_stack(program, thread)->physical;
    const struct module *top = process_module_at(&program->process, call->pc);
    /* It calls the function that makes the system call, on i386 through the vDSO and a stub. */
    const size_t deepest = top && top->is_vdso ? 3 : 1;
    for (size_t i = 1; i <= deepest && i < stack->frames.count; i++) {
        const struct machine_frame *frame = &stack->frames.items[i];
        if (range_holds((struct range){frame->registers[arch->sp], frame->cfa}, call->address))
            return frame->cfa - call->sp <= LARGEST_FRAMES ? frame : NULL;
    }
    return NULL;
}

/* The kernel marks a mutex as awaited before it finds the cycle, unless the asker is the owner. */
static bool may_be_refused(const struct mutex *mutex, uint32_t asker)
{
    return (mutex->kind & MUTEX_INHERITS) &&
           (mutex->owner == asker ? mutex->lock == asker : lock_names_owner(mutex));
}

/* The one mutex, `offset` before any of these addresses, that the asker may have been refused. */
static bool only_refused_mutex(struct process *process, const u64_array *pointers, uint64_t offset,
                               uint32_t asker, struct futex_wait *out)
{
    bool is_ambiguous = false;
    *out = (struct futex_wait){0};
    array_each (pointer, pointers) {
        const uint64_t address = *pointer - offset;
        struct mutex mutex;
        if (!read_mutex(process, address, &mutex) || !may_be_refused(&mutex, asker))
            continue;
        is_ambiguous |= out->kind && out->object != address;
        *out = (struct futex_wait){WAIT_MUTEX, address, mutex.owner,
                                   .is_shared = mutex.kind & MUTEX_SHARED};
    }
    return out->kind && !is_ambiguous;
}

/* The frame no longer needs the mutex, but may still point at its kind. A pointer to a mutex itself
 * may be a caller's. So it must be in a register, have no rival, and lead on to another wait. */
static bool as_refused_mutex(struct program *program, size_t thread, const struct futex_call *call,
                             struct futex_wait *out)
{
    struct process *process = &program->process;
    const struct arch *arch = process->arch;
    const struct machine_frame *frame = parking_frame(program, thread, call);
    if (!frame)
        return false;
    u64_array pointers = {0};
    for (unsigned regno = 0; regno < arch->register_count; regno++)
        if (frame->known & arch->callee_saved & register_bit(regno))
            array_push(&pointers, frame->registers[regno]);
    const size_t register_count = pointers.count;
    for (uint64_t at = call->sp, word; at < frame->cfa; at += arch->word_size)
        if (process_read_word(process, at, &word))
            array_push(&pointers, word);
    const uint64_t kind_offset = arch->word_size == 8 ? 16 : 12;
    const uint32_t asker = program->target->threads.items[thread].lwp;
    bool is_found = only_refused_mutex(process, &pointers, kind_offset, asker, out);
    if (!out->kind && only_refused_mutex(process, &pointers, 0, asker, out) &&
        out->owner != asker) {
        for (size_t i = 0; i < register_count; i++)
            is_found |= pointers.items[i] == out->object;
        out->needs_blocked_owner = true;
    }
    array_deinit(&pointers);
    return is_found;
}

/* Read-write locks */

enum { READERS, WRITERS, PHASE_FUTEX, WRITERS_FUTEX, PAD3, PAD4, RWLOCK_FIELDS = 8 };
enum { WRITE_PHASE = 1, WRITE_LOCKED = 2, READERS_WAITING = 4, READER_SHIFT = 3, FUTEX_USED = 2 };

/* Whether a thread would sleep on this field of a lock that a writer has or wants. */
static bool rwlock_sleeps_on(const uint32_t *field, unsigned word)
{
    const uint32_t phase = field[READERS] & WRITE_PHASE, readers = field[READERS] >> READER_SHIFT;
    if (!(field[READERS] & WRITE_LOCKED) || field[PAD3] || field[PAD4] ||
        (field[PHASE_FUTEX] & ~(uint32_t)FUTEX_USED) != phase ||
        (field[WRITERS_FUTEX] & ~(uint32_t)FUTEX_USED) != 1 || readers > LARGEST_THREAD_ID ||
        (!readers && (!phase || word != WRITERS_FUTEX)))
        return false;
    return field[word] & (word == READERS ? READERS_WAITING : FUTEX_USED);
}

static bool as_rwlock(struct process *process, const struct futex_call *call,
                      struct futex_wait *out)
{
    static const unsigned words[] = {PHASE_FUTEX, WRITERS_FUTEX, READERS};
    for (size_t i = 0; is_sleep(call) && i < COUNT_OF(words); i++) {
        const uint64_t lock = call->address - 4 * (uint64_t)words[i];
        uint32_t field[RWLOCK_FIELDS];
        if (!read_ints(process, lock, field, RWLOCK_FIELDS) || field[words[i]] != call->expected ||
            !rwlock_sleeps_on(field, words[i]))
            continue;
        const uint32_t writer = field[process->arch->word_size == 8 ? 6 : 7];
        if (writer > LARGEST_THREAD_ID || !writer != !(field[READERS] & WRITE_PHASE))
            continue;
        *out = (struct futex_wait){WAIT_RWLOCK,
                                   lock,
                                   writer,
                                   .readers = writer ? 0 : field[READERS] >> READER_SHIFT,
                                   .is_timed = call->is_timed,
                                   .is_shared = !call->is_private};
        return true;
    }
    return false;
}

/* When a thread ends, the kernel clears a word in its descriptor, and wakes that as a shared futex.
 * Whose descriptor the word is in, if anyone's, is for the caller to find. */
static bool as_join(struct process *process, const struct futex_call *call, struct futex_wait *out)
{
    uint32_t id;
    if (!is_sleep(call) || call->is_private || !read_ints(process, call->address, &id, 1) || !id ||
        id != call->expected)
        return false;
    *out = (struct futex_wait){WAIT_JOIN, call->address, id, .is_timed = call->is_timed};
    return true;
}

/* The call */

static bool is_futex_number(const struct arch *arch, uint64_t number)
{
    return number == arch->futex_calls[0] || number == arch->futex_calls[1];
}

/* A signal frame has the call's number only if the call is to be restarted. Of the calls that a
 * signal interrupts, only `pause` leaves the arguments of an earlier one in place. */
static bool was_in_futex(struct program *program, size_t thread, const uint64_t *registers)
{
    const struct arch *arch = program->process.arch;
    const uint64_t number = registers[arch->system_call_number];
    return is_futex_number(arch, number) ||
           ((int32_t)number == -EINTR && !sleeps_in(program, thread, "pause"));
}

static bool read_call(struct program *program, size_t number,
                      const struct machine_frame *interrupted, struct futex_call *out)
{
    const struct arch *arch = program->process.arch;
    const struct thread *thread = &program->target->threads.items[number];
    const struct registers now = thread_registers(thread, arch);
    const uint64_t *registers = interrupted ? interrupted->registers : now.value;
    const uint8_t *arguments = arch->system_call_arguments;
    const uint32_t operation = (uint32_t)registers[arguments[1]];
    *out = (struct futex_call){registers[arguments[0]],
                               operation & (uint32_t)FUTEX_CMD_MASK,
                               (uint32_t)registers[arguments[2]],
                               .is_timed = registers[arguments[3]],
                               .is_private = operation & FUTEX_PRIVATE_FLAG,
                               .pc = registers[arch->pc],
                               .sp = registers[arch->sp]};
    /* A timed wait that a debugger once stopped goes on as restart_syscall. */
    const uint64_t call = span_element(thread->registers, arch->system_call_slot, arch->word_size);
    const bool is_futex =
        interrupted ? was_in_futex(program, number, registers)
                    : is_futex_number(arch, call) || (call == arch->restart_call && out->is_timed);
    return is_futex && is_at_system_call(&program->process, out->pc);
}

struct futex_wait futex_wait_of(struct program *program, size_t thread,
                                const struct machine_frame *interrupted, struct futex_sleep *sleep)
{
    struct process *process = &program->process;
    *sleep = (struct futex_sleep){0};
    struct futex_call call;
    struct futex_wait wait;
    if (!read_call(program, thread, interrupted, &call))
        return (struct futex_wait){0};
    if (!as_rwlock(process, &call, &wait) && !as_mutex(process, &call, &wait) &&
        !as_join(process, &call, &wait) && !as_refused_mutex(program, thread, &call, &wait))
        wait = (struct futex_wait){0};
    if (!is_sleep(&call) && !is_inheriting(&call))
        return wait;
    uint32_t word;
    const bool is_asleep =
        read_ints(process, call.address, &word, 1) && (!is_sleep(&call) || word == call.expected);
    *sleep = (struct futex_sleep){call.address, call.is_timed, call.is_private, is_asleep,
                                  is_asleep && call.command == FUTEX_WAIT && word == CONTENDED};
    return wait;
}
