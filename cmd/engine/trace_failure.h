/* What the text around a trace says of how the process ended. A zeroed one says nothing.
 *
 * It stands in for a core's signal and memory, and is as untrusted: its strings are not safe to
 * print, and a message counts only where the frames agree with it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum trace_access { FAULT_UNTOLD, FAULT_READ, FAULT_WRITE, FAULT_EXECUTE };

/* Who wrote a failure's message. */
enum trace_speaker {
    SPEAKER_NONE,
    SPEAKER_LIBC,      /* assert, malloc, the stack protector or _FORTIFY_SOURCE */
    SPEAKER_CHECK,     /* another's assertion, as GLib's, libstdc++'s or Ceph's */
    SPEAKER_TERMINATE, /* C++'s handler; the message is the exception's what() */
    SPEAKER_GLOG,      /* a fatal line of glog or Abseil */
    SPEAKER_SANITIZER,
};

struct trace_failure {
    int32_t signal; /* 0 if it is not told */
    int32_t code;   /* si_code */
    uint64_t address;
    bool has_code, has_address;
    enum trace_access access;
    bool page_was_present;      /* so only its protection refused the access */
    bool is_stack_overflow;     /* as the producer has judged */
    bool names_harmless_signal; /* as SIGUSR1, just before the trace */
    uint64_t sp;                /* 0 if it is not told */
    uint64_t thread_id; /* likewise; it ties the kernel's line to systemd-coredump's trace */

    enum trace_speaker speaker;
    const char *message; /* or NULL, like the other strings */
    const char *tool;    /* the sanitizer */
    const char *type;    /* its name for the error, or the exception's type */
    const char *file;    /* with `line`, where the check says that it is */
    uint32_t line;
};

static inline bool trace_failure_is_told(const struct trace_failure *failure)
{
    return failure->signal || failure->speaker;
}
