/* The rights by which the kernel lets a process read files. */
#pragma once

#include "core/base/array.h"

enum { NOBODY = 65534 };

struct rights {
    uint32_t user, group; /* as the host numbers them */
    ARRAY(uint32_t) groups;
    bool reads_everything;
};

/* From the text of /proc/PID/status. False if that names no user or group. */
bool rights_parse(struct rights *rights, const char *status);
/* The least that there are: ours without capabilities, in a user namespace that has no nobody. */
struct rights rights_of_nobody(void);
uint64_t rights_digest(const struct rights *rights);

/* Whether we are privileged to take another's rights. */
bool rights_can_change(void);
/* Takes them, and gives up every other capability. Call it before any thread starts. False, with
 * errno set, if it fails. The real user does not become theirs, or they could signal us. */
bool rights_assume(const struct rights *rights, bool keeps_real_user);
