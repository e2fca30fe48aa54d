/* The caller knows fastbt's process id, not the command's. So fastbt stands in for the command: it
 * passes signals on, stops when the command stops, and ends as the command ends.
 *
 * All signals must be blocked from before the command is launched. */
#pragma once

#include "core/live/launch.h"

/* Closes every descriptor but standard error and `kept`, so that only the command holds its pipes
 * open. Standard output then leads to standard error. */
void give_up_descriptors(int kept);
/* Returns the command's status, as from wait(2). If `*tracer` ends first, it becomes 0. */
int stand_in(const struct launch *launch, uint32_t *tracer, int *tracer_status);
/* Returns the status to exit with, unless the command's signal ends us too. */
int end_like(int status);
