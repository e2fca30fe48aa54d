#include "cmd/engine/program/runtime.h"
#include "cmd/engine/runtime/go/go.h"
#include "cmd/engine/runtime/jit/jit.h"

static const struct runtime python_runtime = {.name = "Python"};

const struct runtime *const runtimes[RUNTIME_COUNT] = {&python_runtime, &go_runtime, &jit_runtime};
