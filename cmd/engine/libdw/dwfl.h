/* A process as libdwfl sees it: our modules, with the files that we have found and checked for
 * them. libdwfl searches for nothing, and so never asks debuginfod. Only for a child process, which
 * frees nothing. */
#pragma once

#include "core/process/process.h"
#include "dwarf/libdw.h"

Dwfl *dwfl_of_process(struct process *process);
/* NULL if the address is in no module that has a file. */
Dwfl_Module *dwfl_module_at(Dwfl *dwfl, struct process *process, uint64_t address);
/* An ELF header alone, which tells libdwfl the processor. */
Elf *elf_of_arch(const struct arch *arch);
