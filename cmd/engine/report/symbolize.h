/* A stored report, made again where the debug files are.
 *
 * Its modules and its physical frames stand in for the core, so names, inlining, tail calls, the
 * place and the signature come from the code that a core goes through. Only a file with the same
 * build id is used, and what the report already knew is kept. */
#pragma once

#include "cmd/engine/report/recall.h"

struct symbolized {
    struct recall recall;
    struct program program;
    struct report report; /* it also refers to the stored one */
    bool is_revised;      /* its summary is not the stored one */
};

void symbolize(struct session *session, const struct report *stored, struct symbolized *out);
void symbolized_deinit(struct symbolized *symbolized);
