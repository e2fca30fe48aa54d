/* An error: a code for the program to decide by, and a message for a person to read.
 *
 * A function that can fail returns false or NULL, and fills in the `struct error` that its caller
 * gave it. Success does not touch it. The caller owns it: it starts zeroed, and is released with
 * error_clear, or by AUTO_ERROR. A caller that does not care why may pass NULL. */
#pragma once

#include <stdarg.h>

#include "core/base/arena.h"

enum error_code {
    ERROR_NONE,
    ERROR_SYSTEM,      /* a system call failed, in a way that no other code names */
    ERROR_NOT_FOUND,   /* no such file, process, name or frame */
    ERROR_FORMAT,      /* not the kind of file that was wanted */
    ERROR_DAMAGED,     /* the right kind, but corrupt or cut short */
    ERROR_UNSUPPORTED, /* well formed, but beyond what we can read or do */
    ERROR_REFUSED,     /* not permitted, by the system or by a rule of ours */
    ERROR_LIMIT,       /* past a stated limit of size, depth or time */
    ERROR_FAULT,       /* the target's memory at `address` cannot be read */
    ERROR_OPTIMIZED_OUT,
    ERROR_UNAVAILABLE, /* it existed in the process, but was not saved */
    ERROR_EXPRESSION,  /* an expression or a command that is malformed, or has no meaning */
    ERROR_STALE,       /* a handle has outlived what it referred to */
    ERROR_CANCELLED,
};

struct error {
    enum error_code code;
    int system_code;     /* errno, if a system call failed; else 0 */
    uint64_t address;    /* of an ERROR_FAULT */
    const char *message; /* NULL only with ERROR_NONE. Valid until the error is set or cleared */
    char *owned;         /* the message again, if it was allocated for this error */
};

#define AUTO_ERROR CLEANUP(error_clear) struct error

void error_clear(struct error *error);

/* These replace what `error` held, and return false for the failing function to return. */

/* Does not copy `message`: it is a literal, or outlives the error. */
bool error_set(struct error *error, enum error_code code, const char *message);
/* An argument may be the error's present message. */
bool error_format(struct error *error, enum error_code code, const char *format, ...)
    PRINTF_LIKE(3, 4);
bool error_vformat(struct error *error, enum error_code code, const char *format, va_list arguments)
    PRINTF_LIKE(3, 0);
/* Puts these words and a colon before the message, and keeps the rest. */
bool error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
/* From an errno, with strerror's words. */
bool error_from_errno(struct error *error, int system_code);
bool error_fault(struct error *error, uint64_t address);
bool error_cancelled(struct error *error);
bool error_copy(struct error *error, const struct error *from);

/* A copy that lives as long as the arena, and is never cleared. */
const struct error *error_in_arena(struct arena *arena, const struct error *error);
