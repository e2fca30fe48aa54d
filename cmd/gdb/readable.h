/* Memory as editors ask for it: as much of a range as can be read. */
#pragma once

#include "cmd/engine/program.h"

enum { SMALLEST_PAGE = 4096 };

static inline uint64_t rest_of_page(uint64_t address, uint64_t most)
{
    return MIN(SMALLEST_PAGE - address % SMALLEST_PAGE, most);
}

/* Appends the bytes up to the first that cannot be read. */
void append_readable(struct program *program, uint64_t address, uint64_t count, struct buffer *out);
/* The same as text, such as "48 89 e5". */
void append_spaced_bytes(struct program *program, uint64_t address, uint64_t count,
                         struct buffer *out);
