/* Lines of machine code, for `disassemble` and `x/i`. */
#pragma once

#include "cmd/gdb/debugger.h"
#include "core/arch/disassemble.h"

bool code_open(struct debugger *debugger, struct disassembler *out);
/* " <symbol+offset>", mangled unless `set print asm-demangle` is on. */
void append_code_label(struct debugger *debugger, uint64_t address, struct buffer *out);
/* "=> " at the selected frame's pc, and else spaces. */
const char *code_marker(struct debugger *debugger, uint64_t address);
/* Appends one instruction, after its bytes if they are wanted. Returns its length, or else 0 and
 * an error. */
size_t code_append(struct debugger *debugger, const struct disassembler *disassembler,
                   uint64_t address, bool shows_bytes);
/* The address so many instructions earlier, by decoding forward from the start of a function. */
bool code_step_back(struct debugger *debugger, const struct disassembler *disassembler,
                    uint64_t count, uint64_t *address);
/* Appends the parts of the function at an address. */
void code_function_ranges(struct debugger *debugger, uint64_t address, range_array *out);
