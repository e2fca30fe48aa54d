/* A program's machine code, by address: its functions, its lines and its instructions. */
#pragma once

#include "cmd/engine/frame.h"

struct code_facts {
    bool is_code;   /* the address is in executable memory */
    uint64_t entry; /* of its function; 0 if unknown */
    struct source_location location;
};

/* Of the innermost function that is inlined there. */
bool code_describe(struct program *program, uint64_t address, struct code_facts *out,
                   struct error *error);
/* Appends the parts of the function at an address; none if there is no function. */
void code_function_ranges(struct program *program, uint64_t address, range_array *out);

enum label_style {
    LABEL_DEMANGLED,
    LABEL_MANGLED,
    LABEL_MANGLED_FUNCTION, /* mangled where DWARF gives the function's symbol, as in `info line` */
};

/* Appends " <symbol+offset>" if the address has one. It is not yet safe to print. */
void code_append_label(struct program *program, uint64_t address, enum label_style style,
                       struct buffer *out);

/* The code of one row of a line table. */
struct line_code {
    struct range range;
    uint32_t line; /* 0 if no row was found */
    const char *file;
};

/* Both look in the compilation unit with the code at `address`. The first finds the row that holds
 * the address. The second finds a line of a file, or else the next line that has code. */
bool code_line_at(struct program *program, uint64_t address, struct arena *arena,
                  struct line_code *out, struct error *error);
bool code_of_line(struct program *program, uint64_t address, const struct source_location *line,
                  struct arena *arena, struct line_code *out, struct error *error);

/* Where the body of the function at `entry` starts, by its lines. */
uint64_t code_after_prologue(struct program *program, uint64_t entry);

struct unit_facts {
    const char *folder, *producer; /* NULL if unknown; not yet safe to print */
    uint16_t language, dwarf_version;
};

/* The compilation unit with the code at an address. Fails with ERROR_NOT_FOUND if there is none. */
bool code_unit_at(struct program *program, uint64_t address, struct unit_facts *out,
                  struct error *error);

struct instruction_options {
    bool is_intel; /* the syntax for x86 */
    bool shows_bytes;
    enum label_style labels;
    struct frame_id frame; /* on ARM, its instruction set is taken where no symbol tells; or none */
};

/* Whether instructions can be shown. The first call loads the library that decodes them. */
bool code_can_disassemble(struct program *program, const struct instruction_options *options,
                          struct error *error);
/* Appends one instruction in gdb's text, safe to print. Returns its length, or 0 with an error. */
size_t code_append_instruction(struct program *program, const struct instruction_options *options,
                               uint64_t address, struct buffer *out, struct error *error);
/* Moves the address so many instructions back, by decoding forward from the start of a function. */
bool code_step_back(struct program *program, const struct instruction_options *options,
                    uint64_t count, uint64_t *address, struct error *error);
