/* A target without memory, whose modules are only listed, as by a stored report. */
#pragma once

#include "core/process/target.h"

/* The caller adds its threads and its `listed` modules. */
struct target *listed_target(const struct arch *arch, struct diag *diag);
