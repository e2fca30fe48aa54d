/* The bytes of a core, by offset: from a plain file, or through a stream.
 *
 * A backtrace touches a few pages of a file that may be gigabytes long, so they are read
 * through a small cache. Unlike a mapping, that costs no read-ahead and cannot fault. */
#pragma once

#include "core/base/file.h"
#include "core/dump/stream.h"

enum { STORE_PAGE_SIZE = 2048, STORE_CACHED_PAGES = 61 };

struct store {
    int descriptor;
    const char *name;
    struct diag *diag;
    struct stream *stream; /* NULL for a plain file */
    bool is_pipe, has_lost_bytes;
    uint64_t file_size;
    int64_t written_at; /* in seconds; 0 if unknown */
    uint8_t *pages;
    struct range run; /* the numbers of the latest pages that were read one after another */
    struct cached_page {
        uint64_t end; /* the offset after the page; 0 for an empty slot */
        size_t size;
    } cached[STORE_CACHED_PAGES];
};

/* "-" is standard input. */
bool store_open(struct store *store, const struct file_resolver *resolver, const char *path,
                struct diag *diag, struct error *error);
void store_close(struct store *store);
enum read_status store_read(struct store *store, uint64_t offset, void *into, size_t size);

/* UINT64_MAX for a stream that has not yet ended. */
static inline uint64_t store_size(const struct store *store)
{
    return store->stream ? stream_size(store->stream) : store->file_size;
}
