/* What a core's notes say: the process, its signal, its threads and its mapped files. */
#pragma once

#include "core/dump/core_file.h"

/* Fills in the core's target. Its spans and strings point into the core's notes. */
void notes_read(struct core_file *core);
