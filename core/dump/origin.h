/* When and where a process crashed, as systemd-coredump notes it in a core's extended attributes.
 * A file's own times cannot say: every copy has new ones. */
#pragma once

#include "core/process/target.h"

void read_origin(int descriptor, struct target *target);
