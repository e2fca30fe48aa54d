/* Why a process died, where in its own code, and which bug that is. */
#pragma once

#include "cmd/engine/program/program.h"
#include "cmd/engine/stack/script.h"

/* The frames of a stack that are looked at: far more than a runtime puts above the program's. */
enum { SUMMARY_DEPTH = 400 };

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
    CAUSE_KIND_COUNT
};

/* As JSON and the journal have them. */
extern const char *const cause_kind_names[CAUSE_KIND_COUNT];

/* What the code says of the call that returns to `pc`. A debug file has no code. */
struct call_facts {
    uint64_t pc;
    const char *const *strings; /* the constants that it was given; ends in NULL */
    const uint64_t
        *like_calls;         /* where its function's calls of the same callee return; ends in 0 */
    bool writes_output;      /* its function does */
    uint64_t writing_callee; /* the function that it calls, if that one does; or 0 */
    bool callee_never_returns;
};

/* What a signature is made of, besides the names that debug files will give. */
struct signature_basis {
    enum cause_kind kind;
    const char *detail; /* NULL if there is no basis. Not yet safe to print, like the strings */
    const struct call_facts *calls;
    size_t call_count;
};

/* The script that the failed thread was running. */
struct script_origin {
    struct script_frame innermost;
    const char *caller; /* its own function, for the signature; "" if lost, NULL without a script */
    bool is_in_signature; /* the place is in the interpreter */
};

struct summary {
    enum cause_kind kind;
    const char *cause; /* one line; NULL if no summary was asked for */
    const struct source_location
        *place;             /* the first frame of the program's own code; NULL if there is none */
    uint32_t thread, level; /* of that frame */
    bool is_guess;          /* it was found by scanning */
    uint32_t failed_thread; /* its number; 0 if no summary was asked for */
    const char *signature;
    bool is_provisional; /* it lacks a function's name, so debug files or another build change it */
    bool lacks_evidence; /* it was made without something that the signature may rest on */
    struct signature_basis basis; /* only where the place has no line */
    struct script_origin script;
};

/* What a cause may quote of the process's data. */
enum disclosure { DISCLOSE_ALL, DISCLOSE_NUMBERS, DISCLOSE_NOTHING };

/* Its strings last as long as the program's answers. */
struct summary summarize(struct program *program, enum disclosure disclosure);
/* Appends, as excerpts for a slim core, what the signature needs of the code. */
void summary_keep_calls(struct program *program, struct buffer *out);
/* A stored summary again, for a program with the stored stacks. `thread` counts from 0, and so does
 * the physical frame that was the place. */
struct summary summary_revise(struct program *program, const struct summary *stored, size_t thread,
                              size_t physical_place);
/* Whether a function is named like `die`, so that its callers are in the signature. */
bool name_suggests_failure(const char *name);
