/* The state that gdb's commands share, and their messages. Each command returns false after
 * printing an error. The commands themselves are declared by subject, in the other headers. */
#pragma once

#include <stdio.h>

#include "cmd/engine/type.h"
#include "cmd/engine/value.h"
#include "cmd/gdb/auto_load.h"
#include "cmd/gdb/startup.h"
#include "cmd/gdb/words.h"
#include "cmd/print/text.h"
#include "cmd/settings.h"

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
    string_array directories; /* the last is searched first */
    ARRAY(struct substitution) substitutions;
    struct map known_directories, known_substitutions; /* any other is in neither list */
    struct map files;                                  /* that were read, by their identities */
    struct map newer_files; /* that have had their warning, by their paths */
    size_t size_of_files;
    uint64_t size;                /* 0 for unlimited */
    struct source_location place; /* its strings are from debugger_keep */
    uint64_t address;             /* in that file's code */
    uint64_t first, next;         /* the lines last listed; 0 if none have been since `place` */
    uint64_t last;                /* the line that a search starts after */
    const char *last_missing_file, *last_search;
};

/* What `x` last did, and where it goes on. */
struct examination {
    char letter;      /* 0 before the first; `print` shares it */
    bool has_address; /* `next` is set */
    uint8_t size;
    int64_t count;
    uint64_t next;
};

enum file_style { FILE_RELATIVE, FILE_BASENAME, FILE_ABSOLUTE };

enum entry_value_style {
    ENTRY_DEFAULT,
    ENTRY_NO,
    ENTRY_ONLY,
    ENTRY_PREFERRED,
    ENTRY_IF_NEEDED,
    ENTRY_BOTH,
    ENTRY_COMPACT
};

enum frame_info {
    INFO_AUTO, /* the command chooses */
    INFO_SOURCE_LINE,
    INFO_LOCATION,
    INFO_SOURCE_AND_LOCATION,
    INFO_LOCATION_AND_ADDRESS,
    INFO_SHORT_LOCATION
};

/* How a frame's line is worded. */
struct frame_style {
    uint8_t file;             /* enum file_style */
    uint8_t entry_values;     /* enum entry_value_style */
    uint8_t info;             /* enum frame_info */
    bool shows_only_presence; /* of arguments */
};

enum case_sensitivity { CASE_AUTO, CASE_HEEDED, CASE_IGNORED };

/* An expression that is shown at each stop. */
struct display {
    int64_t number;
    const char *format, *expression; /* from debugger_keep; the format has no slash */
    uint64_t function;               /* the entry of the one whose variables it names; or 0 */
    bool is_disabled;
};

struct displays {
    ARRAY(struct display) list;
    int64_t last_number;
};

/* What the user has said of the program's bytes. A character set is NULL while it is automatic. */
struct target_settings {
    bool keeps_mangled_names, keeps_opaque_types;
    const char *charset, *wide_charset, *host_charset;
    bool has_unread_charset, is_big_endian, has_other_architecture;
};

/* The last report, kept for as long as commands want the same. */
struct last_report {
    bool exists;
    bool wants_all_threads; /* the command that is running will visit most, and has no report yet */
    struct report report;
    struct arena lines; /* for the frames that were printed last */
};

/* The lines of both each end in a NUL. */
struct user_command {
    const char *name;
    struct buffer body, help;
};

struct alias {
    const char *name, *command;
};

enum loop_jump { JUMP_NONE, JUMP_BREAK, JUMP_CONTINUE };

/* Where commands come from, and which are running around the present one. */
struct control {
    struct input *input; /* the innermost; NULL for a command of the command line */
    const char *prompt;
    struct buffer last_command; /* which Enter repeats */
    bool forbids_repeat;        /* a script has said so of the command that is running */
    uint8_t python_stack;       /* how much of an exception is printed: a message, all, or none */
    bool is_typed;              /* the command is from no script, so it says more */
    bool has_terminal, traces_commands;
    bool has_screen; /* the output is a terminal, and this is no -batch */
    bool forbids_shell, forbids_color, saves_no_history;
    int inserted_texts; /* how many `eval` commands around this one took text from a value */
    ARRAY(struct user_command) user_commands;
    ARRAY(struct alias) aliases;
    struct map user_command_numbers, alias_numbers; /* from 1, by the hashes of their names */
    const char *user_arguments;                     /* of the one that is running, or NULL */
    int loops; /* how many `while` commands are around this one */
    enum loop_jump loop_jump;
    int nesting;
    int open_printers; /* of scripts; the engine is in the middle of a question meanwhile */
    int catchers;      /* how many commands around this one print its errors as output, and go on */
    int silence;       /* how many commands around this one hide its errors */
    struct error *trapped; /* takes an error in place of the user, for a script; or NULL */
    bool has_cut_text;     /* so the status cannot be 0 */
    bool is_in_stop_hook;
    bool writes_to_errors; /* what scripts print, since the output is a report */
    bool has_quit;
    int quit_status; /* -1 if `quit` was given none */
};

struct debugger {
    struct settings *settings;
    struct session *session; /* replaced when the search paths change */
    const struct extension *extension;
    struct front_end *front_end; /* may be NULL */
    struct auto_loading auto_loading;
    struct crash_files files;
    struct program *program; /* NULL until one is loaded */
    struct program *empty;   /* meanwhile the executable alone, or nothing; NULL until asked */
    struct kept_values *kept;
    string_array user_macros; /* their texts are from debugger_keep */
    struct startup startup;
    struct inferior *inferior; /* the process that `run` started, while it lives */
    int child_status;          /* of the last that exited, or else 255; -1 before any `run` */
    bool has_refused_run;      /* so the status cannot be 0 */

    uint32_t thread;         /* the selected one's place in the target, from 1 */
    size_t level;            /* of the selected frame */
    uint16_t language;       /* as `set language` left it; 0 for the frame's */
    uint16_t frame_language; /* of the last selected frame that had one */
    bool has_warned_of_language;
    uint32_t input_radix; /* 0 for ten */
    struct target_settings target_settings;

    uint64_t script_frame;       /* which py-up chose, of those that the selected frame runs */
    struct format_options print; /* as `set print` left them */
    uint64_t max_value_size;     /* 0 for unlimited */
    struct type_options types;   /* as `set print type` left them */
    uint8_t case_sensitivity;
    uint8_t disassembles_intel; /* a choice between 0 and 1 */
    struct frame_style frame_style;
    struct listing listing;
    struct logging logging;
    struct examination examination;
    struct displays displays;

    struct control control;
    struct last_report last;
    struct {
        uint32_t thread, level;
    } place; /* of the last summary shown; the thread is 0 without one */
    struct buffer out;
    struct map kept_texts; /* by their hashes */
    struct arena scratch;  /* of the command that is running */
};

/* A copy that lasts for the whole run. Equal texts share one, so a loop adds none. Takes NULL. */
const char *debugger_keep(struct debugger *debugger, const char *text);

/* Prints a line on standard error, and returns false. */
bool debugger_error(struct debugger *debugger, const char *format, ...) PRINTF_LIKE(2, 3);
/* The same for an error of the engine's. A cancelled question says nothing. */
bool debugger_fail(struct debugger *debugger, const struct error *error);
void debugger_warn(struct debugger *debugger, const char *format, ...) PRINTF_LIKE(2, 3);
/* Prints a line on standard output, made safe for a terminal. */
void debugger_print(struct debugger *debugger, const char *format, ...) PRINTF_LIKE(2, 3);
/* Prints the warnings that have gathered. */
void debugger_say_diagnostics(struct debugger *debugger);
/* False once the user has pressed Ctrl-C. The command should then fail; the prompt says "Quit". */
bool debugger_goes_on(const struct debugger *debugger);

/* What the kernel recorded of the loaded program. */
static inline const struct target *debugger_target(const struct debugger *debugger)
{
    return program_target(debugger->program);
}

static inline size_t debugger_thread_count(const struct debugger *debugger)
{
    return debugger->program ? debugger_target(debugger)->threads.count : 0;
}

static inline uint8_t debugger_word_size(const struct debugger *debugger)
{
    const struct program *program = debugger->program ?: debugger->empty;
    return program ? program_target(program)->arch->word_size : 8;
}
