/* The state that gdb's commands share. Each command returns false after printing an error. */
#pragma once

#include "cmd/print/text.h"
#include "cmd/settings.h"

#define SPACES " \t\r\n"

struct debugger {
    struct settings *settings;
    struct session *session;
    struct crash_files files;
    struct buffer out;

    bool is_loaded;
    struct diag target_diag; /* which, unlike the session's, outlives a change of search paths */
    struct program program;
    uint32_t thread;             /* the selected one, from 1 */
    size_t level;                /* of the selected frame */
    struct format_options print; /* as `set print` left them */
    bool needs_types;            /* some command has read variables, so records keep them */
    bool visits_many_threads;
    bool shows_only_presence;      /* of arguments */
    const char *last_missing_file; /* of source */
    int nesting;
    int silence; /* how many commands around this one hide its errors */

    /* The last report, kept for as long as commands want the same. */
    bool has_report;
    struct report_options report_options;
    struct report report;

    bool has_quit;
    int quit_status;
};

struct keyword {
    const char *spelling; /* "back|trace": anything from "back" to the whole word */
    bool (*run)(struct debugger *debugger, const char *arguments);
};

/* Consumes the first word of `*text`, and the spaces after it, if it is that keyword. */
bool take_keyword(const char **text, const char *spelling);
/* Consumes a number, which may be negative. */
bool take_number(const char **text, int64_t *out);
/* `kind` goes into the error for an unknown word: "info ", for example. */
bool dispatch(struct debugger *debugger, const struct keyword *keywords, size_t count,
              const char *kind, const char *text);
bool undefined_command(struct debugger *debugger, const char *kind, const char *text);
bool run_command(struct debugger *debugger, const char *text);
/* Prints a line on standard error, and returns false. */
bool debugger_error(struct debugger *debugger, const char *format, ...) PRINTF_LIKE(2, 3);

bool debugger_load(struct debugger *debugger);
/* Looks for the files again, after the search paths have changed. */
void debugger_reload(struct debugger *debugger);
/* Also prints the warnings. */
void debugger_deinit(struct debugger *debugger);
/* The loaded program, set to read variables and types. */
struct program *debugger_program(struct debugger *debugger);
/* The selected frame, which lasts to the end of the command. Says "No stack." if there is none. */
bool debugger_frame(struct debugger *debugger, struct frame *out);
const struct report_thread *debugger_stack(struct debugger *debugger,
                                           struct report_options options);
/* The current thread, with only its innermost frame. */
const struct report_thread *debugger_top(struct debugger *debugger);
struct text_writer debugger_writer(struct debugger *debugger);
/* The innermost frame and its line of source. */
void print_current_frame(struct debugger *debugger);
void print_current_thread(struct debugger *debugger, const char *opening);

/* Stacks, frames and source. */
bool backtrace_command(struct debugger *debugger, const char *arguments);
bool thread_command(struct debugger *debugger, const char *arguments);
bool info_threads_command(struct debugger *debugger, const char *arguments);
bool info_libraries_command(struct debugger *debugger, const char *arguments);

/* Values and types. */

/* Machine code. */
bool info_registers_command(struct debugger *debugger, const char *arguments);

/* The interpreter. */
bool echo_command(struct debugger *debugger, const char *text);
bool quit_command(struct debugger *debugger, const char *arguments);
bool set_command(struct debugger *debugger, const char *arguments);
