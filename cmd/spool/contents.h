/* What a spool holds, and which of it goes when room is needed. */
#pragma once

#include "cmd/spool/sample.h"

/* A crash that the spool holds. A collector may have taken either of its files. */
struct held_crash {
    uint64_t time, signature;
    uint64_t bug; /* its signature and its program; 0 until bug_of is asked */
    struct held_file {
        const char *path; /* NULL if there is none */
        uint64_t size;    /* on the disk */
        bool must_go;
    } files[SAMPLE_PARTS];
};

struct contents {
    ARRAY(struct held_crash) crashes; /* oldest first */
    struct arena arena;
};

void contents_deinit(struct contents *contents);
/* Call it with the spool's lock held. Removes the files that a killed writer left. */
bool contents_list(struct contents *contents, const char *folder, struct error *error);
/* Adds a crash that is about to be written, as the newest. */
struct held_crash *contents_add(struct contents *contents, const struct sample *sample);
/* How many of the others have a report of the newest one's bug. */
uint32_t contents_count_samples(struct contents *contents);

/* Sets `must_go` until the rest fits in `limit` bytes. The newest crash's files may get it too. */
void contents_choose_evictions(struct contents *contents, uint64_t limit);
