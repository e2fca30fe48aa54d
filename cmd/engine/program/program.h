/* The inside of a program: a target with its modules, and all that has been worked out about them.
 *
 * It holds its session and its target. Its opener holds it, and so do the values, types and reports
 * that refer to it; it ends when the last of those lets go. */
#pragma once

#include "cmd/engine/program/call_stack.h"
#include "cmd/engine/program/session.h"
#include "core/arch/disassemble.h"

/* The memory of answers that have been forgotten, to which callers may still point. */
struct forgotten_answers {
    struct arena arena, modules;
    struct runtime_states runtime_states;
};

/* Answers that a later folder makes, and knows how to free. */
struct owned_answers {
    struct map map;
    void (*destroy)(void *answer);
};

struct program {
    size_t holders, report_count;
    uint64_t birth; /* later than that of any program that it holds */
    uint64_t epoch; /* of its stacks, which frames' ids carry; no two are alike */
    struct session *session;
    struct opened_target *opened;
    struct target *target; /* that one's */
    struct process process;
    const struct stack_source *source;
    struct runtimes runtimes; /* the session's */
    struct stack_options options;
    struct label_options labels;
    uint64_t snapshot_count;
    uint64_t max_value_size;  /* the most bytes that one value may be read as */
    bool unwinds_stopped;     /* a snapshot's copies have proved too little to unwind from */
    uint8_t retake_count;     /* of snapshots that were taken for the sake of values */
    bool leaves_declarations; /* a class that is only declared is not looked for */
    bool has_cut_text;
    bool wants_goroutines;       /* they were asked for, so the next snapshot reads them too */
    struct buffer *heap_answers; /* if set, gathers excerpts for a slim core */
    struct disassembler disassemblers[2]; /* for AT&T's syntax and Intel's, once opened */

    /* See soundness.h. */
    pthread_mutex_t *session_lock; /* as program_of_core was given it */
    size_t asking_depth, damage_seen;
    bool was_cut_short; /* by cancelling, so the answers may be incomplete */

    /* What lasts as long as the program does. */
    struct map types;
    bool lends_types; /* a caller may hold those that are read from now on */
    struct arena lasting;
    ARRAY(struct program *) older; /* held, since its types refer to theirs */
    ARRAY(struct forgotten_answers) forgotten;
    ARRAY(struct call_stack *) switched; /* by thread, or NULL; see stack/context.h */

    /* The answers so far. */
    struct unwinder unwinder;
    struct call_stack *stacks; /* one for each thread */
    u64_array unwound;         /* the threads whose stacks the unwinder has filled in */
    struct part_cache parts;
    struct map pc_infos, call_targets, tail_call_chains, self_calls, address_names, enumerators;
    struct map frame_roles, owners, names, chosen_locations, element_tables;
    struct owned_answers vtables, unit_macros, unit_lines;
    struct runtime_states runtime_states;
    struct arena arena;
};

/* Whether its source of stacks has all these of enum source_ability. */
static inline bool program_gives(const struct program *program, unsigned abilities)
{
    return (program->source->abilities & abilities) == abilities;
}

static inline const struct cancel *program_cancel(const struct program *program)
{
    return program->session->diag.observer.cancel;
}

/* Long work then ends early, with less than it could find. */
static inline bool program_is_cancelled(const struct program *program)
{
    return is_cancelled(program_cancel(program));
}

/* From now on, a caller may hold the types that are read. */
static inline void program_lend_types(struct program *program)
{
    if (!program->lends_types)
        map_deinit(&program->types); /* a report's were read with less care */
    program->lends_types = true;
}

/* Warns that a limit has cut a text short, which puts all that is shown in doubt. */
void program_note_cut(struct program *program, const char *why);

/* Holds the session and the target. `executable` may be NULL. */
struct program *program_create(struct session *session, struct opened_target *opened,
                               struct binary *executable);
void program_hold(struct program *program);
void program_release(struct program *program);
/* Makes frames' ids stale. */
void program_start_epoch(struct program *program);
/* Makes the frames stale, and gives up the opener's hold. */
void program_retire(struct program *program);
struct program *program_newer(struct program *a, struct program *b);
/* Has it hold an older one to its own end. It may be given itself, or the same one again. */
void program_hold_older(struct program *program, struct program *older);

/* Each of these forgets the answers so far, and so makes every `struct frame` void. */
/* Lists the modules afresh, and looks for their files again. The stacks will come out the same. */
void program_restart(struct program *program, struct binary *executable);
/* The same where they may not, so that frames' ids go stale. */
void program_reload(struct program *program, struct binary *executable);
/* The source must last as long as the program. */
void program_set_source(struct program *program, const struct stack_source *source);
/* Stops a running process again, and forgets only the stacks. */
bool program_snapshot(struct program *program, bool holds, struct error *error);

/* The index of a module, which may be NULL; NULL if it has no usable file. */
struct index *program_index(struct program *program, struct module *module);
/* The same for the index of locals, types and names. */
struct index *program_detailed_index(struct program *program, struct module *module);
/* The function record at an address of the process. */
bool program_record(struct program *program, uint64_t address, struct module **module,
                    struct record *out);
