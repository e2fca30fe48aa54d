/* How an x86 instruction is encoded, whatever it does. */
#pragma once

#include "core/base/cursor.h"

enum { X86_SP = 4, X86_BP = 5 };

struct x86_fields {
    uint8_t map, opcode, rex;
    bool short_operand, vector, odd_address;
    uint8_t mod, reg, rm, sib;
    int64_t displacement, immediate;
    uint8_t length;
};

/* False if the code ends too soon, or starts with an instruction that is not handled. */
bool x86_read_fields(struct span code, uint8_t word_size, struct x86_fields *out);
