/* A module can come with scripts for a debugger: in files that are named after it, and in its
 * section .debug_gdb_scripts. This says what a module offers. Nothing here runs any, and none of
 * it can be trusted. */
#pragma once

#include "cmd/engine/program.h"

struct section_script {
    const char *name;
    const char *text; /* NULL if `name` is that of a file */
    uint64_t offset;
};

typedef ARRAY(struct section_script) section_script_array;

/* Appends the entries in Python of such a section, each name once. */
void section_scripts_read(struct span bytes, struct arena *arena, section_script_array *out);

struct script_host {
    const char *name;       /* as in struct module_facts */
    const char *file;       /* without links */
    const char *debug_file; /* likewise; NULL if it has no separate one */
    /* The file that has the section; NULL if no path of this machine is known to lead to it. */
    const char *section_file;
    struct {
        const struct section_script *items;
        size_t count;
    } scripts; /* those in Python */
};

typedef ARRAY(struct script_host) script_host_array;

/* Whether to look for a library's files, by the path that the process had it at. */
typedef bool library_filter(void *context, const char *path);

/* Appends the executable, and the libraries that pass, in the order of loading. */
void program_script_hosts(struct program *program, library_filter *passes, void *context,
                          struct arena *arena, script_host_array *out);
