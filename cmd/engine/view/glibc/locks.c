/* The words are those that gdb shows with glibc's script. The bits are those of glibc's pthreadP.h
 * and internaltypes.h, since 2.25. */
#include "cmd/engine/view/glibc/locks.h"

#include <inttypes.h>
#include <linux/futex.h>

enum { MOST_FACTS = 10, LARGEST_THREAD_ID = 1 << 22 };

struct facts {
    struct view *view;
    struct view_child items[MOST_FACTS];
    size_t count;
};

static void add_text(struct facts *facts, const char *label, const char *text)
{
    facts->items[facts->count++] =
        (struct view_child){label, .value = {.type = &unknown_type}, .text = text};
}

static void add_number(struct facts *facts, const char *label, uint32_t number)
{
    static const struct type type = {TYPE_INTEGER, .size = 4, .name = "unsigned int",
                                     .target = &unknown_type, .owner = &unknown_type};
    facts->items[facts->count++] =
        (struct view_child){label, .value = value_of_number(facts->view->context, &type, number)};
}

static void add_flag(struct facts *facts, const char *label, bool is_set)
{
    add_text(facts, label, is_set ? "Yes" : "No");
}

static void show(const struct facts *facts, const char *heading)
{
    facts->view->heading = heading;
    view_children(facts->view, VIEW_FIELDS, facts->items, facts->count);
}

static uint32_t field(struct view *view, struct value object, const char *path)
{
    return (uint32_t)view_number_at(view, object, path);
}

/* Attributes are opaque bytes in glibc's headers, and integers within. */
static uint32_t attribute(struct view *view, struct value object, uint64_t index)
{
    const struct value bytes = view_member(view, object, "__size");
    if (!view_expect(view, !bytes.error && value_is_known(&bytes) && index < bytes.bytes.size / 4))
        return 0;
    return (uint32_t)span_element(bytes.bytes, index, 4);
}

/* Mutexes */

enum {
    MUTEX_TYPE = 3,
    MUTEX_ROBUST = 16,
    MUTEX_INHERITS = 32,
    MUTEX_PROTECTS = 64,
    MUTEX_SHARED = 128,
    MUTEX_ELISION = 256 | 512,
    MUTEX_KIND_BITS =
        MUTEX_TYPE | MUTEX_ROBUST | MUTEX_INHERITS | MUTEX_PROTECTS | MUTEX_SHARED | MUTEX_ELISION,
    TYPE_RECURSIVE = 1,
    CEILING_SHIFT = 19,
    OWNER_INCONSISTENT = INT32_MAX,
    OWNER_UNRECOVERABLE = INT32_MAX - 1,
};

static const char *const mutex_types[] = {"Normal", "Recursive", "Error check", "Adaptive"};
static const char *const protocols[] = {"None", "Priority inherit", "Priority protect"};

struct mutex {
    uint32_t kind, depth, ceiling;
    uint32_t owner;  /* as stored; a robust mutex keeps its state there too */
    uint32_t holder; /* the kernel's id; 0 if it is not recorded */
    bool is_destroyed, is_held, may_have_waiters, has_dead_holder;
};

static struct mutex read_mutex(struct view *view, struct value object)
{
    uint32_t lock = field(view, object, "__data.__lock");
    struct mutex mutex = {.kind = field(view, object, "__data.__kind"),
                          .depth = field(view, object, "__data.__count"),
                          .owner = field(view, object, "__data.__owner")};
    if (mutex.kind == UINT32_MAX)
        return (struct mutex){.is_destroyed = true};
    view_check(view, !(mutex.kind & ~(uint32_t)MUTEX_KIND_BITS), "it is of no known kind");
    if (mutex.kind & MUTEX_PROTECTS) {
        mutex.ceiling = lock >> CEILING_SHIFT;
        lock &= (1U << CEILING_SHIFT) - 1;
    }
    mutex.is_held = lock != 0;
    /* The kernel reads the lock of these, so it has the holder's id. */
    if (mutex.kind & (MUTEX_ROBUST | MUTEX_INHERITS)) {
        mutex.may_have_waiters = lock & FUTEX_WAITERS;
        mutex.has_dead_holder = lock & FUTEX_OWNER_DIED;
        mutex.holder = mutex.has_dead_holder ? mutex.owner : lock & FUTEX_TID_MASK;
    } else {
        view_check(view, lock <= 2, "it is neither free nor held");
        mutex.may_have_waiters = lock == 2;
        mutex.holder = mutex.owner;
    }
    view_check(view, mutex.holder <= LARGEST_THREAD_ID || mutex.has_dead_holder,
               "its holder is impossible");
    return mutex;
}

static bool is_held_again(const struct mutex *mutex)
{
    return (mutex->kind & MUTEX_TYPE) == TYPE_RECURSIVE && mutex->depth > 1;
}

static void add_mutex_status(struct facts *facts, const struct mutex *mutex)
{
    if (!mutex->is_held) {
        add_text(facts, "Status", "Not acquired");
        return;
    }
    add_text(facts, "Status",
             mutex->may_have_waiters ? "Acquired, possibly with waiters"
                                     : "Acquired, possibly with no waiters");
    if (mutex->has_dead_holder)
        add_text(facts, "Owner ID",
                 arena_format(facts->view->context->arena, "%" PRIu32 " (dead)", mutex->holder));
    else if (mutex->holder)
        add_number(facts, "Owner ID", mutex->holder);
    else
        add_text(facts, "Owner ID", "Unknown");
}

static void glibc_mutex(struct view *view, struct value object)
{
    const struct mutex mutex = read_mutex(view, object);
    struct facts facts = {.view = view};
    if (mutex.is_destroyed) {
        add_text(&facts, "Status", "Destroyed");
        show(&facts, "pthread_mutex_t");
        return;
    }
    add_text(&facts, "Type", mutex_types[mutex.kind & MUTEX_TYPE]);
    add_mutex_status(&facts, &mutex);
    if ((mutex.kind & MUTEX_ROBUST) &&
        (mutex.owner == OWNER_INCONSISTENT || mutex.owner == OWNER_UNRECOVERABLE))
        add_text(&facts, "State protected by this mutex",
                 mutex.owner == OWNER_INCONSISTENT ? "Inconsistent" : "Not recoverable");
    add_flag(&facts, "Robust", mutex.kind & MUTEX_ROBUST);
    add_flag(&facts, "Shared", mutex.kind & MUTEX_SHARED);
    const bool protects = mutex.kind & MUTEX_PROTECTS;
    add_text(&facts, "Protocol", protocols[protects ? 2 : !!(mutex.kind & MUTEX_INHERITS)]);
    if (protects)
        add_number(&facts, "Priority ceiling", mutex.ceiling);
    if (is_held_again(&mutex))
        add_number(&facts, "Times acquired by the owner", mutex.depth);
    show(&facts, "pthread_mutex_t");
}

static void glibc_mutex_attributes(struct view *view, struct value object)
{
    enum { PROTOCOL_SHIFT = 28, ROBUST_SHIFT = 30, SHARED_SHIFT = 31, LOW_BITS = 0xfff };
    const uint32_t bits = attribute(view, object, 0), protocol = bits >> PROTOCOL_SHIFT & 3;
    struct facts facts = {.view = view};
    const bool is_known = protocol < COUNT_OF(protocols) &&
                          !(bits & LOW_BITS & ~(uint32_t)(MUTEX_TYPE | MUTEX_ELISION));
    view_check(view, is_known, "it is of no known kind");
    if (!is_known)
        return;
    add_text(&facts, "Type", mutex_types[bits & MUTEX_TYPE]);
    add_flag(&facts, "Robust", bits >> ROBUST_SHIFT & 1);
    add_flag(&facts, "Shared", bits >> SHARED_SHIFT);
    add_text(&facts, "Protocol", protocols[protocol]);
    show(&facts, "pthread_mutexattr_t");
}

static const char *holder_name(struct view *view, uint32_t lwp)
{
    const struct target *target = view->context->program->target;
    for (size_t i = 0; i < target->threads.count; i++)
        if (target->threads.items[i].lwp == lwp)
            return arena_format(view->context->arena, "thread %zu (LWP %" PRIu32 ")", i + 1,
                                thread_shown_lwp(&target->threads.items[i]));
    return arena_format(view->context->arena, "LWP %" PRIu32 ", which is not among the threads",
                        lwp);
}

void glibc_wrapped_mutex(struct view *view, struct value object)
{
    const char *name = object.type->name;
    const struct mutex mutex = read_mutex(view, view_member(view, object, "_M_mutex"));
    if (!mutex.is_held)
        view_heading(view, "%s [%s]", name, mutex.is_destroyed ? "destroyed" : "not held");
    else if (!mutex.holder)
        view_heading(view, "%s [held]", name);
    else if (is_held_again(&mutex))
        view_heading(view, "%s [held %" PRIu32 " times by %s]", name, mutex.depth,
                     holder_name(view, mutex.holder));
    else
        view_heading(view, "%s [held by %s]", name, holder_name(view, mutex.holder));
}

/* Condition variables */

enum { CONDITION_SHARED = 1, CONDITION_MONOTONIC = 2, WAITERS_SHIFT = 3 };

static void add_condition_attributes(struct facts *facts, uint32_t bits)
{
    add_text(facts, "Clock ID", bits & CONDITION_MONOTONIC ? "CLOCK_MONOTONIC" : "CLOCK_REALTIME");
    add_flag(facts, "Shared", bits & CONDITION_SHARED);
}

static void glibc_condition(struct view *view, struct value object)
{
    const uint32_t bits = field(view, object, "__data.__wrefs");
    struct facts facts = {.view = view};
    view_check(view, bits >> WAITERS_SHIFT <= LARGEST_THREAD_ID, "it has too many waiters");
    add_number(&facts, "Threads known to still execute a wait function", bits >> WAITERS_SHIFT);
    add_condition_attributes(&facts, bits);
    show(&facts, "pthread_cond_t");
}

static void glibc_condition_attributes(struct view *view, struct value object)
{
    const uint32_t bits = attribute(view, object, 0);
    struct facts facts = {.view = view};
    view_check(view, bits <= (CONDITION_SHARED | CONDITION_MONOTONIC), "it is of no known kind");
    add_condition_attributes(&facts, bits);
    show(&facts, "pthread_condattr_t");
}

/* Read-write locks */

static void add_rwlock_attributes(struct facts *facts, uint32_t shared, uint32_t preference)
{
    static const char *const preferences[] = {"Readers", "Writers", "Writers no recursive readers"};
    const bool is_known = shared <= 1 && preference < COUNT_OF(preferences);
    view_check(facts->view, is_known, "it is of no known kind");
    if (!is_known)
        return;
    add_flag(facts, "Shared", shared);
    add_text(facts, "Prefers", preferences[preference]);
}

static void glibc_rwlock(struct view *view, struct value object)
{
    enum { WRITE_PHASE = 1, WRITE_LOCKED = 2, READERS_SHIFT = 3 };
    const uint32_t state = field(view, object, "__data.__readers");
    struct facts facts = {.view = view};
    /* In the write phase, the readers that are counted only wait. */
    if ((state & WRITE_PHASE) && (state & WRITE_LOCKED)) {
        add_text(&facts, "Status", "Acquired (Write)");
        add_number(&facts, "Writer ID", field(view, object, "__data.__cur_writer"));
    } else if (!(state & WRITE_PHASE) && state >> READERS_SHIFT) {
        add_text(&facts, "Status", "Acquired (Read)");
        add_number(&facts, "Readers", state >> READERS_SHIFT);
    } else {
        add_text(&facts, "Status", "Not acquired");
    }
    add_rwlock_attributes(&facts, field(view, object, "__data.__shared"),
                          field(view, object, "__data.__flags"));
    show(&facts, "pthread_rwlock_t");
}

static void glibc_rwlock_attributes(struct view *view, struct value object)
{
    struct facts facts = {.view = view};
    add_rwlock_attributes(&facts, attribute(view, object, 1), attribute(view, object, 0));
    show(&facts, "pthread_rwlockattr_t");
}

printer_function *glibc_printer(const struct type *type, const char **name)
{
    static const struct printer printers[] = {
        {"pthread_mutex_t", glibc_mutex},
        {"pthread_mutexattr_t", glibc_mutex_attributes},
        {"pthread_cond_t", glibc_condition},
        {"pthread_condattr_t", glibc_condition_attributes},
        {"pthread_rwlock_t", glibc_rwlock},
        {"pthread_rwlockattr_t", glibc_rwlock_attributes},
        {0},
    };
    for (;; type = type->target) {
        printer_function *open = type->name ? printer_find(printers, type->name) : NULL;
        *name = type->name;
        if (open || (type->kind != TYPE_TYPEDEF && type->kind != TYPE_QUALIFIED))
            return open;
    }
}
