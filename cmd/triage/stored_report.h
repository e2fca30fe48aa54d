/* A report that --json wrote, read back. */
#pragma once

#include <jansson.h>

#include "cmd/engine/report.h"

struct stored_report {
    struct report
        report;       /* its cause's kind is CAUSE_KIND_COUNT if this release does not know it */
    const char *kind; /* as stored */
    const char *host;
};

/* Returns NULL, or why it is no report. Deinitialise `out->report` either way. */
const char *stored_report_read(const json_t *json, struct stored_report *out);
