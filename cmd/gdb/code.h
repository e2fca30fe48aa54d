/* Lines of machine code, for `disassemble` and `x/i`. */
#pragma once

#include "cmd/engine/code.h"
#include "cmd/gdb/debugger.h"

/* For the selected frame and the user's settings. False after an error. */
bool code_options(struct debugger *debugger, struct instruction_options *out);
/* " <symbol+offset>", mangled unless `set print asm-demangle` is on. */
void append_code_label(struct debugger *debugger, uint64_t address, struct buffer *out);
/* The symbol alone, if there is one. Returns the offset. */
int64_t append_code_symbol(struct debugger *debugger, uint64_t address, struct buffer *out);
/* Of the function that holds the address, and no inlined one; "??" if it has none. */
const char *function_name_at(struct debugger *debugger, uint64_t address);
/* "=> " at the selected frame's pc, and else spaces. */
const char *code_marker(struct debugger *debugger, uint64_t address);
/* Prints one instruction without a newline. Returns its length, or else 0 and an error. */
size_t print_instruction(struct debugger *debugger, const struct instruction_options *options,
                         uint64_t address);

void note_lines_with_code(struct debugger *debugger, struct range range, struct map *lines);
/* The lines without code that lead up to a line are shown with it, back to the last one shown. */
uint32_t first_line_to_show(const struct map *lines_with_code, const struct source_location *last,
                            const struct source_location *location);

bool disassemble_command(struct debugger *debugger, const char *arguments);
