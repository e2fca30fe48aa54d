/* Registers that are parts of the general ones, by gdb's names for them. */
#pragma once

#include "core/arch/arch.h"

struct register_part {
    char whole[8]; /* the name of the register that it would be part of, if there is one */
    uint8_t offset, size;
};

/* False if no part is named in that way. */
bool register_part_named(const struct arch *arch, const char *name, struct register_part *out);
