/* Why a process died, where in its own code, and which bug that is, as plain data.
 *
 * A cause is a record. Its sentence is made from it last, and nothing reads that sentence back but
 * cause_migrate. So the words may change without changing a signature or a group. */
#pragma once

#include "core/base/arena.h"
#include "core/base/array.h"

struct script_frame;
struct source_location;
struct why_line;

/* The frames of a stack that are looked at: far more than a runtime puts above the program's. */
enum { SUMMARY_DEPTH = 400 };

/* Raise it when any crash gets another signature, and say which in docs/changelog.md. */
enum { SIGNATURE_VERSION = 3 };

enum cause_kind {
    CAUSE_NONE,
    CAUSE_SIGNAL,
    CAUSE_NULL_POINTER,
    CAUSE_BAD_ADDRESS,
    CAUSE_STACK_OVERFLOW,
    CAUSE_BAD_JUMP,
    CAUSE_READ_ONLY,
    CAUSE_DIVISION_BY_ZERO,
    CAUSE_DIVISION_OVERFLOW,
    CAUSE_FILE_CUT_SHORT,
    CAUSE_TRAP,
    CAUSE_ABORT,
    CAUSE_ASSERTION,
    CAUSE_HEAP_CORRUPTION,
    CAUSE_STACK_SMASHING,
    CAUSE_BUFFER_OVERFLOW,
    CAUSE_EXCEPTION,
    CAUSE_TERMINATE,
    CAUSE_PANIC,
    CAUSE_SANITIZER,
    CAUSE_SECCOMP,
    CAUSE_DEADLOCK,
    CAUSE_LOCK_WAIT,
    CAUSE_HANG,
    CAUSE_KIND_COUNT
};

/* As JSON and the journal have them. */
extern const char *const cause_kind_names[CAUSE_KIND_COUNT];

/* Where a part's words come from, which decides who may see them. */
enum part_type {
    PART_CONSTANT, /* ours or a file's, or a name for a thread or a lock */
    PART_NUMBER,   /* a value of the process, or a runtime's words with such values in them */
    PART_TEXT,     /* text that the process made */
    PART_TYPE_COUNT
};

struct cause_part {
    enum part_type type;
    bool is_quote;        /* a message of the program or its runtime, which follows a colon */
    const char *text;     /* one line, safe to print */
    const char *stand_in; /* the constant that is shown where it is hidden; NULL for nothing */
};

struct cause_parts {
    const struct cause_part *items;
    size_t count;
};

enum signal_sender {
    SENDER_UNKNOWN, /* or the kernel */
    SENDER_ITSELF,
    SENDER_OTHER_PROCESS,
    SENDER_OTHER_NAMESPACE,
    SENDER_COUNT
};

struct cause_signal {
    int32_t number; /* 0 if there is none, or if the core does not name it */
    bool has_code, has_address;
    int32_t code;
    uint64_t address;
    enum signal_sender sender;
    uint32_t sender_pid, sender_uid; /* of another process */
};

/* What became of the first signal. */
enum signal_handling {
    HANDLING_NONE,
    HANDLING_RUNNING,     /* its handler has not returned, and the process lives */
    HANDLING_ENDED,       /* its handler raised the last signal */
    HANDLING_INTERRUPTED, /* the last signal came from outside, or to another thread */
    HANDLING_COUNT
};

/* Why the core cannot know the code that is to blame. */
enum place_gap {
    GAP_NONE,
    GAP_RETHROWN,     /* the frames of the first throw, or of the first panic, are gone */
    GAP_UNWOUND,      /* the same, as the stack was unwound before the end */
    GAP_IN_ALLOCATOR, /* the allocator met damage that was done earlier */
    GAP_TAIL_CALL,    /* a function jumped to the one that failed, and left no frame */
    GAP_SHARED_CALL,  /* several checks jump to the one call that ended the process */
    GAP_NO_OWN_FRAME, /* no frame is the program's own */
    GAP_IDLE,         /* the end came from outside, and no thread stands out */
    PLACE_GAP_COUNT
};

/* The file and line that a check carries, as Rust's Location, or assert's __FILE__ and __LINE__. */
struct check_record {
    const char *file; /* as the compiler was given it, safe to print; NULL if there is no record */
    uint32_t line;
    uint32_t level; /* of its frame, where a stored report says so; otherwise 0 */
};

/* The recogniser of an abort, a trap or a signal that a rule shows to be a failed assertion. */
#define ASSERTION_HELPER "assertion-helper"
/* That of a fault by which a reporter ends the process. */
#define DELIBERATE_FAULT "deliberate-fault"

struct cause {
    enum cause_kind kind;   /* CAUSE_KIND_COUNT for a stored one that this release does not know */
    const char *recogniser; /* NULL if unknown */
    struct cause_parts parts;

    /* What tells this bug from others of its kind in one function. It is not safe to print, and its
     * data is NULL if it is hidden or was not stored. */
    struct span detail;
    bool detail_is_secret;   /* it may be the process's text */
    bool detail_names_place; /* it lists the functions of a cycle, and stands for the place */

    struct cause_signal first_signal, last_signal; /* the second only if a handler was called */
    enum signal_handling handling;
    const char *lock_waits;          /* who waited for a lock meanwhile, or NULL */
    const char *lock_waits_stand_in; /* the same without the process's values */
};

/* Why a frame above the place is not the place. */
enum pass_reason {
    PASSED_AFTERMATH,     /* it is a handler's, or carries out a throw or a panic */
    PASSED_RUNTIME,       /* it is the runtime's */
    PASSED_RULE,          /* a rule names it as a reporter */
    PASSED_NAMES_CALLER,  /* it was given its caller's file or name */
    PASSED_ARTIFICIAL,    /* the compiler or a macro made it */
    PASSED_NEVER_RETURNS, /* it is a helper that only fails */
    PASSED_GIVEN_MESSAGE, /* it fails with its caller's message */
    PASSED_FOR_REPORTER,  /* a reporter called it */
    PASSED_NOT_RECURRING, /* the stack ran out in it, but it is no part of the recursion */
    PASSED_DEPENDENCY,
    PASSED_NAME,          /* it is named like `must` or `die_if` */
    PASSED_ERROR_HANDLER, /* a dependency called it to report a failure */
    PASSED_FAULTS_ON_PURPOSE,
    PASSED_BY_RECORD, /* the check's own record names a caller */
    PASS_REASON_COUNT
};

/* What the place rests on. It is proved if it has a proof and no doubt, and otherwise likely. */
enum place_reason {
    PROOF_INSTRUCTION,
    PROOF_RECORD,
    PROOF_RULE,
    PROOF_LAST_CALL,
    FIRST_UNSURE,
    UNSURE_GUESSED_FRAME = FIRST_UNSURE,
    UNSURE_FOLDED,
    UNSURE_NO_LINE,
    UNSURE_PASSED_HELPER,
    UNSURE_MAY_BE_HELPER,
    UNSURE_OWNER,
    UNSURE_BYSTANDER,
    UNSURE_IN_SCRIPT,
    UNSURE_GAP,
    PLACE_REASON_COUNT
};

/* A value of an enumeration: its name in JSON, and its meaning as a clause. */
struct description {
    const char *name, *words;
};
extern const struct description pass_reasons[PASS_REASON_COUNT];
extern const struct description place_reasons[PLACE_REASON_COUNT];
extern const struct description place_gaps[PLACE_GAP_COUNT];

/* As JSON has them. */
extern const char *const part_type_names[PART_TYPE_COUNT];
extern const char *const signal_sender_names[SENDER_COUNT];
extern const char *const signal_handling_names[HANDLING_COUNT];

/* What the code says of the call that returns to `pc`. A debug file has no code. */
struct call_facts {
    uint64_t pc;
    /* The constants that it was given, not yet safe to print. Ends in NULL. */
    const char *const *strings;
    /* Where its function's calls of the same callee return. Ends in 0. */
    const uint64_t *like_calls;
    bool writes_output;      /* its function does */
    uint64_t writing_callee; /* the function that it calls, if that one does; or 0 */
    bool callee_never_returns;
    bool callee_left_no_frame; /* only a slim core keeps this; a report has its gap */
};

/* See why.h. */
struct why_lines {
    const struct why_line *items;
    size_t count;
};

struct recorded_calls {
    const struct call_facts *items;
    size_t count;
};

/* The script that the failed thread was running. All zero without one. */
struct script_origin {
    const struct script_frame *innermost;
    const struct script_frame *own; /* the innermost of the user's script or package, or NULL */
    const char *caller;   /* the innermost function outside the standard library; "" if lost */
    bool is_in_signature; /* it failed in the interpreter, or in others' extension */
};

struct thread_numbers {
    const uint32_t *items;
    size_t count;
};

struct summary {
    struct cause cause;
    const char *sentence;   /* of the cause; NULL if no summary was asked for */
    uint32_t failed_thread; /* its number; 0 if no summary was asked for */

    /* The first frame of the program's own code that is no reporter; NULL if there is none. */
    const struct source_location *place;
    uint32_t thread, level;              /* of that frame */
    uint64_t goroutine;                  /* its id, if the frame is of one; `thread` is then 0 */
    bool is_guess;                       /* it was found by scanning */
    const enum pass_reason *passed_over; /* one for each level before it; NULL if stored */
    uint32_t reasons; /* a set of `enum place_reason`; empty in reports of 0.1.0 and 0.2.0 */
    bool has_line_only_from_check; /* its frame has no debug information */
    enum place_gap gap;
    /* Where it failed, if that was inside a dependency that the place called; or NULL. */
    const struct source_location *failed_in;
    uint32_t failed_in_level;
    struct script_origin script;
    struct why_lines why;
    struct thread_numbers cycle; /* of a deadlock; a stored report does not have it */

    const char *signature; /* NULL if nothing is known to be wrong */
    /* It lacks a function's name, so debug files or another build change it; or there is a gap. */
    bool is_provisional;
    bool lacks_evidence; /* it was made without something that the signature may rest on */
    /* Where the place has no line: what signing it again will need of the code. */
    bool has_calls;
    struct recorded_calls calls;
};

static inline bool place_is_likely(const struct summary *summary)
{
    return summary->reasons >> FIRST_UNSURE;
}

/* The script's own line where no native frame is the program's own, so that `place` only stands in
 * for it; otherwise NULL. */
static inline const struct script_frame *place_in_script(const struct summary *summary)
{
    return summary->reasons & 1U << UNSURE_IN_SCRIPT ? summary->script.own : NULL;
}

/* "proved" or "likely"; NULL without a place, or if its report does not say. */
const char *place_certainty(const struct summary *summary);
/* Whether the signature is provisional for a lack that debug files may mend. */
bool summary_lacks_names(const struct summary *summary);
/* Whether debug files have nothing to add to the place and the signature. */
bool summary_is_final(const struct summary *summary);

/* What a cause may keep of the process's data. */
enum disclosure { DISCLOSE_ALL, DISCLOSE_NUMBERS, DISCLOSE_NOTHING };

/* Takes out of the record what may not be shown, so that no form of output can show it. */
void cause_hide(struct cause *cause, enum disclosure disclosure, struct arena *arena);
/* One line, safe to print. */
const char *cause_sentence(const struct cause *cause, struct arena *arena);
/* The parts that quote the program or its runtime, each after a colon; "" if there are none. */
const char *cause_message(const struct cause *cause, struct arena *arena);

/* A cause as releases 0.1.0 and 0.2.0 stored it. */
struct cause_in_words {
    enum cause_kind kind;
    const char *sentence;
    enum cause_kind basis_kind;
    const char *basis_detail; /* NULL without a basis */
};
struct cause cause_migrate(const struct cause_in_words *stored, struct arena *arena);

/* For a crash whose core was not read. `signal` is 0 if unknown. */
struct summary summary_without_core(int32_t signal, const char *program, struct arena *arena);

/* Whether a function is named like `die`. */
bool name_suggests_failure(const char *name);

/* The rules of a user's files, which docs/triage.md describes. A zeroed one is empty. */
struct frame_rules {
    ARRAY(struct frame_rule) list;
    struct arena arena;
};

/* Adds the good lines of a file. For each bad one, adds "LINE: reason" to `problems`. */
void rules_parse(struct frame_rules *rules, struct span text, string_array *problems);
void rules_deinit(struct frame_rules *rules);
