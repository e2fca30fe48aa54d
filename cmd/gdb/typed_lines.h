/* The lines that were typed at earlier prompts, in $XDG_STATE_HOME/fastbt/history.
 *
 * The file is its owner's alone, and its oldest lines go as it grows. Each line is added at once
 * and under a lock, so prompts that run together lose none. A file that cannot be used is left
 * alone. */
#pragma once

#include "core/base/buffer.h"

/* Oldest first. */
void typed_lines_read(void (*take)(const char *line));
void typed_lines_add(const char *line);
