/* Machine code that calls execve, and exits with 126 if that fails. It runs at any address. */
#pragma once

#include "core/arch/arch.h"
#include "core/base/buffer.h"

/* False for a processor that has none. `arch` may be NULL. */
bool append_exec_code(const struct arch *arch, const uint64_t arguments[3], struct buffer *out);
