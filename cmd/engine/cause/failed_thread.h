/* Which thread failed first, and with which signal. The last signal may have gone to another
 * thread, or have been a handler's. */
#pragma once

#include "cmd/engine/cause/facts.h"

/* How well a thread, counted from 0, accounts for the end of the process; 0 for not at all. */
typedef unsigned thread_weigher(const struct crash_facts *facts, size_t thread);

typedef unsigned stack_weigher(const struct crash_facts *facts, const struct thread *thread,
                               const struct stack *stack);
/* Weighs a thread by its physical frames, without reading debug information. */
unsigned weigh_physical_frames(const struct crash_facts *facts, size_t number,
                               stack_weigher *weigh);

/* Makes the first of the threads with the best evidence the failed one. False if none has any.
 * `proof` is the best that there can be. */
bool choose_failed_thread(struct crash_facts *facts, struct range threads, thread_weigher *weigh,
                          unsigned proof);
/* The same by the threads' signal handlers. It then finds that thread's signal. */
bool find_thread_in_handler(struct crash_facts *facts);

/* handler.c: looks beneath the failed thread's handlers. */
void find_original_signal(struct crash_facts *facts);
/* The same where the signal frames cannot be read. */
void pass_handlers_by_names(struct crash_facts *facts);
