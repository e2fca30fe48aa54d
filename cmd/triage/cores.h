/* Many cores and stored reports into groups, from any thread.
 *
 * Reading and decoding a core needs nothing shared. Only its report is made by a worker. */
#pragma once

#include <stdio.h>

#include "cmd/triage/groups.h"
#include "cmd/triage/workers.h"

struct core_reader {
    struct groups *groups;
    struct workers *workers;
    const char *executable; /* that wrote the logs, or NULL */
    bool may_put_off;       /* a core whose worker is busy with a long first read */
};

struct core_source {
    const char *path;
    const char *name; /* to show */
    int64_t time;     /* 0 for the file's own */
};

/* False if it was put off. */
bool groups_add_core(struct core_reader *reader, struct core_source source);
/* Reads stored reports to the end of the stream, and symbolizes those that it may improve. */
void groups_add_reports(struct core_reader *reader, FILE *stream, const char *name);
