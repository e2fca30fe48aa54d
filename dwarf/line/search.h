/* Finding an extended opcode in a line program without running the program. A match may also be
 * part of some operand. */
#pragma once

#include "core/base/cursor.h"

/* Moves to just after the next opcode with an operand of that size. False, at the end, if none. */
bool line_skip_past(struct cursor *in, uint8_t opcode, uint8_t operand_size);
