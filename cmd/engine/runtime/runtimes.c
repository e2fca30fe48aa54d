#include "cmd/engine/program/runtime.h"
#include "cmd/engine/runtime/go/go.h"

static const struct runtime python_runtime = {.name = "Python"};

static const struct runtime jit_runtime = {.name = "generated code"};

const struct runtime *const runtimes[RUNTIME_COUNT] = {&python_runtime, &go_runtime, &jit_runtime};
