/* Copies of a running process's pages. Each is copied once, so that it always reads the same. */
#pragma once

#include "core/base/array.h"
#include "core/base/buffer.h"
#include "core/base/map.h"

/* A zeroed one is empty. */
struct pages {
    struct buffer bytes;
    struct map ends; /* by a page's address, where its copy ends in `bytes` */
};

/* Forgets every copy, and gets room ready for `count` pages, so that copying need not fault. */
void pages_reset(struct pages *pages, size_t count);
/* Copies the pages of a range that are not yet known, from a descriptor of /proc/PID/mem. */
void pages_copy(struct pages *pages, int memory, struct range range);
/* Adds the page at an address. */
void pages_put(struct pages *pages, uint64_t address, const uint8_t *bytes);
/* Whether the address was copied, or has proved unreadable. */
bool pages_know(const struct pages *pages, uint64_t address);
/* The copy from that address to the end of its page, or NULL. It lasts until the next is made. */
const uint8_t *pages_at(const struct pages *pages, uint64_t address);
void pages_deinit(struct pages *pages);
