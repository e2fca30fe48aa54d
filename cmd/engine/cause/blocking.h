/* The functions in which threads block, known by their names. */
#pragma once

#include "cmd/engine/activity.h"
#include "cmd/engine/cause/futex.h"

struct blocking {
    enum activity_kind kind;
    enum wait_kind lock;
};

/* `names` are the plain names of the functions on the way to a system call. False if none tells. */
bool blocking_by_names(const string_array *names, bool is_on_futex, struct blocking *out);
/* A plain name as its callers know it, without glibc's prefixes or a standard library's. */
const char *public_call_name(const char *name, struct arena *arena);
