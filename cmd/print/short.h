/* The short report: one screen, whatever the core. Its warnings count towards that too. */
#pragma once

#include "cmd/engine/activity.h"
#include "cmd/print/text.h"

enum { SHORT_LINES = 40, SHORT_COLUMNS = 120 };

/* Where and when a process ended or was looked at. */
struct crash_origin {
    const char *host; /* any bytes; NULL if unknown */
    int64_t time;     /* in seconds since 1970; 0 if unknown */
};

/* What it tells that a report does not hold. */
struct short_facts {
    struct crash_origin origin;
    struct thread_groups groups; /* of all threads; without any, the report's frames tell */
    bool has_warnings;           /* say_few_diagnostics will need its lines */
};

/* The writer must have a width. */
void text_short(const struct text_writer *writer, const struct short_facts *facts);
/* As sink_say_diagnostics, but only the first, and a count of the others. */
void say_few_diagnostics(struct sink *sink, struct diag *diag);
