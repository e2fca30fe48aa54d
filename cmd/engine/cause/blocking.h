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
/* The outermost of those names that is not of a function which only ran an initialiser; or NULL. */
const char *blocking_call(const string_array *names, enum wait_kind lock);
/* A plain name as its callers know it, without glibc's prefixes or a standard library's. */
const char *public_call_name(const char *name, struct arena *arena);
