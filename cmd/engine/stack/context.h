/* Stacks that are unwound from saved registers. All of stack/frame.h works on them. */
#pragma once

#include "cmd/engine/context.h"
#include "cmd/engine/program/program.h"

/* Unwinds the first part of a stack that belongs to no thread. The program must give unwinding.
 * `context` and `out` must stay where they are until context_stack_close, which must come before
 * the program next forgets its answers. */
void context_stack_open(struct program *program, const struct saved_context *context,
                        struct call_stack *out);
void context_stack_close(struct call_stack *stack);

/* The stack that the thread has been switched to, or else its own. */
struct call_stack *program_shown_stack(struct program *program, size_t thread);
/* The thread whose stack this is, or that was switched to it, from 0. It is 0 for any other. */
size_t stack_thread_number(const struct call_stack *stack);

/* Ends a part of the stack where its context asks for that. `first` numbers its first frame. */
void context_cut_part(const struct call_stack *stack, size_t first, struct stack *part);
