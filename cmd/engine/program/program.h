/* A program is a target with its modules, and all that has been worked out about them.
 *
 * It lives as long as the run. Nothing is read until it is asked for, and what was read is kept, so
 * a second question costs only what the first did not need. */
#pragma once

#include <signal.h>

#include "cmd/engine/program/session.h"

enum { DEFAULT_MAX_VALUE_SIZE = 65536 }; /* gdb's */
enum { LARGEST_VALUE_SIZE = 1 << 28 };   /* a damaged type can claim any size */

/* What the frames depend on. */
struct stack_options {
    enum unwind_mode unwind;
    bool past_main;
};

struct logical_frame;

/* What is known so far of one thread's frames; stack/frame.h reads and extends it. */
struct call_stack {
    struct program *program;
    const struct thread *thread;
    struct stack physical; /* empty until it is unwound */
    enum stack_end end;    /* final once `is_listed` */

    ARRAY(struct logical_frame) logical;
    size_t physical_listed, logical_settled, level_count;
    bool is_listed, has_hidden_main;
    size_t last_asked;              /* the logical frame */
    struct machine_frame *outgrown; /* the physical frames before a second unwinding */
    struct map entry_values;
};

void call_stack_deinit(struct call_stack *stack);

struct program {
    struct session *session;
    struct target *target;
    struct process process;
    const struct stack_source *source;
    struct runtimes runtimes; /* the session's */
    struct stack_options options;
    uint64_t max_value_size;  /* the most bytes that one value may be read as */
    bool unwinds_stopped;     /* a snapshot's copies have proved too little to unwind from */
    bool leaves_declarations; /* a class that is only declared is not looked for */
    volatile sig_atomic_t is_interrupted; /* long work ends early, with less than it could find */
    /* Where threads share the session: the lock that its user holds. program_recover lets go of it
     * while a core is decoded again. */
    pthread_mutex_t *turn;

    /* Types outlast the answers, because the values that a user has kept refer to them. */
    struct map types;
    struct arena type_arena;

    /* The answers so far. */
    struct unwinder unwinder;
    struct call_stack *stacks; /* one for each thread */
    struct map pc_infos, call_targets, tail_call_chains, self_calls, address_names, enumerators;
    struct map frame_roles, names, chosen_locations;
    struct runtime_states runtime_states;
    struct arena arena;
};

/* Whether its source of stacks has all these of enum source_ability. */
static inline bool program_gives(const struct program *program, unsigned abilities)
{
    return (program->source->abilities & abilities) == abilities;
}

/* Takes over the target. `executable` may be NULL. */
void program_init(struct program *program, struct session *session, struct target *target,
                  struct binary *executable);
/* The same from paths. Returns NULL; or a message that names the file and the cause, for the caller
 * to free. Deinitialise it either way. */
char *program_open(struct program *program, struct session *session, const char *core,
                   const char *executable);
void program_deinit(struct program *program);

/* Each of these may forget the answers so far: frames and reports made before are then void. */
void program_set_options(struct program *program, struct stack_options options);
/* The source must last as long as the program. */
void program_set_source(struct program *program, const struct stack_source *source);
/* Lists the modules afresh, and looks for their files by the search paths as they now are. */
void program_reload(struct program *program, struct binary *executable);
/* Stops a running process again, and forgets only the stacks. Fails as live_snapshot does. */
char *program_snapshot(struct program *program, bool holds);
/* True if the answers so far rest on a damaged cache, or on memory that was missed and is now
 * there. Ask again. */
bool program_recover(struct program *program);

/* The index of a module, which may be NULL; NULL if it has no usable file. */
struct index *program_index(struct program *program, struct module *module);
/* The same for the index of locals, types and names. */
struct index *program_detailed_index(struct program *program, struct module *module);
/* The function record at an address of the process. */
bool program_record(struct program *program, uint64_t address, struct module **module,
                    struct record *out);
