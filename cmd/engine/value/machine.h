/* What the kernel saved of a thread, as values with the types that gdb gives them. */
#pragma once

#include "cmd/engine/value/value.h"
#include "core/arch/float_state.h"

/* `$_siginfo` of the context's thread. */
struct value value_of_siginfo(struct frame_context *context);
/* False if the thread has no such register. Only the innermost call has its value. */
bool value_find_float_register(struct frame_context *context, const char *name, struct value *out);
