/* MiniDebugInfo: a stripped file's own symbols, in an xz-compressed ELF file in .gnu_debugdata. */
#pragma once

#include "core/elf/elf.h"

/* NULL if it has none. */
struct elf_file *mini_debug_open(const struct elf_file *elf);
