/* The symbol that an address lies in, as gdb shows it after a pointer. */
#pragma once

#include "cmd/engine/program/program.h"

/* Appends " <symbol+offset>" if the address has one. */
void append_address_name(struct program *program, uint64_t address, struct buffer *out);
/* The same under the program's options for labels. A raw symbol is as the linker spells it, which
 * gdb shows in `x` and in instructions. */
void append_address_label(struct program *program, uint64_t address, bool is_raw,
                          struct buffer *out);
