/* Stored crashes as a table: in fixed columns for scripts, or fitted to a screen. */
#pragma once

#include "cmd/systemd/stored.h"
#include "core/base/buffer.h"

void append_crash_table(const struct stored_crashes *crashes, struct buffer *out);
/* The signal comes first. With SIZE_MAX for `columns`, nothing is cut. */
void append_crash_screen(const struct stored_crashes *crashes, size_t columns, bool uses_color,
                         struct buffer *out);
