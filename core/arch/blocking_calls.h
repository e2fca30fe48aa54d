/* The system calls that a stop can disturb while they block. The kernel restarts all others unseen
 * (signal(7), "Interruption of system calls"). */
#pragma once

#include "core/arch/arch.h"

enum { CALL_ARGUMENTS = 4 }; /* as many as struct arch has the registers of */

enum call_kind {
    CALL_OTHER,
    /* These two take a descriptor, a buffer and a size. */
    CALL_READ,
    CALL_WRITE,
    CALL_TRANSFER,   /* returns early, with the count of what it has moved so far */
    CALL_SOCKET,     /* fails with EINTR if its socket has a time limit */
    CALL_WAIT,       /* fails with EINTR, and would have waited for ever */
    CALL_TIMED_WAIT, /* fails with EINTR, and a restart would begin its time again */
};

enum call_kind call_kind_of(const struct arch *arch, uint64_t number,
                            const uint64_t arguments[CALL_ARGUMENTS]);
/* Whether a tracer can have a call that failed made again. ARM's kernels decide that before they
 * stop the thread, and x86's after (arch/x86/kernel/signal.c). */
bool tracer_can_restart(const struct arch *arch);
