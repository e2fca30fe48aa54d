/* Disassembly of 32-bit ARM, where the bytes at an address may be ARM code, Thumb code or data. */
#pragma once

#include "cmd/gdb/code.h"

/* Like disassemble. Changes the disassembler's `arch` to the instruction set at the address. */
size_t arm_code_append(struct debugger *debugger, struct disassembler *disassembler,
                       struct span code, uint64_t address, struct buffer *out);
