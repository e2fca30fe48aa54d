/* The search for why a process died.
 *
 * Each explanation looks for its own evidence in the core, and either concludes or leaves the
 * question to the next. None concludes from what is merely likely. */
#pragma once

#include "cmd/engine/report/reporter.h"

/* The innermost frames of one thread. */
struct trail {
    struct stack *stack;
    shown_frame_array frames;
    size_t first; /* the frames before it are a handler's, or carry out a throw or a panic */
};

struct inquiry {
    struct reporter *reporter;
    struct process *process;
    struct stack *stacks; /* of every thread; empty if not yet unwound */
    struct trail crashed;

    /* What began the crash, which a handler may have ended with another signal. */
    struct signal_info signal;
    const struct machine_frame *interrupted;
    bool was_handled;

    enum cause_kind kind;
    struct buffer text;
    struct buffer identity; /* what tells this bug from others of its kind in one function */
    bool identity_has_place;
};

/* Sets the kind and appends to the text. Always true. */
bool conclude(struct inquiry *inquiry, enum cause_kind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Appends a string of the process to the text, as one line. False if there is none. */
bool append_message(struct inquiry *inquiry, uint64_t address, uint64_t size);
/* The same after a colon, for text that the program made, which may be secret. */
void append_program_text(struct inquiry *inquiry, uint64_t address, uint64_t size);
/* Appends "name" or "0x..." for an address of data. */
void append_data_name(struct inquiry *inquiry, uint64_t address, struct buffer *out);
/* 0 if it cannot be read. */
uint64_t word_at(struct inquiry *inquiry, uint64_t address, int64_t index);

/* trail.c. The caller frees the frames. */
struct trail trail_of(struct inquiry *inquiry, size_t thread);
/* The first frame from `first` on whose function starts with one of the names, or NULL. Names that
 * do not end in '_' or ':' must end where a word of the function's does. */
const struct shown_frame *trail_find(const struct trail *trail, const char *const *names);
bool frame_is_own(const struct inquiry *inquiry, const struct trail *trail,
                  const struct shown_frame *frame);
/* The first frame of the program's own code after `frame`, or from `first` on for NULL. */
const struct shown_frame *trail_next_own(const struct inquiry *inquiry, const struct trail *trail,
                                         const struct shown_frame *frame);

/* handler.c */
void find_original_signal(struct inquiry *inquiry);
bool is_at_system_call(struct process *process, uint64_t pc);
bool signal_is_fault(const struct signal_info *signal);
bool signal_is_from_outside(const struct inquiry *inquiry);

/* fault.c: the instruction that a running frame is at, with its operand read. */
struct suspect instruction_at(struct inquiry *inquiry, const struct machine_frame *frame);

/* The explanations. */
bool explain_panic(struct inquiry *inquiry);
bool explain_exception(struct inquiry *inquiry);
bool explain_fault(struct inquiry *inquiry);
bool explain_failed_check(struct inquiry *inquiry);
bool explain_deadlock(struct inquiry *inquiry);
/* The last resort, which only names the signal. */
bool explain_signal(struct inquiry *inquiry);

/* signature.c */
void append_stable_name(const struct shown_frame *frame, struct buffer *out);
/* Appends the names in order, each once, and empties the array. */
void append_sorted_names(string_array *names, struct buffer *out);
const char *make_signature(struct inquiry *inquiry);
