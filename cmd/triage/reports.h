/* Reports that --json wrote, in any layout. One that is cut costs only itself. */
#pragma once

#include <stdio.h>

#include "cmd/triage/stored_report.h"

struct report_sink {
    /* It may change `json`, from which the report was read. */
    void (*take)(void *context, json_t *json, const struct stored_report *stored);
    void (*refuse)(void *context, const char *where, const char *problem);
    void *context;
    /* Is given each of the journal's entries that another program wrote. May be NULL. */
    void (*take_other)(void *context, const json_t *entry);
};

/* Whether it is a regular file that starts like JSON, or like the middle of it. */
bool holds_reports(const char *path);
/* Reads to the end. What is no report is refused, by its line. */
void read_reports(const struct report_sink *sink, FILE *stream, const char *name);
