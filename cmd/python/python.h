/* Python as the language that extends gdb's commands. Nothing is loaded until a script is run. */
#pragma once

#include "cmd/gdb/extension.h"

extern const struct extension python_extension;
