/* What /proc says of a task, which is the kernel's word for a thread (proc(5)). */
#pragma once

#include "core/arch/arch.h"
#include "core/arch/blocking_calls.h"
#include "core/base/arena.h"
#include "core/base/array.h"
#include "core/base/buffer.h"

typedef ARRAY(uint32_t) tid_array;

struct task_status {
    char state; /* R, S, D, T, t, Z or X */
    uint32_t process, parent, tracer;
    uint64_t caught, ignored; /* bit N - 1 for signal N */
    uint32_t own_id;          /* in the task's own pid namespace */
    uint32_t owner;           /* the user id that its new files get */
    uint32_t thread_count;    /* of its process, with a first thread that has ended */
    uint64_t switches;        /* how often it has left a processor */
    bool has_memory;          /* a kernel thread has none, nor has a task that is ending */
    bool is_nested;           /* its pid namespace is not that of /proc */
};

#define NO_CALL UINT64_MAX

/* Where a task sleeps. */
struct task_call {
    uint64_t number, arguments[CALL_ARGUMENTS]; /* or NO_CALL */
    uint64_t sp, pc;
    bool is_running; /* then nothing else is known */
};

/* A descriptor of /proc/TID/NAME; or -1, with errno set. */
int task_open(uint32_t tid, const char *name);
/* Appends all of /proc/TID/NAME. Returns 0 or an errno value. */
int task_read(uint32_t tid, const char *name, struct buffer *out);
/* The processor of its executable. Returns the same. */
int task_arch(uint32_t tid, const struct arch **out);
/* Empty if the thread is gone. */
const char *task_name(uint32_t tid, struct arena *arena);
/* False if the task is gone. */
bool task_status(uint32_t tid, struct task_status *out);
struct task_status task_status_parse(const char *text);
/* False if the task is running, or gone. */
bool task_call(uint32_t tid, struct task_call *out);
/* The same through a descriptor of its `syscall`. */
bool task_call_from(int descriptor, struct task_call *out);
bool task_call_parse(const char *text, struct task_call *out);
bool task_calls_are_alike(const struct task_call *a, const struct task_call *b);
/* False if we lack the rights. Another tracer, or a filter on ptrace, does not count. */
bool task_may_be_traced(uint32_t tid);
/* Whether it has spent at least as much time in the kernel as outside. */
bool task_runs_in_kernel(uint32_t tid);
/* Whether any of its threads may still run a program. */
bool process_lives(uint32_t pid);
/* Appends the ids of a process's tasks, the first thread's first. */
void task_list(uint32_t pid, tid_array *out);

static inline bool task_has_ended(const struct task_status *status)
{
    return status->state == 'Z' || status->state == 'X';
}
