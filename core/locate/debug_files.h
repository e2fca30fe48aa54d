/* The search for separate debug files, in gdb's order. Each result has been checked to belong. */
#pragma once

#include "core/locate/binary.h"

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"

/* By build id, then by .gnu_debuglink. */
struct elf_file *find_debug_file(struct finder *finder, const struct elf_file *elf);
struct elf_file *find_by_build_id(struct finder *finder, struct span build_id);
/* The file that .gnu_debugaltlink or .debug_sup names. */
struct elf_file *find_alt_file(struct finder *finder, const struct elf_file *elf);
