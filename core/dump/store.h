/* The bytes of a core file, by offset.
 *
 * A backtrace touches a few pages of a file that may be gigabytes long, so they are read one at a
 * time through a small cache. Unlike a mapping, that costs no read-ahead and cannot fault. */
#pragma once

#include "core/base/diag.h"

enum read_status { READ_OK, READ_ABSENT, READ_NOT_KEPT };

enum { STORE_PAGE_SIZE = 4096, STORE_CACHED_PAGES = 61 };

struct store {
    int descriptor;
    uint64_t size;
    int64_t written_at; /* in seconds; 0 if unknown */
    uint8_t *pages;
    struct cached_page {
        uint64_t end; /* the offset after the page; 0 for an empty slot */
        size_t size;
    } cached[STORE_CACHED_PAGES];
};

/* NULL, or why it failed. */
const char *store_open(struct store *store, const char *path);
void store_close(struct store *store);
enum read_status store_read(struct store *store, uint64_t offset, void *into, size_t size);
