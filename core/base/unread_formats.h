/* Formats that fastbt is given by mistake, or in hope, and does not read. Each is known by its
 * first bytes, and is refused by name, with a command that does read it. */
#pragma once

#include "core/base/cursor.h"
#include "core/base/error.h"

enum { FORMAT_HEAD_SIZE = 512 }; /* enough of a file's start to know it by */

/* Fails if `head` starts a file of such a format. `compressor` names the command that it was
 * compressed with, or is NULL. */
bool unread_format_check(struct span head, const char *compressor, struct error *error);

/* Whether there are bytes, and no control characters but those that a terminal's output has. */
bool head_is_text(struct span head);
