/* Recognisers: each looks for its own evidence in the facts, and either concludes or leaves the
 * question to the next. None concludes from what is merely likely. */
#pragma once

#include "cmd/engine/cause/finding.h"

/* What it has put in `out` counts only if it returns true. */
typedef bool recogniser_function(const struct crash_facts *facts, struct finding *out);

enum recogniser_trait {
    OF_FAILURE = 1,     /* it can show that a thread failed, so no other need be looked at */
    OF_OWN_DOING = 2,   /* it is asked only about a signal that the process brought on itself */
    GOES_BY_NAMES = 4,  /* a stored report has the facts for it */
    OF_LAST_RESORT = 8, /* it is asked when no thread is seen to have failed */
};

/* Asks, in the table's order, the recognisers that have the trait. */
bool recognise(const struct crash_facts *facts, enum recogniser_trait trait, struct finding *out);

recogniser_function recognise_rust_panic;
recogniser_function recognise_refused_call;
recogniser_function recognise_trapped_check, recognise_sanitizer;
recogniser_function recognise_verbose_trap;
recogniser_function recognise_glib_log, recognise_glog, recognise_abseil_raw_log,
    recognise_tcmalloc;
recogniser_function recognise_reported_fault;
recogniser_function recognise_division, recognise_trap, recognise_bad_jump, recognise_bad_access;
recogniser_function recognise_huge_frame, recognise_overflow;
recogniser_function recognise_exception;
recogniser_function recognise_hardened_libcxx, recognise_failed_check;
recogniser_function recognise_lock_cycle, recognise_stranded_lock, recognise_lock_wait;
recogniser_function recognise_hang, recognise_signal, recognise_nothing;

/* fault.c: whether it is a SIGSEGV or a SIGBUS for an access, and no check of a tag or a return. */
bool is_plain_memory_fault(const struct signal_info *signal);
/* A function that is on a stack so many times is part of a recursion. */
enum { RECURS = 3 };
/* overflow.c: for a stack that is known to have run out. */
void conclude_overflow(const struct crash_facts *facts, struct finding *out);
#define HUGE_FRAME "huge-frame"
bool is_by_huge_frame(const struct finding *finding);
/* allocator.c: adds to a finding that its fault or abort happened inside an allocator. */
void note_allocator(const struct crash_facts *facts, struct finding *out);
/* sanitizer.c: appends the text with which AddressSanitizer ended the process, if it did. */
void read_asan_report(const struct crash_facts *facts, struct buffer *out);
/* context.c: adds what the stacks show that the process was in the middle of. */
void add_context(const struct crash_facts *facts, struct finding *out);
/* deadlock.c: sets `lock_waits`, if anybody waits for a lock. */
void add_lock_waits(const struct crash_facts *facts, struct cause *cause);
