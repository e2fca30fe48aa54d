/* ARM's code is in one of two instruction sets, or is data, and only symbols tell which. */
#pragma once

#include "core/arch/disassemble.h"
#include "core/process/process.h"

/* As disassemble, and leaves the set that it took in `disassembler->arch`. `guesses_thumb` decides
 * where no symbol does. */
size_t arm_append_instruction(struct process *process, bool guesses_thumb,
                              struct disassembler *disassembler, struct span code, uint64_t address,
                              struct buffer *out);
