/* Many cores and stored reports into one pile, from any thread.
 *
 * Reading and decoding a core needs nothing shared. Only its report is made in a lane. */
#pragma once

#include <stdio.h>

#include "cmd/triage/lanes.h"
#include "cmd/triage/pile.h"

struct core_reader {
    struct pile *pile;
    struct lanes *lanes;
    bool may_put_off; /* a core whose lane is busy with a long first read */
};

struct core_source {
    const char *path;
    const char *name; /* to show */
    int64_t time;     /* 0 for the file's own */
};

/* False if it was put off. */
bool pile_add_core(struct core_reader *reader, struct core_source source);
/* Reads stored reports to the end of the stream, and symbolizes those that it may improve. */
void pile_add_reports(struct core_reader *reader, FILE *stream, const char *name);
