/* The language that extends gdb's commands. It is built on them, so they know it only by this
 * table, which a debugger may lack. Those that return false have printed an error. */
#pragma once

#include <stdbool.h>

struct completions;
struct debugger;
struct gdb_request;
struct module_script;
struct user_printers;

enum debugger_event {
    EVENT_PROMPT, /* is about to be shown */
    EVENT_LOAD,
    EVENT_UNLOAD,
    EVENT_RESUME,
    EVENT_SIGNAL, /* has stopped the inferior; with its number */
    EVENT_EXIT,   /* with the inferior's exit code, or -1 after a signal */
    EVENT_QUIT,   /* with our status */
    EVENT_BACKTRACE,
    EVENT_REFUSED_CALL,
};

struct extension {
    /* Starts the language and compiles a script, which may be NULL, for a later run_file. It does
     * not run the script, and leaves the program to another thread. */
    void (*prepare)(struct debugger *debugger, const char *path);
    bool (*run_text)(struct debugger *debugger, const char *text);
    bool (*run_file)(struct debugger *debugger, const char *path);
    /* Evaluates the text and prints its value; with none, reads such lines. */
    bool (*interact)(struct debugger *debugger, const char *text);
    /* These two return whether the line is a script's command. If not, the second may still add the
     * names of some. */
    bool (*try_command)(struct debugger *debugger, const char *line, bool *succeeded);
    bool (*complete)(const char *line, struct completions *out);
    void (*notify)(enum debugger_event event, int number);
    /* For a signal's handler, once it has cancelled the work. */
    void (*interrupt)(void);
    /* Once for each time that the module is loaded. False only if the language cannot be run. */
    bool (*run_for_module)(struct debugger *debugger, const struct module_script *script);
    /* NULL while no script has registered any. */
    const struct user_printers *(*printers)(void);
    /* Such as "info pretty-printer". Only for when a script has run. */
    bool (*printers_command)(struct debugger *debugger, const char *command, const char *arguments);
    bool (*has_run)(void);
    /* Before the debugger ends. */
    void (*stop)(void);
};

void debugger_notify(struct debugger *debugger, enum debugger_event event, int number);

/* For when the core has been loaded, and nothing has been asked of it. */
void start_python_ahead(struct debugger *debugger, const struct gdb_request *request);
bool is_python_file(const char *path);
bool run_python_file(struct debugger *debugger, const char *path);
bool python_command(struct debugger *debugger, const char *arguments);
bool python_interactive_command(struct debugger *debugger, const char *arguments);
