/* A stored report as a source of stacks.
 *
 * Its modules and physical frames stand in for the core. The files that are here name the frames
 * again, and the report's own names remain wherever those say less. */
#pragma once

#include "cmd/engine/program/program.h"
#include "cmd/engine/report.h"

/* The stored frames of one physical frame: the tail calls that return to it, then its inlined calls
 * and itself. */
struct frame_group {
    const struct report_frame *tail_calls, *first, *last;
    const uint64_t *tail_call_pcs; /* ending in 0; NULL if there are none */
};
typedef ARRAY(struct frame_group) frame_group_array;

struct recall {
    struct stack_source source;
    const struct report *stored;
    frame_group_array *groups; /* for each thread, by physical frame */
    size_t thread_count;
    bool says_what_ran; /* by `found_by`, as a trace does, whose innermost pc may be a caller's */
    struct arena arena;
};

/* The program refers to `recall`, as that does to `stored`. The caller releases it. */
struct program *recall_init(struct recall *recall, struct session *session,
                            const struct report *stored);
void recall_deinit(struct recall *recall);
const struct recall *recall_of(const struct program *program);
/* Fills in every stack, and downloads and indexes their files. That may reload the program. */
void recall_stacks(struct program *program);
/* Adds what only the report knows of a thread's pcs. Call it before asking for that one's frames.
 */
void recall_names(struct program *program, size_t thread);

/* symbolize.c. A thread with its frames named again, and the modules with their debug files. */
struct report_thread recalled_thread(struct program *program, const struct report *report,
                                     size_t number, struct arena *arena);
void add_recalled_modules(struct program *program, const struct report *stored, struct report *out);
