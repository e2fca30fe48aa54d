/* Instructions as text. Capstone decodes them, and rules respell its text as gdb's. */
#pragma once

#include "core/arch/arch.h"
#include "core/base/buffer.h"
#include "core/base/error.h"

enum { LONGEST_INSTRUCTION = 15 };

struct disassembler {
    const struct arch *arch;
    bool is_intel; /* the syntax for x86 */
    /* Appends " <symbol+offset>", if the address has one. */
    void (*append_name)(void *context, uint64_t address, struct buffer *out);
    void *context;
    /* For Thumb: the code from the IT instruction that makes this one conditional; else empty. */
    struct span condition;

    const struct capstone *capstone;
    size_t handle;
};

/* Loads Capstone. */
bool disassembler_open(struct disassembler *disassembler, struct error *error);
void disassembler_close(struct disassembler *disassembler);
/* Appends the code's first instruction, and returns its length. One that Capstone does not know is
 * "(unknown)"; and if its length is not known either, the result is 0. */
size_t disassemble(const struct disassembler *disassembler, struct span code, uint64_t address,
                   struct buffer *out);
