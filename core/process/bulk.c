#include "core/process/bulk.h"

#include "core/elf/elf.h"

size_t bulk_read(struct bulk_reader *reader, uint64_t address, void *into, size_t size)
{
    struct target *target = reader->target;
    size_t done = 0;
    if (target->operations->read_shared &&
        target->operations->read_shared(target, address, into, size, &done))
        return done;
    pthread_mutex_lock(&reader->lock);
    while (done < size) {
        const size_t step = MIN(size - done, ELF_PAGE_SIZE - (address + done) % ELF_PAGE_SIZE);
        if (target_read(target, address + done, (uint8_t *)into + done, step) != READ_OK)
            break;
        done += step;
    }
    pthread_mutex_unlock(&reader->lock);
    return done;
}
