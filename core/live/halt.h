/* A halt is where a followed process stands (follow.h). With one, a process is read as a target
 * that has a signal, as its core would be. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct halt {
    uint32_t pid, tid;
    siginfo_t signal; /* its number is 0 if there is none */
    bool has_only_number;
    bool is_handled; /* the thread is in its handler, so it is only noted for a core */
    /* The threads stay in the order of their creation, as in gdb. Otherwise `tid` comes first,
     * which a report needs: only the first thread's signal is the target's. */
    bool keeps_order;
};
