/* Loading scripts unasked, by gdb's rules: those that come with the program and its libraries, and
 * only from where the safe path allows. */
#pragma once

#include "core/base/array.h"
#include "core/base/map.h"

struct debugger;
struct buffer;

struct auto_loading {
    const char *safe_path, *folders; /* lists with colons; NULL for the default */
    bool skips_python, skips_commands;
    bool is_on;  /* the commands that come before the files are over */
    bool is_due; /* the files have changed since scripts were looked for */
    bool lacks_python;
    /* `set debug-file-directory` named them, as in gdb. Those of --debug-dir may have come with the
     * crash. */
    bool trusts_debug_folders;
    struct map done; /* files of commands that have run, and warnings that were given */
};

/* A script in Python, and the module that it comes with. */
struct module_script {
    const char *module, *module_file;
    const char *path; /* or for one that lies in a section, its name */
    const char *text; /* only for that */
};

/* Runs those of the files that are new. */
void auto_load_if_due(struct debugger *debugger);
/* The path of libstdc++'s script, which the built-in printers stand in for, if the program has
 * that library and the script may be run. Its strings last for the command. */
bool auto_load_find_standard(struct debugger *debugger, struct module_script *out);

bool info_auto_load_command(struct debugger *debugger, const char *arguments);

/* safe_path.c */
/* Appends the folders that scripts are filed under. They last for the command. */
void auto_load_folders(struct debugger *debugger, string_array *out);
/* The path is absolute, and has no "..". */
bool auto_load_is_safe(struct debugger *debugger, const char *path);

bool add_safe_path_command(struct debugger *debugger, const char *arguments);
bool add_scripts_directory_command(struct debugger *debugger, const char *arguments);
bool set_safe_path(struct debugger *debugger, const char *value);
void get_safe_path(struct debugger *debugger, struct buffer *out);
bool set_scripts_directory(struct debugger *debugger, const char *value);
void get_scripts_directory(struct debugger *debugger, struct buffer *out);
