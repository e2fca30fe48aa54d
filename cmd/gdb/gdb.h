/* gdb's command line: the commands of -iex, -ex and -x, run over one core. */
#pragma once

#include "cmd/cli/commands.h"

struct gdb_command {
    const char *text;
    bool is_file;
    bool is_early; /* runs before the core is loaded */
};
typedef ARRAY(struct gdb_command) gdb_command_array;

/* Returns gdb's exit status. With only early commands, prints the usual report after them. */
int gdb_run(struct settings *settings, struct crash_files files, const gdb_command_array *commands,
            bool is_batch);
