/* A runtime runs another language, or code of its own making, inside the process.
 *
 * The engine knows runtimes only through these hooks, any of which may be NULL. Each is asked about
 * every program, so it must see at little cost that it is not there. cmd/engine/runtime/ has them.
 */
#pragma once

#include "dwarf/expr/evaluate.h"
#include "dwarf/unwind/unwind.h"

struct call_stack;
struct crash_analysis;
struct frame;
struct frame_context;
struct pc_info;
struct program;
struct script_stack;
struct source_location;
struct type;

enum runtime_id { RUNTIME_PYTHON, RUNTIME_GO, RUNTIME_JIT, RUNTIME_COUNT };

struct runtime {
    const char *name;
    /* Frees what it has put in `program->runtime_states`, when the answers are forgotten. */
    void (*forget)(void *state);
    /* Drops what it has read of a running process, before the next snapshot. */
    void (*forget_memory)(void *state);
    /* An interpreter's three, as in stack/script.h. The second is called only after the first. */
    bool (*has_scripts)(struct program *program);
    struct script_stack (*script_stack)(struct call_stack *stack);
    bool (*implements)(const struct source_location *location);
    /* Met code that is in no module, and may add one with process_add_generated. */
    void (*find_module)(struct program *program, uint64_t address);
    /* The name of such code, as untrusted bytes; empty if it has none. */
    struct span (*name_code)(struct program *program, uint64_t address);
    /* Follows a running process to its new snapshot. False if an earlier answer no longer holds. */
    bool (*catch_up)(struct program *program);
    /* Steps out of one of its frames, as in struct foreign_stepper. */
    bool (*step)(struct program *program, const struct walk *at, struct step *out,
                 enum stack_end *end);
    /* Gives levels, each a copy of `blank` with more in it, to a pc that has no record. */
    bool (*describe)(struct program *program, struct pc_info *info,
                     const struct source_location *blank);
    /* Takes from the pieces of a variable whatever its DWARF has wrong. */
    void (*check_location)(struct frame_context *context, struct span location,
                           const struct type *type, piece_array *pieces);
    /* What was passed for a parameter, where no call site tells. */
    bool (*value_on_entry)(struct frame_context *context, struct span location, uint64_t size,
                           unsigned __int128 *out);
    /* Whether the frame only carries out what the program asked of the runtime. */
    bool (*is_runtime_frame)(const struct frame *frame);
    /* Appends a frame's name for a signature, if the frame is in its language. */
    bool (*append_stable_name)(const struct frame *frame, struct buffer *out);
    /* Comes before the other explanations. It may correct the thread and the signal for them. */
    bool (*explain)(struct crash_analysis *analysis);
};

extern const struct runtime *const runtimes[RUNTIME_COUNT];

/* Runs the statement that follows for each runtime that has the hook. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define each_runtime_with(runtime, hook)                                                           \
    for (const struct runtime *const *runtime = runtimes; runtime < runtimes + RUNTIME_COUNT;      \
         runtime++)                                                                                \
        if ((*runtime)->hook)
// NOLINTEND(bugprone-macro-parentheses)
