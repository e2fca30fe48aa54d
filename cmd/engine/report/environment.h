/* A process's environment and arguments, which a slim core leaves out, except for the text that its
 * report reads. */
#pragma once

#include "core/process/process.h"

struct environment {
    struct target_operations watching; /* comes first, so that a read finds the rest */
    const struct target_operations *own;
    struct target *target;
    range_array strings; /* where they lie */
    range_array shown;   /* the parts that were read */
};

/* Finds them, and from now on notes what is read of them. It must not move until the next call. */
void environment_watch(struct environment *environment, struct process *process);
/* Stops that, and frees it. Returns what was not read, normalised. */
range_array environment_unread(struct environment *environment);

/* Both must be normalised, and so is the result. */
range_array ranges_without(const range_array *from, const range_array *taken);
