/* What `run` starts, and how: the arguments, the environment, and what each signal does. */
#pragma once

#include "core/base/array.h"
#include "core/base/buffer.h"

struct debugger;
struct gdb_request;

enum { LAST_SIGNAL = 64 };

/* Each has bit N - 1 for signal N. */
struct signal_table {
    uint64_t stops, prints, passes;
};

/* Its texts are from debugger_keep. */
struct startup {
    const char *arguments, *wrapper; /* both are for the shell */
    const char *folder;              /* "" for ours */
    string_array environment;        /* NAME=VALUE */
    const struct inheritance *inheritance;
    bool lacks_shell, randomizes;
    uint8_t follows_child; /* a choice between 0 and 1 */
    bool keeps_both_forks; /* which cannot be done */
    bool hides_thread_events, hides_process_events;
    bool wants_breakpoint; /* one was refused, and has not been deleted */
    struct signal_table signals;
};

void startup_init(struct debugger *debugger, const struct gdb_request *request);
void startup_deinit(struct startup *startup);
/* Appends the words that start the executable, and a NULL. */
void startup_command(struct debugger *debugger, string_array *out);

struct signal_table default_signal_table(void);
bool signal_set_has(uint64_t set, int32_t number);

bool set_environment(struct debugger *debugger, const char *text);

bool handle_command(struct debugger *debugger, const char *arguments);
bool info_signals_command(struct debugger *debugger, const char *arguments);
bool show_environment_command(struct debugger *debugger, const char *name);
bool unset_environment_command(struct debugger *debugger, const char *name);
