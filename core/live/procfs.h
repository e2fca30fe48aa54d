/* What /proc says of a task, which is the kernel's word for a thread (proc(5)). */
#pragma once

#include "core/base/arena.h"
#include "core/base/array.h"
#include "core/base/buffer.h"

typedef ARRAY(uint32_t) tid_array;

struct task_status {
    char state; /* R, S, D, T, t, Z or X */
    uint32_t process, tracer;
    uint32_t own_id; /* in the task's own pid namespace */
    uint32_t owner;  /* the user id that its new files get */
    bool has_memory; /* a kernel thread has none, nor has a task that is ending */
};

/* Appends all of /proc/TID/NAME. Returns 0 or an errno value. */
int task_read(uint32_t tid, const char *name, struct buffer *out);
/* Empty if the thread is gone. */
const char *task_name(uint32_t tid, struct arena *arena);
/* False if the task is gone. */
bool task_status(uint32_t tid, struct task_status *out);
struct task_status task_status_parse(const char *text);
/* Appends the ids of a process's tasks, the first thread's first. */
void task_list(uint32_t pid, tid_array *out);

static inline bool task_has_ended(const struct task_status *status)
{
    return status->state == 'Z' || status->state == 'X';
}
