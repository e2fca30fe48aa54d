/* What a logger puts before a line, as far as it tells whose line that is. */
#pragma once

#include "core/base/arena.h"

/* A digest of the process or container that the line's start names; 0 if it names none. */
uint64_t line_source(struct span line);
/* A digest of a prefix's words, without its times and counts; 0 if it has none. */
uint64_t prefix_shape(struct span prefix);
/* What the process wrote, if the line is one of Docker's {"log":"…"}; else the line itself. */
struct span without_docker_wrapper(struct span line, struct arena *arena);
