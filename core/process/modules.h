/* How the list of modules is made. Each source may be absent, so each adds what the others missed:
 * the mapped-files note, ELF headers in memory, the auxiliary vector and the link map. */
#pragma once

#include "core/process/process.h"

void list_modules(struct process *process);

/* Whether the given executable needs a dynamic linker, and the kernel loaded none: then what the
 * kernel started was the linker itself. */
bool given_was_started_by_linker(const struct process *process);

/* Adds the module whose ELF header the core holds at `address`, if it is one that was loaded. */
struct module *add_module_by_header(struct process *process, uint64_t address, const char *path);
/* Adds a module of which only the bias is known; its file supplies the rest. */
struct module *add_module_by_file(struct process *process, uint64_t bias, const char *path);
/* Finds the executable by its pointer to the link map, and names or adds the libraries. */
void read_link_map(struct process *process);

/* What the core holds of a module whose file is gone, as an ELF image; NULL if it has no code. */
struct elf_file *rebuild_image(struct process *process, const struct module *module);
