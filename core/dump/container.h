/* What a file holds, where that is not what was wanted: it is named, with a command that reads or
 * unpacks it. */
#pragma once

#include "core/base/unread_formats.h"
#include "core/dump/decoder.h"

/* Fails if bytes that start with `head` are of a known format that is no core. `decoder` gave them,
 * and is NULL for a plain file. */
bool container_check(struct span head, const struct decoder *decoder, struct error *error);
/* The same where a log or a report was wanted. What is of no known format passes. */
bool container_check_text(struct span head, struct error *error);
