/* Reading much of a target's memory, on several threads and past its caches where it allows that.
 */
#pragma once

#include <pthread.h>

#include "core/process/target.h"

struct bulk_reader {
    struct target *target;
    pthread_mutex_t lock; /* for any other use of the target while threads read it */
};

#define BULK_READER_OF(read_target)                                                                \
    {                                                                                              \
        .target = (read_target), .lock = PTHREAD_MUTEX_INITIALIZER                                 \
    }

/* Returns how much of the start of the range could be read. */
size_t bulk_read(struct bulk_reader *reader, uint64_t address, void *into, size_t size);
