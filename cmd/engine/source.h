/* Places in the source, and its lines. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"

/* A place in the program. Frames at the same place share one. */
struct source_location {
    const char *function; /* NULL if unknown, like the others */
    const char *file;
    const char *full_path; /* for opening, not for printing */
    uint32_t line;
    const char *module;   /* its path */
    const char *library;  /* its name in the link map; NULL for the executable and the vdso */
    struct span build_id; /* its module's */
    uint64_t offset;      /* the pc, as an address in the module's file */
    bool has_debug_information;
    bool is_one_of_several; /* the linker folded functions here, and nothing tells which it was */
    bool hides_address;     /* gdb leaves the pc out */
};

bool source_read(const struct source_location *location, struct buffer *source,
                 struct error *error);
/* Appends a line, safe to print, and cut to the width of a wide screen. Returns NULL, or why not.
 */
const char *source_line(const struct buffer *source, uint32_t line, struct buffer *out);
