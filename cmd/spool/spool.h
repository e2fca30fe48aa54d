/* The spool: a private folder with a few samples of each bug, and a limit on its size. Any number
 * of processes may add to it at once. */
#pragma once

#include "cmd/spool/sample.h"

struct spool {
    const char *folder;
    uint32_t megabytes, samples;  /* the second is for each signature of each program */
    void (*after_eviction)(void); /* is called once each has been logged; may be NULL */
};

/* Makes the folder if it is missing. Returns its absolute path, for the caller to free; or NULL,
 * after saying why it is unfit. */
char *spool_prepare(const struct spool *spool, struct sink *sink);

enum spool_result { SPOOL_KEPT, SPOOL_HAS_ENOUGH, SPOOL_LACKS_CORE, SPOOL_FAILED };

/* Says what became of the sample. */
enum spool_result spool_add(const struct spool *spool, const struct sample *sample);
