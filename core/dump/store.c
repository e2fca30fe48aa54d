#include "core/dump/store.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { UNCACHED_SIZE = 2 * STORE_PAGE_SIZE };

/* Unlike a path found in a core, the one that the user gives may be a pipe. */
static bool open_input(const struct file_resolver *resolver, const char *path, int *descriptor,
                       struct stat *status, struct error *error)
{
    if (strcmp(path, "-") == 0 && isatty(STDIN_FILENO))
        return error_set(error, ERROR_FORMAT, "standard input is a terminal");
    if (strcmp(path, "-") == 0)
        *descriptor = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    else if (stat(path, status) == 0 && S_ISFIFO(status->st_mode))
        *descriptor = open(path, O_RDONLY | O_CLOEXEC);
    else
        return file_open(resolver, path, descriptor, status, error);
    if (*descriptor < 0 || fstat(*descriptor, status))
        return error_from_errno(error, errno);
    return true;
}

bool store_open(struct store *store, const struct file_resolver *resolver, const char *path,
                struct diag *diag, struct error *error)
{
    struct stat status = {0};
    *store = (struct store){.descriptor = -1, .name = path, .diag = diag};
    if (!open_input(resolver, path, &store->descriptor, &status, error))
        return false;
    uint8_t start[8];
    store->is_pipe = !S_ISREG(status.st_mode);
    store->written_at = status.st_mtime;
    if (store->is_pipe) {
        fcntl(store->descriptor, F_SETPIPE_SZ, 1 << 20);
        store->written_at = 0;
    }
    if (store->is_pipe || is_compressed((struct span){
                              start, file_read_at(store->descriptor, start, sizeof start, 0)})) {
        store->stream = stream_create(store->descriptor,
                                      store->is_pipe ? 0 : (uint64_t)status.st_size, path, diag);
        return true;
    }
    posix_fadvise(store->descriptor, 0, 0, POSIX_FADV_RANDOM);
    store->file_size = (uint64_t)status.st_size;
    store->pages = reallocate(NULL, STORE_CACHED_PAGES, STORE_PAGE_SIZE);
    return true;
}

void store_close(struct store *store)
{
    stream_destroy(store->stream);
    if (store->descriptor >= 0)
        close(store->descriptor);
    free(store->pages);
}

/* The longer the file has been read in order, as for notes and deep stacks, the more is read. */
static void load_pages(struct store *store, uint64_t number)
{
    enum { SHORTEST_RUN = 4, MOST_AT_ONCE = 16 };
    if (number != store->run.end)
        store->run.start = number;
    const size_t slot = number % STORE_CACHED_PAGES, length = number - store->run.start;
    const size_t count =
        length < SHORTEST_RUN ? 1 : MIN(MIN(length / 2, MOST_AT_ONCE), STORE_CACHED_PAGES - slot);
    const size_t size = file_read_at(store->descriptor, store->pages + slot * STORE_PAGE_SIZE,
                                     count * STORE_PAGE_SIZE, number * STORE_PAGE_SIZE);
    for (size_t i = 0; i < count; i++) {
        const size_t left = size - MIN(size, i * STORE_PAGE_SIZE);
        /* A failure in one page says nothing of those after it. */
        store->cached[slot + i] = (struct cached_page){
            left || !i ? (number + i + 1) * STORE_PAGE_SIZE : 0, MIN(left, STORE_PAGE_SIZE)};
    }
    store->run.end = number + count;
}

static struct span cached_page(struct store *store, uint64_t number)
{
    const size_t slot = number % STORE_CACHED_PAGES;
    if (store->cached[slot].end != (number + 1) * STORE_PAGE_SIZE)
        load_pages(store, number);
    return (struct span){store->pages + slot * STORE_PAGE_SIZE, store->cached[slot].size};
}

/* For a read that falls short of the size that the file had when it was opened. */
static enum read_status report_lost_bytes(struct store *store, uint64_t offset)
{
    struct stat status;
    if (store->has_lost_bytes)
        return READ_ABSENT;
    store->has_lost_bytes = true;
    if (fstat(store->descriptor, &status) == 0 && (uint64_t)status.st_size < store->file_size)
        diag_warn(store->diag, "%s was cut to %jd bytes while it was being read", store->name,
                  (intmax_t)status.st_size);
    else
        diag_warn(store->diag,
                  "%s cannot be read at byte %ju: it was rewritten, or its disk failed",
                  store->name, offset);
    return READ_ABSENT;
}

enum read_status store_read(struct store *store, uint64_t offset, void *into, size_t size)
{
    if (store->stream)
        return stream_read(store->stream, offset, into, size);
    if (offset > store->file_size || size > store->file_size - offset)
        return READ_ABSENT;
    /* So much would only push the other pages out of the cache. */
    size_t done = size >= UNCACHED_SIZE ? file_read_at(store->descriptor, into, size, offset) : 0;
    while (done < size) {
        const uint64_t at = offset + done;
        const struct span part =
            span_slice(cached_page(store, at / STORE_PAGE_SIZE), at % STORE_PAGE_SIZE, size - done);
        if (!part.size)
            return report_lost_bytes(store, at);
        memcpy((uint8_t *)into + done, part.data, part.size);
        done += part.size;
    }
    return READ_OK;
}
