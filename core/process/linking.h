/* What the dynamic linker decided: where a name is bound, and where a thread's variables are. */
#pragma once

#include "core/process/process.h"

/* The address that a name has when `from`, which may be NULL, refers to it; 0 if unknown. */
uint64_t process_resolve(struct process *process, struct module *from, const char *name);
/* interposition.c. The definition that a module's code uses for a variable that it defines itself.
 * `symbol` is set if the module exports it. False if that cannot be told. */
bool process_bind_variable(struct process *process, struct module *module, const char *name,
                           struct module **owner, struct symbol *symbol);
bool process_thread_local(struct process *process, const struct thread *thread,
                          const struct module *module, uint64_t offset, uint64_t *out);
/* Where the block of a module that was loaded at the start usually is with glibc, or 0. It opens no
 * file, and the caller must confirm it. */
uint64_t process_usual_thread_local(struct process *process, const struct thread *thread,
                                    const struct module *module);
/* Adds the address of the thread's block of variables for each module that has one. */
void process_thread_local_blocks(struct process *process, const struct thread *thread,
                                 u64_array *out);
