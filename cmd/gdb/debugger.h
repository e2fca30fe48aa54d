/* The state that gdb's commands share. Each command returns false after printing an error. */
#pragma once

#include <stdio.h>

#include "cmd/engine/expression/expression.h"
#include "cmd/print/text.h"
#include "cmd/settings.h"

#define SPACES " \t\r\n"

struct logging {
    const char *path;
    bool overwrites, redirects;
    FILE *file; /* while it is on */
};

struct substitution {
    const char *from, *to;
};

/* Where source is looked for, and what `list` goes on from. */
struct listing {
    string_array directories;
    ARRAY(struct substitution) substitutions;
    uint64_t size;                /* 0 for unlimited */
    struct source_location place; /* its strings are in the settings' arena */
    uint64_t address;             /* in that file's code */
    uint64_t first, next;         /* the lines last listed; 0 if none have been since `place` */
};

/* What `x` last did, and where it goes on. */
struct examination {
    char letter; /* 0 before the first */
    uint8_t size;
    int64_t count;
    uint64_t next;
};

/* The lines of both each end in a NUL. */
struct user_command {
    const char *name;
    struct span body, help;
};

struct alias {
    const char *name, *command;
};

/* How a frame's line is worded. */
struct frame_style {
    enum { FILE_RELATIVE, FILE_BASENAME, FILE_ABSOLUTE } file;
    bool hides_entry_values;
};

enum loop_jump { JUMP_NONE, JUMP_BREAK, JUMP_CONTINUE };

struct debugger {
    struct settings *settings;
    struct session *session;
    struct crash_files files;
    struct buffer out;

    bool is_loaded;
    struct diag target_diag; /* which, unlike the session's, outlives a change of search paths */
    struct program program;
    uint32_t thread;             /* the selected one, from 1 */
    uint16_t language;           /* as `set language` left it; 0 for the frame's */
    uint16_t frame_language;     /* of the last selected frame that had one */
    size_t level;                /* of the selected frame */
    struct format_options print; /* as `set print` left them */
    bool visits_many_threads, disassembles_intel;
    bool shows_only_presence; /* of arguments */
    struct frame_style frame_style;
    uint64_t max_value_size;       /* 0 for unlimited */
    const char *last_missing_file; /* of source */
    struct listing listing;
    struct logging logging;
    struct examination examination;

    struct kept_values kept;
    struct arena values; /* those of the command that is running */
    struct program bare; /* without memory or modules, for expressions before a core is loaded */

    struct input *input; /* the innermost; NULL for a command of the command line */
    const char *prompt;
    struct buffer last_command; /* which Enter repeats */
    bool is_typed;              /* the command is from no script, so it says more */
    bool has_terminal, traces_commands;
    ARRAY(struct user_command) user_commands;
    ARRAY(struct alias) aliases;
    const char *user_arguments; /* of the one that is running, or NULL */
    int loops;                  /* how many `while` commands are around this one */
    enum loop_jump loop_jump;
    int nesting;
    int catchers; /* how many commands around this one print its errors as output, and go on */
    int silence;  /* how many commands around this one hide its errors */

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

void debugger_warn(struct debugger *debugger, const char *format, ...) PRINTF_LIKE(2, 3);
/* Prints a line on standard output, made safe for a terminal. */
void debugger_print(struct debugger *debugger, const char *format, ...) PRINTF_LIKE(2, 3);
/* False once the user has pressed Ctrl-C. The command should then fail; the prompt says "Quit". */
bool debugger_goes_on(struct debugger *debugger);
/* As fopen, but never of the core or of the program's files. */
FILE *debugger_open_output(struct debugger *debugger, const char *path, const char *mode,
                           const char **failure);
/* True if it has dropped a damaged cache, on which the last answer may rest. */
bool debugger_recover(struct debugger *debugger);
/* For the selected frame. It, and every value that it makes, lasts to the end of the command. */
struct evaluator debugger_evaluator(struct debugger *debugger);
/* The value may be lazy. */
bool debugger_evaluate(struct debugger *debugger, const char *text, struct value *out);
/* The type of an expression, or the one that the text names. Reads no memory. */
bool debugger_evaluate_type(struct debugger *debugger, const char *text, const struct type **out,
                            bool *is_type_name);
/* Appends a fetched value as `print` shows it. */
void debugger_append_value(struct debugger *debugger, const struct format_options *options,
                           struct value value, struct buffer *out);
/* The value of a condition, a count or an address. */
bool debugger_evaluate_integer(struct debugger *debugger, const char *text, int64_t *out);
/* The same, cut to the size of a pointer. */
bool debugger_evaluate_address(struct debugger *debugger, const char *text, uint64_t *out);
/* Consumes an expression up to a comma outside all brackets. The caller frees it. */
char *take_argument(const char **text);
/* Appends the character that follows a backslash as C reads it, and returns what follows that. */
const char *append_escape(const char *at, struct buffer *out);
/* The first `length` bytes without the spaces at their end, for the caller to free. */
char *string_trimmed(const char *text, size_t length);
/* Consumes a path, which may be quoted or begin with ~. These three last for the run. */
const char *take_path(struct debugger *debugger, const char **text);
/* The same for the whole text, in which spaces need no quotes. */
const char *debugger_path(struct debugger *debugger, const char *text);
const char *debugger_absolute_path(struct debugger *debugger, const char *path);

bool debugger_load(struct debugger *debugger);
/* Loads the core, and prints what gdb prints then. */
bool debugger_open(struct debugger *debugger);
void debugger_unload(struct debugger *debugger);
/* Prints the warnings that have gathered. */
void debugger_say_diagnostics(struct debugger *debugger);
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
/* One frame's variables as text. `report` holds them, and is the caller's to deinitialise. */
struct report_frame debugger_describe(struct debugger *debugger, const struct frame *frame,
                                      struct report_options options, struct report *report);
/* A report's frame, with gdb's name for its function and in the user's style. It
 * lasts to the end of the command. */
struct report_frame debugger_restyle(struct debugger *debugger, uint32_t thread, size_t level,
                                     struct report_frame shown);
void print_frame(struct debugger *debugger, const struct frame *frame);
/* The selected frame and its line of source. */
void print_current_frame(struct debugger *debugger);
/* The same, but the innermost frame too is named and described in full. */
void print_selected_frame(struct debugger *debugger);
/* Prints a frame's line, and makes it the place that `list` shows. */
void print_source_line(struct debugger *debugger, const struct source_location *location,
                       uint64_t pc);
/* Reads a source file, by `directory` and `set substitute-path`. */
bool debugger_read_source(struct debugger *debugger, const struct source_location *location,
                          struct buffer *source, struct buffer *path, struct error *error);
/* Whether `name` is the function's, with or without the scopes around it. */
bool function_is_named(const char *function, const char *name);
/* The entry of a function on the selected thread's stack, or else of an ELF symbol. */
bool debugger_find_function(struct debugger *debugger, const char *name, uint64_t *address);
/* "[ ZF IF ]" */
void append_flags(const char *const *names, uint64_t flags, struct buffer *out);
/* gdb's name for a DW_LANG_ value. */
const char *language_name(uint16_t language);
void print_current_thread(struct debugger *debugger, const char *opening);

/* Stacks, frames and source. */
bool backtrace_command(struct debugger *debugger, const char *arguments);
bool py_bt_command(struct debugger *debugger, const char *arguments);
bool frame_command(struct debugger *debugger, const char *arguments);
bool select_frame_command(struct debugger *debugger, const char *arguments);
bool up_command(struct debugger *debugger, const char *arguments);
bool down_command(struct debugger *debugger, const char *arguments);
bool up_silently_command(struct debugger *debugger, const char *arguments);
bool down_silently_command(struct debugger *debugger, const char *arguments);
bool faas_command(struct debugger *debugger, const char *arguments);
bool taas_command(struct debugger *debugger, const char *arguments);
bool tfaas_command(struct debugger *debugger, const char *arguments);
bool list_command(struct debugger *debugger, const char *arguments);
bool info_args_command(struct debugger *debugger, const char *arguments);
bool info_locals_command(struct debugger *debugger, const char *arguments);
bool info_frame_command(struct debugger *debugger, const char *arguments);
bool info_line_command(struct debugger *debugger, const char *arguments);
bool info_source_command(struct debugger *debugger, const char *arguments);
bool info_auxv_command(struct debugger *debugger, const char *arguments);
bool info_files_command(struct debugger *debugger, const char *arguments);
bool info_proc_command(struct debugger *debugger, const char *arguments);
bool info_program_command(struct debugger *debugger, const char *arguments);
bool info_inferiors_command(struct debugger *debugger, const char *arguments);
bool info_address_command(struct debugger *debugger, const char *arguments);
bool info_symbol_command(struct debugger *debugger, const char *arguments);
bool thread_command(struct debugger *debugger, const char *arguments);
bool info_threads_command(struct debugger *debugger, const char *arguments);
bool info_libraries_command(struct debugger *debugger, const char *arguments);

/* Values and types. */
bool enable_command(struct debugger *debugger, const char *arguments);
bool disable_command(struct debugger *debugger, const char *arguments);
bool info_printers_command(struct debugger *debugger, const char *arguments);
bool print_command(struct debugger *debugger, const char *arguments);
bool call_command(struct debugger *debugger, const char *arguments);
bool output_command(struct debugger *debugger, const char *arguments);
bool printf_command(struct debugger *debugger, const char *arguments);
bool examine_command(struct debugger *debugger, const char *arguments);
bool ptype_command(struct debugger *debugger, const char *arguments);
bool whatis_command(struct debugger *debugger, const char *arguments);
bool demangle_command(struct debugger *debugger, const char *arguments);
bool find_command(struct debugger *debugger, const char *arguments);
bool dump_command(struct debugger *debugger, const char *arguments);
bool append_command(struct debugger *debugger, const char *arguments);
bool info_functions_command(struct debugger *debugger, const char *arguments);
bool info_variables_command(struct debugger *debugger, const char *arguments);
bool info_types_command(struct debugger *debugger, const char *arguments);
bool show_convenience_command(struct debugger *debugger);
bool show_values_command(struct debugger *debugger, const char *arguments);

/* Machine code. */
bool disassemble_command(struct debugger *debugger, const char *arguments);
bool info_all_registers_command(struct debugger *debugger, const char *arguments);
bool info_registers_command(struct debugger *debugger, const char *arguments);

/* The interpreter. */
bool alias_command(struct debugger *debugger, const char *arguments);
bool eval_command(struct debugger *debugger, const char *arguments);
bool init_if_undefined_command(struct debugger *debugger, const char *arguments);
bool assignment_command(struct debugger *debugger, const char *arguments);
bool attach_command(struct debugger *debugger, const char *arguments);
bool breakpoint_commands_command(struct debugger *debugger, const char *arguments);
bool cd_command(struct debugger *debugger, const char *arguments);
bool complete_command(struct debugger *debugger, const char *arguments);
bool core_file_command(struct debugger *debugger, const char *arguments);
bool define_command(struct debugger *debugger, const char *arguments);
bool detach_command(struct debugger *debugger, const char *arguments);
bool directory_command(struct debugger *debugger, const char *arguments);
bool document_command(struct debugger *debugger, const char *arguments);
bool end_command(struct debugger *debugger, const char *arguments);
bool file_command(struct debugger *debugger, const char *arguments);
bool foreign_command(struct debugger *debugger, const char *arguments);
bool help_command(struct debugger *debugger, const char *arguments);
bool if_command(struct debugger *debugger, const char *arguments);
bool live_command(struct debugger *debugger, const char *arguments);
bool loop_break_command(struct debugger *debugger, const char *arguments);
bool loop_continue_command(struct debugger *debugger, const char *arguments);
bool pwd_command(struct debugger *debugger, const char *arguments);
bool show_command(struct debugger *debugger, const char *arguments);
bool source_command(struct debugger *debugger, const char *arguments);
bool target_command(struct debugger *debugger, const char *arguments);
bool unset_command(struct debugger *debugger, const char *arguments);
bool while_command(struct debugger *debugger, const char *arguments);
bool with_command(struct debugger *debugger, const char *arguments);
bool echo_command(struct debugger *debugger, const char *text);
bool quit_command(struct debugger *debugger, const char *arguments);
bool set_command(struct debugger *debugger, const char *arguments);
