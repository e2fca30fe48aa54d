/* A relocatable object file (.o), made to read like a linked one. As in gdb, its sections follow
 * each other from address 0. */
#pragma once

#include "core/elf/elf.h"

/* Returns a copy in memory, or NULL. */
struct elf_file *object_file_link(const struct elf_file *object, struct error *error);
