#include "core/live/pages.h"

#include <unistd.h>

#include "core/base/file.h"
#include "core/elf/elf.h"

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
    pages->stopped_size = SIZE_MAX;
}

static bool copy_run(struct pages *pages, uint64_t start, size_t size)
{
    const size_t got = file_read_at(pages->memory, buffer_room(&pages->bytes, size), size, start);
    for (size_t done = 0; done + ELF_PAGE_SIZE <= got; done += ELF_PAGE_SIZE)
        map_put_number(&pages->ends, start + done, pages->bytes.size += ELF_PAGE_SIZE);
    return got == size;
}

void pages_copy(struct pages *pages, struct range range)
{
    enum { LONGEST_RUN = 1 << 20 };
    range.end = MIN(range.end, INT64_MAX); /* pread's offsets are signed */
    for (uint64_t at = page_of(range.start); at < range.end;) {
        size_t size = 0;
        while (at + size < range.end && size < LONGEST_RUN && !end_of_copy(pages, at + size))
            size += ELF_PAGE_SIZE;
        if (size && !copy_run(pages, at, size))
            return;
        at += size ?: ELF_PAGE_SIZE;
    }
}

bool pages_read(struct pages *pages, uint64_t address, void *into, size_t size)
{
    for (size_t done = 0, step; done < size; done += step) {
        const uint64_t at = address + done, left_in_page = ELF_PAGE_SIZE - at % ELF_PAGE_SIZE;
        if (!end_of_copy(pages, at))
            pages_copy(pages, (struct range){at, saturating_add(at, size - done)});
        const size_t end = end_of_copy(pages, at);
        if (!end)
            return false;
        step = MIN(size - done, left_in_page);
        memcpy((uint8_t *)into + done, pages->bytes.data + end - left_in_page, step);
    }
    return true;
}

bool pages_saw_stopped(const struct pages *pages, uint64_t address)
{
    const size_t end = end_of_copy(pages, address);
    return end && end <= pages->stopped_size;
}

void pages_deinit(struct pages *pages)
{
    if (pages->memory >= 0)
        close(pages->memory);
    buffer_deinit(&pages->bytes);
    map_deinit(&pages->ends);
}
