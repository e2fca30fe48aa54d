/* The relocations that compilers put in DWARF and in unwind tables. */
#pragma once

#include "core/arch/arch.h"

struct relocation_kind {
    uint16_t machine, type;
    uint8_t size;     /* of the field; 0 if it is right as it stands */
    bool is_relative; /* to the field's own address */
};

/* NULL for any other type. */
const struct relocation_kind *relocation_kind_of(const struct arch *arch, uint64_t type);
