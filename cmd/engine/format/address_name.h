/* The symbol that an address lies in, as gdb shows it after a pointer. */
#pragma once

#include "cmd/engine/program/program.h"

/* Appends " <symbol+offset>" if the address has one. */
void append_address_name(struct program *program, uint64_t address, struct buffer *out);
/* The same with the symbol as the linker spells it, as gdb shows it in `x` and in instructions. */
void append_address_symbol(struct program *program, uint64_t address, struct buffer *out);
