/* Containers that may hold a core but are not read: they are named, with a command that unpacks
 * them. */
#pragma once

#include "core/dump/decoder.h"

enum { CONTAINER_HEAD_SIZE = 512 };

/* Fails if bytes that start with `head` are of a known format that is no core. `decoder` gave them,
 * and is NULL for a plain file. */
bool container_check(struct span head, const struct decoder *decoder, struct error *error);
