/* A program's stacks and their names, from libdw in a child process.
 *
 * The core, the modules and the search for their files stay ours, and so does everything that is
 * made of the frames afterwards. */
#pragma once

#include "cmd/engine/program/program.h"

extern const struct stack_source libdw_source;
