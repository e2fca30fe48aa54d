/* A core dump as a target: plain or compressed, in a file or from a pipe. */
#pragma once

#include "core/base/file.h"
#include "core/process/target.h"

/* "-" is standard input. Fails if it is no core that we can read. */
struct target *dump_open(const struct file_resolver *resolver, const char *path, struct diag *diag,
                         struct error *error);
