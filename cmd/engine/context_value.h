/* The contexts that expressions give: those that a program has saved, and assigned registers. */
#pragma once

#include "cmd/engine/context.h"
#include "cmd/engine/value.h"

/* The context in a ucontext_t, a jmp_buf, a coroutine's handle, or a context or fiber of Boost's,
 * or in one that the value points at. Fails with ERROR_NOT_FOUND for any other type. Of one that is
 * known to be stale, only the pc is given. */
bool value_to_context(const struct expression_scope *scope, struct held_value *value,
                      struct saved_context *out, struct error *error);

/* As value_evaluate, but it may assign to the general registers of an innermost frame. That has no
 * effect but to set them in `changes`, which must be zeroed. */
struct held_value *value_evaluate_with_registers(const struct expression_scope *scope,
                                                 const char *text, struct registers *changes,
                                                 struct error *error);
/* What the thread shows now, with those changes. False if that is again just what it really has. */
bool context_with_changes(const struct program *program, size_t thread,
                          const struct registers *changes, struct saved_context *out);
