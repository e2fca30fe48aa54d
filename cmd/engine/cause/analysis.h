/* The search for why a process died.
 *
 * Each explanation looks for its own evidence in the core, and either concludes or leaves the
 * question to the next. None concludes from what is merely likely. */
#pragma once

#include "cmd/engine/cause/rules.h"
#include "cmd/engine/cause/summary.h"
#include "cmd/engine/format/address_name.h"
#include "cmd/engine/signals.h"
#include "cmd/engine/stack/frame.h"

/* The innermost frames of one thread. */
struct trail {
    struct call_stack *stack;
    frame_array frames;
    size_t first; /* the frames before it are a handler's, or carry out a throw or a panic */
};

struct crash_analysis {
    struct program *program;
    struct process *process;
    bool hides_strings, hides_numbers;
    struct trail crashed;

    /* What began the crash, which a handler may have ended with another signal. */
    struct signal_info signal;
    const struct machine_frame *interrupted;
    size_t failed_thread;  /* from 0 */
    bool waits_in_handler; /* that thread does, and the process is still running */
    bool was_handled;
    bool was_trapped, was_raised; /* as in struct delivery */
    bool is_signal_unknown;       /* the signal's number is only that of the handler's abort */

    enum cause_kind kind;
    struct buffer text;
    struct buffer identity; /* what tells this bug from others of its kind in one function */
    bool identity_has_place;
    bool has_message; /* the text quotes the program or its runtime */

    const struct frame *place;   /* in `crashed`; NULL if none of its frames is the program's own */
    const char *request;         /* the constant text that it passed, or NULL */
    enum cause_kind signed_kind; /* for the signature, where a rule has refined `kind` */
    bool was_asked_for;          /* the place called for the failure, rather than faulting */
    bool is_provisional;
    bool lacks_evidence; /* as in struct summary */

    struct script_origin script;
    const struct signature_basis *stored; /* set while a stored summary is revised */
    struct signature_basis kept;          /* otherwise, the calls that a slim core has kept */
};

/* Signs the analysis, and releases it. */
struct summary finish_analysis(struct crash_analysis *analysis);
/* Sets the kind and appends to the text. Always true. */
bool conclude(struct crash_analysis *analysis, enum cause_kind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Appends a message to the text, as one line. False if it is empty. */
bool append_line(struct crash_analysis *analysis, struct span message);
/* The same for a string of the process. */
bool append_message(struct crash_analysis *analysis, uint64_t address, uint64_t size);
/* The same after a colon, for text that the program made, which may be secret. */
void append_program_text(struct crash_analysis *analysis, uint64_t address, uint64_t size);
/* Appends "name" or "0x..." for an address of data. */
void append_data_name(struct crash_analysis *analysis, uint64_t address, struct buffer *out);
/* 0 if it cannot be read. */
uint64_t word_at(struct crash_analysis *analysis, uint64_t address, int64_t index);

/* trail.c. The caller frees the frames. */
struct trail trail_of(struct crash_analysis *analysis, size_t thread);
/* The first frame from `first` on whose function starts with one of the names, or NULL. Names that
 * do not end in '_' or ':' must end where a word of the function's does. */
const struct frame *trail_find(const struct trail *trail, const char *const *names);
/* Sets of `enum role`. */
unsigned roles_of(const struct crash_analysis *analysis, struct frame_names names);
unsigned frame_roles(const struct crash_analysis *analysis, const struct frame *frame);
bool frame_is_own(const struct crash_analysis *analysis, const struct frame *frame);
/* The first frame of the program's own code after `frame`, or from `first` on for NULL. */
const struct frame *trail_next_own(const struct crash_analysis *analysis, const struct trail *trail,
                                   const struct frame *frame);

/* handler.c */
void find_original_signal(struct crash_analysis *analysis);
/* The same where the signal frames cannot be read. */
void pass_handlers_by_names(struct crash_analysis *analysis);
bool signal_is_from_outside(const struct crash_analysis *analysis);
/* failed_thread.c: if another thread failed first, makes it the crashed one, with its signal. */
bool turn_to_failed_thread(struct crash_analysis *analysis);
/* delivery.c */
bool is_at_system_call(struct process *process, uint64_t pc);

/* Linux maps nothing below this, by default. */
enum { NULL_REGION = 64 << 10 };
/* How far below the stack pointer a function, or the kernel, may touch the stack. */
enum { FARTHEST_PROBE = 32 << 10, LARGEST_SIGNAL_FRAME = 16 << 10 };

/* fault.c: the instruction that a running frame is at, with its operand read. */
struct suspect instruction_at(struct crash_analysis *analysis, const struct machine_frame *frame);

/* The explanations. */
bool explain_panic(struct crash_analysis *analysis);
bool explain_exception(struct crash_analysis *analysis);
bool explain_overflow(struct crash_analysis *analysis);
/* The same, where the overflow is already known. */
void explain_recursion(struct crash_analysis *analysis);
/* Those that go by the functions on the stack. */
bool explain_by_names(struct crash_analysis *analysis);
bool explain_message(struct crash_analysis *analysis);
bool explain_fault(struct crash_analysis *analysis);
bool explain_failed_check(struct crash_analysis *analysis);
bool explain_deadlock(struct crash_analysis *analysis);
/* Adds who waits for a lock to a cause that says no more than `abort` or the signal. */
void append_lock_waits(struct crash_analysis *analysis);
/* The last resort, which only names the signal. */
bool explain_signal(struct crash_analysis *analysis);

/* place.c. Runs after the explanation, which it may refine. */
void find_place(struct crash_analysis *analysis);
bool frame_is_inlined_helper(const struct frame *frame);

/* last_words.c: what a place that fails by itself wrote just before. */
void append_last_words(struct crash_analysis *analysis);
bool explain_reported_fault(struct crash_analysis *analysis);

/* script.c. Runs once the place is known, and keeps a stored script. */
void find_script(struct crash_analysis *analysis);

/* signature.c */
void append_plain_function(const char *name, struct buffer *out);
void append_stable_name(const struct frame *frame, struct buffer *out);
/* Appends the names in order, each once, and empties the array. */
void append_sorted_names(string_array *names, struct buffer *out);
const char *make_signature(struct crash_analysis *analysis);
