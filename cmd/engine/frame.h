/* A thread's frames, numbered as gdb numbers them. Threads count from 0, in the target's order.
 *
 * A frame is known by an id, which holds nothing. It goes stale when the stacks may have changed:
 * the program is closed, reopened or sampled again, its options change, or a download brings new
 * files. A question about a stale frame fails with ERROR_STALE. */
#pragma once

#include "cmd/engine/owner.h"
#include "cmd/engine/program.h"
#include "cmd/engine/source.h"

enum frame_kind { FRAME_NORMAL, FRAME_INLINE, FRAME_TAIL_CALL, FRAME_SIGNAL };

/* A zeroed one stands for no frame. */
struct frame_id {
    uint64_t epoch; /* of the program's stacks */
    size_t thread, level;
};

struct frame_facts {
    struct frame_id id;
    enum frame_kind kind;
    uint64_t pc;
    uint64_t code_address; /* in the instruction that it is at: for a caller, inside the call */
    uint64_t entry;        /* of the function that has the code; 0 if unknown */
    uint64_t cfa;          /* 0 if unknown */
    uint16_t language;     /* DWARF's number; 0 if unknown */
    const struct source_location *location;
};

/* How many frames there are, counting no further than `most`. Less, if it is cancelled. */
size_t program_stack_depth(struct program *program, size_t thread, size_t most);
/* Fails with ERROR_NOT_FOUND past the outermost frame. */
bool program_frame(struct program *program, size_t thread, size_t level, struct frame_facts *out,
                   struct error *error);

/* The name of a lambda or of a function with an ABI tag, with the parameters that gdb fails to cut
 * from it. NULL for any other function, and for a stale frame. */
const char *frame_name_with_parameters(struct program *program, struct frame_id id,
                                       struct arena *arena);

bool frame_find_owner(struct program *program, struct frame_id id, struct ownership *out,
                      struct error *error);

struct saved_register {
    const char *name;
    uint64_t address;
};

/* What the rules for unwinding say of a frame. */
struct frame_layout {
    const char *pc_name;
    bool has_return_address, has_base;
    uint64_t return_address;
    uint64_t base; /* where the frame pointer points */
    size_t saved_count;
    struct saved_register saved[MAX_REGISTERS];
};

bool frame_find_layout(struct program *program, struct frame_id id, struct frame_layout *out,
                       struct error *error);

#define SCRIPT_UNPLACED UINT32_MAX

/* A call that an interpreter has in progress. It has no number, and belongs to the native frame
 * that runs it. */
struct script_frame {
    const char *function, *file; /* safe to print; NULL for frames that cannot be read */
    uint32_t line;               /* 0 if unknown */
    uint32_t physical;           /* the native frame that runs it, or SCRIPT_UNPLACED */
    bool is_of_library;          /* the language's standard one */
    uint64_t address;            /* of the interpreter's record of it; 0 in a stored report */
    const struct script_variables *variables; /* only in a report that has values */
};

/* Innermost first. */
struct script_frames {
    const struct script_frame *items;
    size_t count;
};

/* Those that this frame and its callers run, and those that no frame is known to. */
bool frame_scripts(struct program *program, struct frame_id id, struct arena *arena,
                   struct script_frames *out, struct error *error);
/* Mixes their functions and files into a hash, and their lines if asked. */
uint64_t scripts_hash(uint64_t hash, struct script_frames frames, bool with_lines);
