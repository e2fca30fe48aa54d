/* Many cores and stored reports through one session, so that each module is read once.
 *
 * Reading and decoding a core needs nothing shared, and runs in parallel. Reports take turns,
 * because the session is not made for threads. */
#pragma once

#include <stdio.h>

#include "cmd/triage/pile.h"

struct core_reader {
    struct pile *pile;
    struct session *session;
    pthread_mutex_t turn;
};

struct core_source {
    const char *path;
    const char *name; /* to show */
    int64_t time;     /* 0 for the file's own */
};

void pile_add_core(struct core_reader *reader, struct core_source source);
/* Reads stored reports to the end of the stream, and symbolizes those that it may improve. */
void pile_add_reports(struct core_reader *reader, FILE *stream, const char *name);
