#include "core/dump/store.h"

#include <fcntl.h>
#include <unistd.h>

#include "core/base/file.h"

const char *store_open(struct store *store, const char *path)
{
    struct stat status;
    *store = (struct store){.descriptor = -1};
    const char *failure = file_open(path, &store->descriptor, &status);
    if (failure)
        return failure;
    posix_fadvise(store->descriptor, 0, 0, POSIX_FADV_RANDOM);
    store->size = (uint64_t)status.st_size;
    store->written_at = status.st_mtime;
    store->pages = reallocate(NULL, STORE_CACHED_PAGES, STORE_PAGE_SIZE);
    return store->size ? NULL : "the file is empty";
}

void store_close(struct store *store)
{
    if (store->descriptor >= 0)
        close(store->descriptor);
    free(store->pages);
}

static struct span cached_page(struct store *store, uint64_t number)
{
    const size_t slot = number % STORE_CACHED_PAGES;
    const uint64_t start = number * STORE_PAGE_SIZE;
    uint8_t *page = store->pages + slot * STORE_PAGE_SIZE;
    if (store->cached[slot].end != start + STORE_PAGE_SIZE)
        store->cached[slot] = (struct cached_page){
            start + STORE_PAGE_SIZE, file_read_at(store->descriptor, page, STORE_PAGE_SIZE, start)};
    return (struct span){page, store->cached[slot].size};
}

enum read_status store_read(struct store *store, uint64_t offset, void *into, size_t size)
{
    if (offset > store->size || size > store->size - offset)
        return READ_ABSENT;
    for (size_t done = 0; done < size;) {
        const uint64_t at = offset + done;
        const struct span part =
            span_slice(cached_page(store, at / STORE_PAGE_SIZE), at % STORE_PAGE_SIZE, size - done);
        if (!part.size)
            return READ_ABSENT;
        memcpy((uint8_t *)into + done, part.data, part.size);
        done += part.size;
    }
    return READ_OK;
}
