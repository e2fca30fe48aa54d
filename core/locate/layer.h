/* A layer: one of the folders that an overlay stacks. Its marks can hide what the lower layers
 * have, or send the search on to them, by the kernel's Documentation/filesystems/overlayfs.rst. */
#pragma once

#include "core/base/buffer.h"

enum presence { ABSENT, PRESENT, HIDDEN };

/* Appends `*path` to the layer's `name`. If the file is ABSENT the lower layers have a say, and
 * `*path`, which is on the heap, becomes its name there. */
enum presence layer_look_up(struct buffer *name, char **path, bool has_lower);
