#include "core/live/pages.h"

#include "core/base/file.h"
#include "core/elf/elf.h"

enum { UNREADABLE = 1 }; /* in place of an end */

static uint64_t page_of(uint64_t address)
{
    return address / ELF_PAGE_SIZE * ELF_PAGE_SIZE;
}

static size_t end_of_copy(const struct pages *pages, uint64_t address)
{
    return map_get(&pages->ends, page_of(address)).number;
}

void pages_reset(struct pages *pages, size_t count)
{
    map_deinit(&pages->ends);
    pages->bytes.size = 0;
    if (pages->bytes.capacity < count * ELF_PAGE_SIZE)
        buffer_zeros(&pages->bytes, count * ELF_PAGE_SIZE);
    pages->bytes.size = 0;
}

/* Up to the first page that cannot be read. */
static void copy_run(struct pages *pages, int memory, uint64_t start, size_t size)
{
    const size_t got = file_read_at(memory, buffer_room(&pages->bytes, size), size, start);
    for (size_t done = 0; done + ELF_PAGE_SIZE <= got; done += ELF_PAGE_SIZE)
        map_put_number(&pages->ends, start + done, pages->bytes.size += ELF_PAGE_SIZE);
    if (got < size)
        map_put_number(&pages->ends, page_of(start + got), UNREADABLE);
}

void pages_copy(struct pages *pages, int memory, struct range range)
{
    enum { LONGEST_RUN = 1 << 20 };
    for (uint64_t at = page_of(range.start); at < range.end; at += ELF_PAGE_SIZE) {
        size_t size = 0;
        while (size < range.end - at && size < LONGEST_RUN && !pages_know(pages, at + size))
            size += ELF_PAGE_SIZE;
        if (size)
            copy_run(pages, memory, at, size);
    }
}

void pages_put(struct pages *pages, uint64_t address, const uint8_t *bytes)
{
    buffer_append(&pages->bytes, (struct span){bytes, ELF_PAGE_SIZE});
    map_put_number(&pages->ends, page_of(address), pages->bytes.size);
}

bool pages_know(const struct pages *pages, uint64_t address)
{
    return end_of_copy(pages, address);
}

const uint8_t *pages_at(const struct pages *pages, uint64_t address)
{
    const size_t end = end_of_copy(pages, address);
    return end > UNREADABLE ? pages->bytes.data + end - ELF_PAGE_SIZE + address % ELF_PAGE_SIZE
                            : NULL;
}

void pages_deinit(struct pages *pages)
{
    buffer_deinit(&pages->bytes);
    map_deinit(&pages->ends);
}
