/* Why a thread has no more frames. */
#pragma once

#include "cmd/engine/program.h"

/* Unwinds all of the thread, which must exist. */
enum stack_end program_stack_end(struct program *program, size_t thread);
