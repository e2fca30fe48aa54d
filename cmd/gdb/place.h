/* Places in the source as commands name them: LINE, FILE:LINE, FUNCTION or *ADDRESS. */
#pragma once

#include "cmd/gdb/debugger.h"
#include "dwarf/info/dwarf.h"

struct named_place {
    struct source_location location; /* without a file, if the address has no line */
    uint64_t address;                /* its own; for a line, some code from the same file */
    enum { NAMED_BY_LINE, NAMED_BY_FUNCTION, NAMED_BY_ADDRESS } named_by;
};

/* Where `list` would go on from. */
bool place_current(struct debugger *debugger, struct named_place *out);
/* A line alone is one of the file that `place` has on entry, if it has one. */
bool place_parse(struct debugger *debugger, const char *text, struct named_place *place);
/* The compilation unit with the code at an address, or NULL. */
struct unit *place_unit(struct debugger *debugger, uint64_t address, struct module **module);
/* Reads the file, and counts its lines. */
bool place_read(struct debugger *debugger, const struct source_location *location,
                struct buffer *source, struct buffer *path, uint64_t *line_count,
                struct error *error);
