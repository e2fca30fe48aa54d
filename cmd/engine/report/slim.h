/* A slim core: the part of a program's memory from which the same report can be made again. */
#pragma once

#include <stdio.h>

#include "cmd/engine/report/report.h"

struct slim {
    struct program *program;
    range_array kept;
    struct buffer excerpts[EXCERPT_KIND_COUNT];
    bool is_clean; /* of the report */
};

/* Reloads the program, which ends its earlier frames and reports, and notes what a report reads. */
void slim_plan(struct slim *slim, struct program *program, const struct report_options *options);
bool slim_write(const struct slim *slim, FILE *stream, struct error *error);
void slim_deinit(struct slim *slim);
