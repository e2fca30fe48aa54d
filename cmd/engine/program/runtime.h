/* A runtime runs another language, or code of its own making, inside the process.
 *
 * The engine knows runtimes only through these three interfaces, which the session is given;
 * cmd/engine/runtime/ implements them. Each is asked about every program, so it must see at little
 * cost that it is not there. It may keep what it learns in its member of `program->runtime_states`,
 * which `forget` frees along with the program's other answers. */
#pragma once

#include "dwarf/expr/evaluate.h"
#include "dwarf/unwind/unwind.h"

struct call_stack;
struct crash_facts;
struct finding;
struct format_options;
struct frame;
struct frame_context;
struct goroutine_list;
struct ownership;
struct pc_info;
struct program;
struct script_frames;
struct script_request;
struct script_stack;
struct script_variables;
struct script_wait;
struct source_location;
struct type;

/* Runs scripts, whose frames lie in its own memory. See stack/script.h. */
struct interpreter {
    bool (*has_scripts)(struct program *program);
    /* Called only after `has_scripts` was true. */
    struct script_stack (*script_stack)(struct call_stack *stack);
    /* For a thread that sleeps on the futex at `word`, after `script_stack` gave its frames. */
    struct script_wait (*find_wait)(struct call_stack *stack, struct script_frames frames,
                                    uint64_t word);
    /* Those of the script frame at `frame`. Called only after `has_scripts` was true. */
    struct script_variables (*variables)(struct program *program, uint64_t frame,
                                         const struct script_request *request, struct arena *arena);
    /* Appends the object at an address, if `type` is how C names the interpreter's objects. */
    bool (*append_object)(struct program *program, const struct type *type, uint64_t address,
                          const struct format_options *options, struct buffer *out);
    /* Whether the code is the interpreter's own. */
    bool (*implements)(const struct source_location *location);
    /* Whether a native frame is the first of a coroutine, so that its callers are stale. */
    bool (*starts_coroutine)(const struct walk *at);
    /* Also called before each new snapshot of a running process, so the state must stay usable. */
    void (*forget)(void *state);
};

/* Makes machine code that is in no file. */
struct code_generator {
    /* Met code that is in no module, and may add one with process_add_generated. */
    void (*find_module)(struct program *program, uint64_t address);
    /* The name of such code, as untrusted bytes; empty if it has none. */
    struct span (*name_code)(struct program *program, uint64_t address);
    /* Follows a running process to its new snapshot. False if an earlier answer no longer holds. */
    bool (*catch_up)(struct program *program);
    void (*forget)(void *state);
};

/* The type that a value has at run time. */
struct dynamic_type {
    const char *name;        /* in the context's arena */
    const struct type *type; /* NULL if DWARF does not describe it */
    bool is_direct;          /* an interface holds the value itself, and not its address */
};

/* A compiled language with its own tables and conventions. Each is false for another's code. */
struct language {
    /* Steps out of one of its frames, as in struct runtime_stepper. */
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
    /* What the runtime's descriptor at that address stands for. `near` is a structure of the same
     * module. `out` is zeroed on failure. */
    bool (*find_dynamic_type)(struct frame_context *context, const struct type *near,
                              uint64_t descriptor, struct dynamic_type *out);

    /* Whether the frame only carries out what the program asked of the runtime. */
    bool (*is_runtime_frame)(const struct frame *frame);
    /* Whose any other frame is, if its package tells. */
    bool (*find_owner)(const struct frame *frame, struct ownership *out);
    /* Appends a frame's name for a signature. */
    bool (*append_stable_name)(const struct frame *frame, struct buffer *out);
    /* Corrects the thread and the signal of a crash. If its runtime ended the process, it sets
     * `runtime_failure`, and `recognise` is then asked before the other recognisers. */
    void (*find_failure)(struct crash_facts *facts);
    bool (*recognise)(const struct crash_facts *facts, struct finding *out);

    /* NULL unless a stack has led into its code, or if there may be more than `most`. */
    const struct goroutine_list *(*goroutines)(struct program *program, uint64_t most);
    /* Where the one at this address, which no thread runs, will go on. */
    bool (*goroutine_state)(struct program *program, uint64_t address, struct frame_state *out);

    void (*forget)(void *state);
};

/* No member, and none of their functions, is NULL. */
struct runtimes {
    const struct interpreter *interpreter;
    const struct code_generator *generator;
    const struct language *language;
};

/* Each is NULL until that runtime has looked at the program. */
struct runtime_states {
    void *interpreter, *generator, *language;
};
