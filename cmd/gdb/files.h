/* Which core or process is loaded, with which files; and the paths that commands are given. */
#pragma once

#include "cmd/gdb/debugger.h"

bool debugger_load(struct debugger *debugger);
/* The same, and prints what gdb prints then. */
bool debugger_open(struct debugger *debugger);
/* The same, but says why the program died, and selects the first frame of its own code. */
bool debugger_open_at_place(struct debugger *debugger);
/* What debugger_open prints. */
bool debugger_greet(struct debugger *debugger);
/* Closes the program, and leaves the inferior standing. */
void debugger_close(struct debugger *debugger);
/* Also detaches from an attached process, and kills the inferior. */
void debugger_unload(struct debugger *debugger);
/* Looks for the files again, after the search paths or the executable have changed. */
void debugger_reload(struct debugger *debugger);
/* Looks along PATH for one that is not in this folder. Forgets one that cannot be read. */
void debugger_find_executable(struct debugger *debugger);
/* The loaded program, or else an empty one, with the user's settings. */
struct program *debugger_program(struct debugger *debugger);

/* Consumes a path, which may be quoted or begin with ~. These three last for the run. */
const char *take_path(struct debugger *debugger, const char **text);
/* The same for the whole text, in which spaces need no quotes. */
const char *debugger_path(struct debugger *debugger, const char *text);
const char *debugger_absolute_path(struct debugger *debugger, const char *path);
/* False for the core and the program's files. */
bool debugger_may_write(struct debugger *debugger, const char *path, struct error *error);
/* As fopen to write or append, but private, and never of the core or of the program's files. */
FILE *debugger_open_output(struct debugger *debugger, const char *path, const char *mode,
                           struct error *error);

bool attach_command(struct debugger *debugger, const char *arguments);
bool cd_command(struct debugger *debugger, const char *arguments);
bool core_file_command(struct debugger *debugger, const char *arguments);
bool detach_command(struct debugger *debugger, const char *arguments);
bool file_command(struct debugger *debugger, const char *arguments);
bool info_crash_command(struct debugger *debugger, const char *arguments);
bool pwd_command(struct debugger *debugger, const char *arguments);
bool target_command(struct debugger *debugger, const char *arguments);
