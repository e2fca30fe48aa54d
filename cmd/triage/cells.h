/* What the table and the screen both say of a bug. */
#pragma once

#include "cmd/triage/groups.h"

/* To the minute; "-" for 0. */
const char *time_cell(struct arena *arena, time_t seconds);
/* The programs' names, each once, and after the first `most` a count. */
const char *programs_cell(struct arena *arena, const struct bug *bug, size_t most);
const char *sample_cell(struct arena *arena, const struct crash_record *sample);

enum { USUAL_PROGRAM_NAMES = 4 };
