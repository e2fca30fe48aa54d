/* Code that a compiler generated inside the process. A registered object becomes a module, which
 * the rest treats like any other; a perf map gives only names. Neither is looked for until a pc is
 * in no module. */
#pragma once

#include "cmd/engine/program/runtime.h"

extern const struct code_generator jit_runtime;
