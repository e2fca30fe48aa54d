/* A crash as plain data, for the renderers. Every string in it is already safe to print. */
#pragma once

#include <stdio.h>

#include "cmd/engine/cause.h"
#include "cmd/engine/signals.h"
#include "cmd/engine/value.h"
#include "cmd/engine/verdict.h"

enum argument_detail { ARGUMENTS_NONE, ARGUMENTS_NAMES, ARGUMENTS_SCALARS, ARGUMENTS_ALL };

struct report_options {
    enum unwind_mode unwind;
    bool past_main;
    enum argument_detail arguments;
    bool locals;
    bool summary;
    bool no_scripts;        /* as in gdb's own text */
    bool hides_values;      /* set by report_hide_values */
    bool keeps_environment; /* and the arguments, in a slim core */
    bool no_printers;       /* whatever `format` says */
    bool raw_arguments;     /* they heed this instead of `format.raw` */
    bool keeps_raw;         /* each variable's text without printers too */
    struct format_options format;
    uint64_t frame_limit; /* 0 for all */
    uint32_t only_thread; /* 0 for all; with a summary, 1 is the thread that failed */
};

struct shown_variable {
    const char *name, *value;
    const char *entry_value; /* NULL if unknown; the same pointer as `value` if equal to it */
    const struct shown_variable *raw; /* with `keeps_raw`, where a printer changed the text */
};

struct report_frame {
    uint64_t pc;
    const struct source_location *location;
    const struct shown_variable *variables; /* the arguments, then the locals */
    uint32_t argument_count, local_count;
    struct script_frames scripts; /* that it runs */
    enum frame_kind kind : 8;
    enum found_by found_by : 8;
    bool pc_was_signed;
    bool hides_pc; /* it is in no module, so it may be data; `pc` is 0 */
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
    ARRAY(struct report_thread) threads; /* by number */
    bool is_of_running_process;
    bool has_arguments, has_locals;
    bool hides_values; /* then the addresses that could not be read are 0, and are not shown */
    string_array warnings;
    ARRAY(struct damage) damage;
    bool is_stored;          /* it was read back, so a stack that goes on was cut for room */
    struct verdict verdict;  /* on the failed thread's stack and its files */
    struct program *program; /* which it holds; NULL for one that was read back */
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
