/* A variable's DWARF location in gdb's words, for people who want the recipe and not the value. */
#pragma once

#include "core/process/process.h"
#include "dwarf/info/die.h"

struct location_context {
    const struct arch *arch;
    const struct module *module;
    const struct die *function; /* that has the frame base */
};

/* Appends what follows "Symbol x is ". It may have several lines, and is safe to print. */
void append_location_text(const struct location_context *context, const struct die *variable,
                          struct buffer *out);
