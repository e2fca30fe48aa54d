/* A program that was never started, as a target: no threads, and for memory the sections of its
 * file, at the addresses that the linker gave them. */
#pragma once

#include "core/elf/elf.h"
#include "core/process/target.h"

/* The file must outlast the target. Fails for an unknown processor. */
struct target *unstarted_target(const struct elf_file *elf, struct diag *diag, struct error *error);
