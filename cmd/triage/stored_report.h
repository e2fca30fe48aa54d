/* A report that --json wrote, read back: its summary, modules and frames, without values. */
#pragma once

#include <jansson.h>

#include "cmd/engine/report/report.h"

struct stored_report {
    struct report report;
    const char *kind; /* as stored: a later release may know more kinds */
    const char *host;
    bool is_before_rules; /* its place may be a helper that only reported the failure */
};

/* Returns NULL, or why it is no report. Deinitialise `out->report` either way. The strings are
 * those of `json`, and are not yet safe to print. */
const char *stored_report_read(const json_t *json, struct stored_report *out);
