/* A protocol by which an editor drives the debugger. It is built on gdb's commands, so they know it
 * only by this table, which a debugger may lack. Any member may be NULL. */
#pragma once

#include "cmd/gdb/extension.h"

struct front_end {
    /* Before the first command is run or a core is loaded, and after the last. */
    void (*begin)(struct front_end *front_end, struct debugger *debugger);
    void (*end)(struct front_end *front_end);
    /* Answers requests until there are no more, in place of the prompt. */
    void (*serve)(struct front_end *front_end);
    void (*notify)(struct front_end *front_end, enum debugger_event event);
    /* For `new-ui`. False after an error. */
    bool (*open_terminal)(struct front_end *front_end, const char *interpreter, const char *path);
    /* Set once that has succeeded. Answers requests until standard input has something for the
     * prompt. False if one of them ended the debugger, or at Ctrl-C. */
    bool (*serve_until_typed)(struct front_end *front_end);
};

/* Whether the program and the settings allow a request that needs those of enum source_ability. */
bool debugger_can_answer(struct debugger *debugger, unsigned needs);
bool new_ui_command(struct debugger *debugger, const char *arguments);
/* From now on, SIGINT cancels the debugger's work. `flags` are sigaction's. */
void debugger_catch_interrupts(const struct debugger *debugger, int flags);
