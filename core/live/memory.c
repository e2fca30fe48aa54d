/* Reading a running process: from the snapshot if that has the page, and else from the process. */
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "core/live/state.h"

enum { MOST_KEPT_WHILE_HELD = 4 << 20 };

void backing_close(struct backing *backing)
{
    if (backing->pagemap >= 0)
        close(backing->pagemap);
    if (backing->file >= 0)
        close(backing->file);
    *backing = (struct backing){-1, -1, 0};
}

/* Neither present nor swapped: bits 63 and 62 of its entry, in proc_pid_pagemap(5). */
static bool is_untouched(struct live *live, uint64_t page)
{
    if (live->backing.pagemap < 0) {
        AUTO_FREE char *path = string_format("/proc/%" PRIu32 "/pagemap", live->lead);
        live->backing.pagemap = open(path, O_RDONLY | O_CLOEXEC);
    }
    uint64_t entry;
    const uint64_t place = page / (uint64_t)getpagesize() * sizeof entry;
    return file_read_at(live->backing.pagemap, &entry, sizeof entry, place) == sizeof entry &&
           !(entry >> 62);
}

/* The file that a region maps, or -1. */
static int backing_file(struct live *live, const struct region *region,
                        const struct mapping *mapping)
{
    struct backing *backing = &live->backing;
    if (backing->file_start == region->address)
        return backing->file;
    if (backing->file >= 0)
        close(backing->file);
    backing->file = -1;
    backing->file_start = region->address;
    AUTO_FREE char *link = string_format("/proc/%" PRIu32 "/map_files/%" PRIx64 "-%" PRIx64,
                                         live->lead, mapping->range.start, mapping->range.end);
    AUTO_FREE char *path = string_format("%s%s", live->files.root_name, mapping->path);
    const struct file_resolver *resolver = &live->paths->resolver;
    struct stat status;
    if (!file_open(NULL, link, &backing->file, &status, NULL) &&
        !file_status(resolver, path, &status) && status.st_ino == region->offset)
        file_open(resolver, path, &backing->file, &status, NULL);
    return backing->file;
}

/* Reading such a page through the process would add it to the process. */
static bool read_untouched(struct live *live, const struct region *region, uint64_t page,
                           uint8_t bytes[ELF_PAGE_SIZE])
{
    if (!is_untouched(live, page))
        return false;
    memset(bytes, 0, ELF_PAGE_SIZE);
    const struct mapping *mapping = target_mapping_at(&live->target, page);
    return mapping ? file_read_at(backing_file(live, region, mapping), bytes, ELF_PAGE_SIZE,
                                  mapping->offset + page - mapping->range.start)
                   : region->offset == ZERO_FILLED;
}

/* Nothing changes in a process that the user holds, so its pages need not be kept. */
static void fetch_while_held(struct live *live, const struct region *region, uint64_t page)
{
    if (live->later.bytes.size >= MOST_KEPT_WHILE_HELD)
        pages_reset(&live->later, 0);
    uint8_t bytes[ELF_PAGE_SIZE];
    if (read_untouched(live, region, page, bytes))
        pages_put(&live->later, page, bytes);
    else
        pages_copy(&live->later, live->now.memory, (struct range){page, page + 1});
}

static const uint8_t *bytes_at(struct live *live, uint64_t address, bool *is_later)
{
    const struct region *region = target_region_at(&live->target, address);
    if (!region || !region->held_size)
        return NULL;
    if (pages_know(&live->now.pages, address))
        return pages_at(&live->now.pages, address);
    const bool is_held = live->tracer.is_running;
    struct pages *pages = is_held && !live->stops_all ? &live->now.pages : &live->later;
    if (is_held && live->stops_all && !pages_know(pages, address))
        fetch_while_held(live, region, address / ELF_PAGE_SIZE * ELF_PAGE_SIZE);
    pages_copy(pages, live->now.memory, (struct range){address, address + 1});
    *is_later |= !is_held;
    return pages_at(pages, address);
}

enum read_status read_live_memory(struct target *target, uint64_t address, void *into, size_t size)
{
    bool is_later = false, is_read = true;
    size_t done = 0;
    while (done < size && is_read) {
        const size_t step = MIN(size - done, ELF_PAGE_SIZE - (address + done) % ELF_PAGE_SIZE);
        const uint8_t *bytes = bytes_at((struct live *)target, address + done, &is_later);
        is_read = bytes != NULL;
        if (is_read)
            memcpy((uint8_t *)into + done, bytes, step);
        done += step;
    }
    if (is_later)
        target_note_later(target, address, done);
    return is_read ? READ_OK : READ_ABSENT;
}
