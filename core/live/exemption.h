/* A program that tracing would break is exempt from being followed. */
#pragma once

#include "core/base/map.h"

/* A zeroed one is empty. */
struct exemptions {
    struct map reasons; /* by a digest of a file's identity */
    char program[64];
};

/* For a process that stands at the end of execve. Returns NULL, or why it must be let go; it is
 * then ready for that, and `program` names it until the next call. */
const char *exempt_process(struct exemptions *exemptions, uint32_t pid, const char **program);
void exemptions_deinit(struct exemptions *exemptions);
