#include "cmd/engine/runtime/runtimes.h"

#include "cmd/engine/runtime/go/go.h"
#include "cmd/engine/runtime/jit/jit.h"
#include "cmd/engine/runtime/python/python.h"

const struct runtimes known_runtimes = {&python_runtime, &jit_runtime, &go_runtime};
