/* What the kernel saved of a thread, as values with the types that gdb gives them. */
#pragma once

#include "cmd/engine/value/value.h"
#include "core/arch/float_state.h"

/* `$_siginfo` of the context's thread. */
struct value value_of_siginfo(struct frame_context *context);
/* Only the innermost call has these; further out, the value is absent. */
struct value value_of_float_register(struct frame_context *context,
                                     const struct float_register *saved);
/* The same by name. False if the thread has no such register. */
bool value_find_float_register(struct frame_context *context, const char *name, struct value *out);
