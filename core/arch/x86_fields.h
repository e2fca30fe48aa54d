/* How an x86 instruction is encoded, whatever it does (Intel's manual, volume 2, chapter 2). */
#pragma once

#include "core/base/cursor.h"

enum { X86_SP = 4, X86_BP = 5 };
enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };

struct x86_fields {
    uint8_t map; /* the opcode map: 0 for one byte, then 0f, 0f 38 and 0f 3a */
    uint8_t opcode, rex;
    bool short_operand;      /* has the operand-size prefix */
    bool vector;             /* has a VEX or EVEX prefix */
    bool has_address_prefix; /* has an fs, gs or address-size prefix */
    bool has_lock_prefix;
    bool has_modrm;
    uint8_t mod, reg, rm, sib;
    int64_t displacement, immediate;
    uint8_t length;
};

/* False if the code ends too soon, or starts with an instruction that is not handled. */
bool x86_read_fields(struct span code, uint8_t word_size, struct x86_fields *out);
