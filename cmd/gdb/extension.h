/* The language that extends gdb's commands. It is built on them, so they know it only by this
 * table, which a debugger may lack. Those that return false have printed an error. */
#pragma once

#include <stdbool.h>

struct debugger;

struct extension {
    bool (*run_text)(struct debugger *debugger, const char *text);
    bool (*run_file)(struct debugger *debugger, const char *path);
    /* Before the debugger ends. */
    void (*stop)(void);
};

bool python_command(struct debugger *debugger, const char *arguments);
