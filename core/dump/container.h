/* Containers that may hold a core but are not read: they are named, with a command that unpacks
 * them. */
#pragma once

#include "core/dump/decoder.h"

enum { CONTAINER_HEAD_SIZE = 512 };

/* Why bytes that start with `head` are no core, or NULL if they are of no known format. `decoder`
 * gave them, and is NULL for a plain file. The text lasts until this thread's next call. */
const char *container_problem(struct span head, const struct decoder *decoder);
