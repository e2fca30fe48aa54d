/* The rights by which the kernel lets a process read files. */
#pragma once

#include "core/base/array.h"

struct rights {
    uint32_t user, group; /* as the host numbers them */
    ARRAY(uint32_t) groups;
    bool reads_everything;
};

/* From the text of /proc/PID/status. False if that names no user or group. */
bool rights_parse(struct rights *rights, const char *status);
uint64_t rights_digest(const struct rights *rights);

/* Whether we are privileged to take another's rights. */
bool rights_can_change(void);
/* Takes them, and gives up every other capability. Call it before any thread starts. False, with
 * errno set, if it fails. */
bool rights_assume(const struct rights *rights);
