/* GDB/MI, the protocol by which editors drive gdb: the state of one client's conversation.
 *
 * A command reads `request`, writes its results to `reply`, and returns true. Otherwise it returns
 * false after debugger_error or debugger_fail, whose message becomes the error record. By then
 * --thread and --frame are the debugger's selection. What it prints goes to the console stream. */
#pragma once

#include "cmd/gdb/debugger.h"
#include "cmd/gdb/front_end.h"
#include "cmd/mi/record.h"
#include "cmd/mi/request.h"
#include "cmd/mi/variable_objects.h"

struct mi_server {
    struct front_end front_end; /* the first, so that either leads to the other */
    struct debugger *debugger;
    struct mi_request request;
    struct mi_record reply;
    const char *reply_class; /* "done", unless the command says otherwise */
    struct mi_clients *clients;
    struct variable_objects variables;
};

struct mi_command {
    const char *name; /* without the minus; a * at its end stands for any text */
    bool (*run)(struct mi_server *server);
    unsigned needs;      /* of the source of stacks: enum source_ability */
    bool takes_raw_text; /* it reads `rest`, which need not split into words */
    bool selects;        /* a thread or a frame, so --thread and --frame outlast it */
};

/* Each subject has a table that ends in a zeroed row; commands.c lists the tables. */
extern const struct mi_command mi_session_commands[], mi_frame_commands[], mi_register_commands[],
    mi_memory_commands[], mi_disassembly_commands[], mi_file_commands[], mi_symbol_commands[],
    mi_refused_commands[];
extern const struct mi_command mi_variable_commands[], mi_frame_variable_commands[];

/* NULL if there is no such command. */
const struct mi_command *mi_command_named(const char *name);
/* Answers one line. */
void mi_answer(struct mi_server *server, struct span line);
/* Runs one of gdb's console commands. */
bool mi_run_console(struct mi_server *server, const char *text);
bool mi_select_thread(struct mi_server *server, const char *id);
/* Fails with "-COMMAND: Usage: " and these words. */
bool mi_usage(struct mi_server *server, const char *arguments);
