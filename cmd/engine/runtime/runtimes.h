/* The runtimes that fastbt knows, to give to a session. */
#pragma once

#include "cmd/engine/program/runtime.h"

extern const struct runtimes known_runtimes;
