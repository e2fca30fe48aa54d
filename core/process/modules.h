/* How the list of modules is made. Each source may be absent, so each adds what the others missed:
 * the mapped-files note, ELF headers in memory, the auxiliary vector and the link map. */
#pragma once

#include "core/process/process.h"

void list_modules(struct process *process);

/* Whether the given executable needs a dynamic linker, and the kernel loaded none: then what the
 * kernel started was the linker itself, unless it has the executable's entry point. */
bool given_was_started_by_linker(const struct process *process);

/* Adds the module whose ELF header the core holds at `address`, if it is one that was loaded. */
struct module *add_module_by_header(struct process *process, uint64_t address, const char *path);
/* Adds a module of which only the bias is known; its file supplies the rest. */
struct module *add_module_by_file(struct process *process, uint64_t bias, const char *path);
/* Finds the executable by its pointer to the link map, and names or adds the libraries. */
void read_link_map(struct process *process);

/* The process's root folder, given or inferred; NULL if it is this machine's. */
const char *process_root(struct process *process);

/* The library at an offset in a file. Fails if there is none. */
struct binary *open_embedded(struct finder *finder, const char *path, uint64_t offset,
                             struct error *error);
/* Whether such a library's code was mapped where its header says. */
bool embedded_code_is_mapped(const struct process *process, const struct module *module);

/* What the core holds of a module whose file is gone, as an ELF image; NULL if it has no code. */
struct elf_file *rebuild_image(struct process *process, const struct module *module);
