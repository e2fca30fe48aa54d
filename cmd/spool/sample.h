/* A sample: one crash's JSON report and slim core, on their way to the spool.
 *
 * It is in memory that a child process shares. So the child that reads a core needs no right to
 * the spool, and leaves nothing there when it meets a limit. */
#pragma once

#include <stdio.h>

#include "cmd/engine/report.h"
#include "cmd/print/output.h"

enum sample_part { SAMPLE_CORE, SAMPLE_REPORT, SAMPLE_PARTS };

struct sample {
    const char *folder; /* the spool's absolute path */
    uint64_t time;      /* of the crash, in microseconds since 1970 */
    uint32_t pid;
    bool had_zero_limit; /* on the size of its core */
    struct sink *sink;   /* is told what becomes of it */
    FILE *parts[SAMPLE_PARTS];
    struct sample_facts {
        char signature[64];
        bool is_clean;
    } * facts;
};

void sample_init(struct sample *sample, struct sink *sink, const char *folder, uint64_t time,
                 uint32_t pid);
void sample_deinit(struct sample *sample);
/* For the child. False, after saying why, if it fails. */
bool sample_take(const struct sample *sample, struct program *program,
                 const struct report_options *options);

/* A part's file is FOLDER/SIGNATURE-TIME-PID.json or .core. The caller frees the path. */
char *sample_path(const struct sample *sample, enum sample_part part);
uint64_t sample_size(const struct sample *sample, enum sample_part part);

struct sample_name {
    uint64_t signature, time; /* the first is a hash */
    size_t stem_size;         /* of what both parts' names share */
    enum sample_part part;
    bool is_unfinished;
};

/* False for the name of any other file. */
bool sample_name_parse(const char *name, struct sample_name *out);
