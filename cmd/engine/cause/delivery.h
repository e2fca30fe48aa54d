/* A delivery is one call of a signal handler, as the kernel's signal frame records it.
 *
 * The frame names the signal only for a handler with SA_SIGINFO, and otherwise has stale bytes in
 * that place. So the processor's trap, the interrupted call and the signal mask are asked too. */
#pragma once

#include "cmd/engine/cause/facts.h"

struct delivery {
    struct signal_info signal; /* its number is 0 if unknown, and it may lack a code */
    bool was_trapped;          /* the processor refused the interrupted instruction */
    bool was_raised;           /* by the interrupted call */
    uint64_t blocked_before;
};

/* Of the handler that returns to `trampoline`, which must have a caller. `blocked` is the signal
 * mask inside that handler. */
struct delivery delivery_at(const struct crash_facts *facts, const struct thread *thread,
                            const struct machine_frame *trampoline, uint64_t blocked);
/* Of a handler that has just returned to `top`. Its frame is no part of the stack any more, but
 * still lies below it or on an alternate stack, with the thread's very registers. */
bool find_spent_delivery(const struct crash_facts *facts, const struct thread *thread,
                         const struct machine_frame *top, bool on_any_stack, struct delivery *out);

/* The signal that the system call at `frame` has sent to its own thread or process, or 0. */
int32_t signal_raised_at(struct process *process, const struct thread *thread,
                         const struct machine_frame *frame);
/* Whether a signal has broken into a system call that was waiting, and no handler has run since. */
bool was_woken_at(struct process *process, const struct machine_frame *frame);
bool is_at_system_call(struct process *process, uint64_t pc);
/* Whether programs handle this signal in order to report a crash. */
bool is_crash_signal(int32_t number);
