/* A core dump as a target: plain or compressed, in a file or from a pipe. */
#pragma once

#include "core/process/target.h"

/* "-" is standard input. NULL, with `failure` set, if it is no core that we can read. */
struct target *dump_open(const char *path, struct diag *diag, const char **failure);
