/* A module is known by an id, which holds nothing. The id names the module's file, so it is good in
 * any program that has that file, wherever it is loaded there. */
#pragma once

#include "cmd/engine/program.h"

/* A zeroed one stands for no module. */
struct module_id {
    uint64_t file;  /* a hash of what identifies it */
    uint64_t start; /* chooses among modules of one file */
};

struct module_files {
    struct module_id id; /* as this program knows it */
    struct module_facts facts;
    bool is_executable;
    struct span build_id;
    const char *debug_file; /* the separate one; NULL if there is none */
};

/* Each fails with ERROR_NOT_FOUND if no module with a usable file has the address or the id. */
bool module_id_at(struct program *program, uint64_t address, struct module_id *out,
                  struct error *error);
bool module_describe(struct program *program, struct module_id id, struct arena *arena,
                     struct module_files *out, struct error *error);

typedef ARRAY(struct module_id) module_id_array;
/* Appends those that have files: the executable, and then the others in the order of loading. */
void program_list_modules(struct program *program, module_id_array *out);
/* Appends the names of the libraries, in the order of loading, and looks for none of their files.
 * They are not yet safe to print. */
void program_list_library_names(struct program *program, string_array *out);
