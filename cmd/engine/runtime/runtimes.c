#include "cmd/engine/program/runtime.h"
#include "cmd/engine/runtime/go/go.h"
#include "cmd/engine/runtime/jit/jit.h"
#include "cmd/engine/runtime/python/python.h"

const struct runtime *const runtimes[RUNTIME_COUNT] = {&python_runtime, &go_runtime, &jit_runtime};
