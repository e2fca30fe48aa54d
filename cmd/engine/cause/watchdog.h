/* A watchdog ends a process that seems to hang: another process by a signal, or a thread of its
 * own. The thread that took the signal is then only a bystander. */
#pragma once

#include "cmd/engine/cause/facts.h"

/* Whether the process runs, or its core was taken to see what it was doing. */
bool is_seen_from_outside(const struct crash_facts *facts);
/* The function of the failed thread that ended the process as a watchdog does, or NULL. */
const char *watchdog_function(const struct crash_facts *facts);
/* Whether another thread's frame is of a watchdog that has sent its signal, or has yet to. */
bool frame_is_of_watchdog(const struct crash_facts *facts, const struct frame *frame);
