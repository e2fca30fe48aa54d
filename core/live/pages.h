/* Copies of a running process's pages. Each is copied once, so that it always reads the same. */
#pragma once

#include "core/base/array.h"
#include "core/base/buffer.h"
#include "core/base/map.h"

struct pages {
    int memory; /* /proc/PID/mem */
    struct buffer bytes;
    struct map ends;     /* by a page's address, where its copy ends in `bytes` */
    size_t stopped_size; /* of the bytes that were copied before the process went on */
};

/* Forgets every copy, and gets room ready for `count` pages, so that copying need not fault. */
void pages_reset(struct pages *pages, size_t count);
/* Copies the pages of a range that are not yet copied, up to the first that cannot be read. */
void pages_copy(struct pages *pages, struct range range);
bool pages_read(struct pages *pages, uint64_t address, void *into, size_t size);
/* Whether the address was copied while the process stood still. */
bool pages_saw_stopped(const struct pages *pages, uint64_t address);
/* Also closes `memory`. */
void pages_deinit(struct pages *pages);
