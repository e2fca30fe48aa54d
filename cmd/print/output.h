/* Standard output and standard error. Output is gathered in a buffer and written in large parts. */
#pragma once

#include <stdio.h>

#include "core/base/buffer.h"
#include "core/base/diag.h"

/* Writes and empties the buffer. A closed pipe or a full disk ends the program. */
void output_flush(struct buffer *text);
/* The same, but only once there is enough to be worth a system call. */
void output_drain(struct buffer *text);
/* Writes the buffer to standard error. */
void output_error(const struct buffer *text);
/* From now on, what those three write goes to a log too, or only there. NULL ends that. */
void output_log_to(FILE *log, bool is_only);

/* One line on standard error, after "fastbt: ", made safe to print. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);
void say_warnings(const struct diag *diag);
/* Says what `diag` has gathered, and clears it. */
void say_diagnostics(struct diag *diag);
/* For struct diag: a progress line that appears on a terminal after a second. */
void show_progress(const char *what, uint64_t done, uint64_t total);
