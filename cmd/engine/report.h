/* A crash as plain data, for the renderers. Every string in it is already safe to print. */
#pragma once

#include <stdio.h>

#include "cmd/engine/awaiter.h"
#include "cmd/engine/cause.h"
#include "cmd/engine/signals.h"
#include "cmd/engine/value.h"
#include "cmd/engine/verdict.h"

enum argument_detail { ARGUMENTS_NONE, ARGUMENTS_NAMES, ARGUMENTS_SCALARS, ARGUMENTS_ALL };

/* What a report holds of a stack that is very deep. */
enum deep_stacks {
    DEEP_STACKS_WHOLE,
    DEEP_STACKS_IN_BATCHES, /* its inner frames; a frame_reader makes the others */
    DEEP_STACKS_FOLDED,     /* all but the bulk of each recursion */
    DEEP_STACKS_CUT,        /* the frames that a slim core keeps */
};

struct report_options {
    enum unwind_mode unwind;
    bool past_main;
    enum argument_detail arguments;
    bool locals;
    bool summary;
    bool no_scripts;        /* as in gdb's own text */
    bool hides_values;      /* set by report_hide_values */
    bool keeps_environment; /* and the arguments, in a slim core */
    bool no_printers;       /* none of the built-in ones, whatever `format` says */
    bool raw_arguments;     /* they heed this instead of `format.raw` */
    bool lists_arguments;   /* each has its own lines, so they heed `format.pretty` */
    bool keeps_raw;         /* each variable's text without printers too */
    struct format_options format;
    uint64_t frame_limit; /* 0 for all */
    uint32_t only_thread; /* 0 for all; with a summary, 1 is the thread that failed */
    enum deep_stacks deep_stacks;
    bool goroutines, all_goroutines; /* the second shows the runtime's own too */
    bool finds_owners;               /* of frames */
    bool only_stacks; /* no modules or warnings, which cost the same for one thread as for all */
};

struct shown_variable {
    const char *name, *value;
    const char *entry_value; /* NULL if unknown; the same pointer as `value` if equal to it */
    const struct shown_variable *raw; /* with `keeps_raw`, where a printer changed the text */
    const struct type *type;          /* NULL in a stored report */
    bool is_absent;                   /* optimized out */
    bool is_elided;                   /* an aggregate, where only scalars are shown */
};

/* Calls that are like one that the report has, with the same inlined and tail calls. */
struct repeated_call {
    size_t frame; /* the index of that one's outermost frame */
    uint64_t times;
};

/* Frames of a recursion that a report leaves out. */
struct frame_fold {
    uint64_t count;
    uint64_t period; /* if not 0, they repeat that many frames before them */
    struct {
        const struct repeated_call *items;
        size_t count;
    } calls;
};

struct report_frame {
    uint64_t pc;
    const struct source_location *location;
    const struct shown_variable *variables; /* the arguments, then the locals */
    uint32_t argument_count, local_count;
    struct script_frames scripts;    /* that it runs */
    const struct awaiters *awaiters; /* of the coroutine that it runs; or NULL */
    enum frame_kind kind : 4;
    enum found_by found_by : 4;
    bool pc_was_signed : 1;
    bool hides_pc : 1;               /* it is in no module, so it may be data; `pc` is 0 */
    bool is_own : 1, is_foreign : 1; /* neither for a plugin's host, or without `finds_owners` */
    uint64_t level : 52;             /* in a thread; its index there, until one has a fold */
    const struct frame_fold *fold;   /* of the frames just before it; NULL if none are left out */
};

struct report_thread {
    uint32_t number, lwp;
    uint64_t pthread; /* 0 if unknown */
    const char *name; /* NULL if unknown */
    ARRAY(struct report_frame) frames;
    enum stack_end end;
    uint64_t unreadable_address;
    struct script_frames unplaced_scripts; /* no frame here is known to run them */
    bool holds_gil;
    size_t frames_to_come;        /* after those that it has, with DEEP_STACKS_IN_BATCHES */
    struct script_frames scripts; /* all, for those frames */
};

struct report_module {
    const char *path, *build_id, *file, *debug_file;
    struct range range;
    enum module_state state;
};

struct report {
    uint32_t pid;
    const char *name, *command, *executable;
    const struct arch *arch;
    struct signal_info signal;
    struct summary summary;
    const char *core_path;      /* NULL for a pipe */
    const char *kept_core_path; /* absolute: where a slim core of it is about to be, if anywhere */
    int64_t core_time;          /* when it was written, in seconds since 1970; 0 if unknown */
    ARRAY(struct report_module) modules;
    ARRAY(struct report_thread) threads;     /* by number */
    const struct goroutine_list *goroutines; /* NULL unless it has Go, and they were asked for */
    bool is_of_running_process;
    bool has_arguments, has_locals;
    bool hides_values; /* then the addresses that could not be read are 0, and are not shown */
    string_array warnings;
    ARRAY(struct damage) damage;
    bool is_stored;                /* it was read back, so a stack that goes on was cut for room */
    struct verdict verdict;        /* on the failed thread's stack and its files */
    struct program *program;       /* which it holds; NULL for one that was read back */
    struct report_options options; /* that it was built with */
    struct arena arena;
};

/* Asks for a report without the process's data, by any route. docs/systemd.md lists them. */
void report_hide_values(struct report_options *options);
/* These two fail only if they are cancelled, or the frame is stale. Deinitialise the report either
 * way. It lasts until then, or until a running process is sampled again. */
bool report_build(struct program *program, const struct report_options *options, struct report *out,
                  struct error *error);
/* One frame alone. `report` only holds its text. */
bool report_build_frame(struct program *program, struct frame_id id,
                        const struct report_options *options, struct report *report,
                        struct report_frame *out, struct error *error);
/* A thread, which counts from 0, without its frames. */
struct report_thread report_thread_of(struct program *program, size_t number, struct arena *arena);
void report_deinit(struct report *report);

/* Gives a thread's frames in order, and makes those that the report lacks a batch at a time. */
struct frame_reader {
    const struct report *report;
    const struct report_thread *thread;
    struct range left; /* the indexes of the frames that it has yet to give */
    struct report_thread batch;
    struct arena arena; /* the batch's text */
};

static inline struct frame_reader frame_reader_of(const struct report *report,
                                                  const struct report_thread *thread)
{
    return (struct frame_reader){report, thread,
                                 .left = {0, thread->frames.count + thread->frames_to_come}};
}

/* NULL at the end, or once it is cancelled. The frame lasts until the next call. */
const struct report_frame *frame_reader_next(struct frame_reader *reader);
void frame_reader_deinit(struct frame_reader *reader);
#define AUTO_FRAME_READER CLEANUP(frame_reader_deinit) struct frame_reader
/* The report's own, and what reading its batches has met since. */
struct verdict report_verdict(const struct report *report);

/* The number of the thread that failed first, which need not be the one that took the last signal.
 */
static inline uint32_t report_failed_thread(const struct report *report)
{
    return report->summary.failed_thread ?: 1;
}

/* Appends one line about damage that was met. */
void append_damage(const struct damage *damage, struct buffer *out);

/* A stored report, made again where the debug files are.
 *
 * Its modules and its physical frames stand in for the core, so names, inlining, tail calls, the
 * place and the signature come from the code that a core goes through. Only a file with the same
 * build id is used, and what the report already knew is kept. */
struct symbolized {
    struct report report; /* it also refers to the stored one */
    bool is_revised;      /* its summary is not the stored one */
    struct program *program;
    struct recall *recall;
};

/* Fails only if it is cancelled. Deinitialise the result either way. */
bool symbolize(struct session *session, const struct report *stored, struct symbolized *out,
               struct error *error);
void symbolized_deinit(struct symbolized *symbolized);

/* A slim core: the part of a program's memory from which the same report can be made again. */
struct slim {
    struct program *program;
    range_array kept;
    range_array left_out; /* of the kept pages: the environment and the arguments */
    char *command;        /* in place of the command line; NULL to keep that */
    struct buffer excerpts[EXCERPT_KIND_COUNT];
    struct verdict verdict; /* of the report */
};

/* Notes what a report reads, which makes the program's frames stale. Fails only if it is cancelled;
 * deinitialise the result either way. */
bool slim_plan(struct slim *slim, struct program *program, const struct report_options *options,
               struct error *error);
bool slim_write(const struct slim *slim, FILE *stream, struct error *error);
void slim_deinit(struct slim *slim);

/* A whole core of a held process. Past 4 GB, the largest mappings are `left_out`, in bytes. */
bool program_write_core(struct program *program, FILE *stream, uint64_t *left_out,
                        struct error *error);
