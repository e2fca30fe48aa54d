/* Ada names, which GNAT encodes as its exp_dbug.ads describes. */
#pragma once

#include "core/base/buffer.h"

/* Appends the name as gdb shows it. False, and appends nothing, for one of the compiler's own. */
bool ada_decode(const char *name, struct buffer *out);
