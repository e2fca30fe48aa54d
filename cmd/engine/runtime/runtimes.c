#include "cmd/engine/program/runtime.h"

static const struct runtime python_runtime = {.name = "Python"};

static const struct runtime go_runtime = {.name = "Go"};

static const struct runtime jit_runtime = {.name = "generated code"};

const struct runtime *const runtimes[RUNTIME_COUNT] = {&python_runtime, &go_runtime, &jit_runtime};
