/* Reading the registers that a library has saved, and judging whether they are still good. */
#pragma once

#include "cmd/engine/stack/context.h"
#include "core/arch/saved_registers.h"

/* The program must give unwinding. Of a context that is known to be stale, only the pc is given. */
bool saved_context_read(struct program *program, enum saved_kind kind, uint64_t address,
                        struct saved_context *out, struct error *error);
