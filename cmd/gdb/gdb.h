/* gdb's command line: the commands of -iex, -ex, -x and standard input, run over a core or
 * a process. */
#pragma once

#include "cmd/engine/inferior.h"
#include "cmd/settings.h"

struct gdb_command {
    const char *text;
    bool is_file;
    bool is_early; /* runs before the core is loaded */
    bool is_source_folder;
};
typedef ARRAY(struct gdb_command) gdb_command_array;

struct gdb_request {
    struct crash_files files;
    gdb_command_array commands;
    string_array arguments;                /* for the program that `run` starts */
    const struct inheritance *inheritance; /* likewise; may be NULL */
    const struct extension *extension;
    const char *interpreter;     /* the protocol on standard input; NULL for the prompt */
    struct front_end *front_end; /* may be NULL */
    /* If set, the commands are files of scripts, which are run for the sake of this report alone.
     */
    enum status (*print_report)(const struct settings *settings, struct program *program,
                                struct session *session);
    bool returns_child_result;
    bool is_batch;       /* standard input is not read */
    bool prompts;        /* it is read even if it is a terminal */
    bool opens_at_place; /* with the summary, in place of gdb's greeting */
    bool forbids_shell;  /* for commands that no user wrote */
};

struct gdb_outcome {
    int status;              /* as gdb would exit */
    bool wants_report;       /* there is a core, but no command came after its loading */
    struct session *session; /* the last that it used, for the caller to store and release */
};

struct gdb_outcome gdb_run(struct settings *settings, const struct gdb_request *request);
