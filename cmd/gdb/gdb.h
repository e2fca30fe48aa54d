/* gdb's command line: the commands of -iex, -ex and -x, run over one core. */
#pragma once

#include "cmd/settings.h"

struct gdb_command {
    const char *text;
    bool is_file;
    bool is_early; /* runs before the core is loaded */
};
typedef ARRAY(struct gdb_command) gdb_command_array;

struct gdb_outcome {
    int status;        /* as gdb would exit */
    bool wants_report; /* there is a core, but no command came after its loading */
};

struct gdb_outcome gdb_run(struct settings *settings, struct session *session,
                           struct crash_files files, const gdb_command_array *commands,
                           bool is_batch);
