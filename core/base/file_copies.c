#include "core/base/file_copies.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/map.h"

enum {
    SMALLEST_FILE = 1 << 20,
    LARGEST_COPY = 8 << 10,
    NEIGHBOURHOOD = 256,
    MOST_COPIES = 256,
    SLOT_COUNT = 512,
    /* Beyond 64, the kernel enlarges the table, which takes milliseconds if there are threads. */
    HIGHEST_DESCRIPTOR = 47,
};

struct copy {
    const uint8_t *original;
    size_t size;
    uint8_t bytes[];
};

struct file_copies {
    int descriptor;
    struct span mapping;
    pthread_mutex_t lock; /* for adding; a copy is whole before it is in a slot */
    _Atomic bool is_closed;
    size_t count;
    struct copy *_Atomic slots[SLOT_COUNT];
};

struct file_copies *file_copies_create(int descriptor, struct span mapping)
{
    if (mapping.size < SMALLEST_FILE || descriptor <= STDERR_FILENO ||
        descriptor > HIGHEST_DESCRIPTOR) {
        close(descriptor);
        return NULL;
    }
    struct file_copies *copies = allocate_zeroed(1, sizeof *copies);
    copies->descriptor = descriptor;
    copies->mapping = mapping;
    pthread_mutex_init(&copies->lock, NULL);
    return copies;
}

void file_copies_destroy(struct file_copies *copies)
{
    if (!copies)
        return;
    for (size_t i = 0; i < SLOT_COUNT; i++)
        free(copies->slots[i]);
    close(copies->descriptor);
    free(copies);
}

/* The slot that has these bytes, or the empty one where they belong. */
static struct copy *_Atomic *slot_for(struct file_copies *copies, struct span bytes)
{
    for (size_t at = hash_mix(0, (uintptr_t)bytes.data);; at++) {
        struct copy *_Atomic *slot = &copies->slots[at % SLOT_COUNT];
        const struct copy *copy = *slot;
        if (!copy || (copy->original == bytes.data && copy->size == bytes.size))
            return slot;
    }
}

static struct copy *read_copy(const struct file_copies *copies, struct span bytes)
{
    struct copy *copy = reallocate(NULL, 1, sizeof *copy + bytes.size);
    *copy = (struct copy){bytes.data, bytes.size};
    const uint64_t offset = (uint64_t)(bytes.data - copies->mapping.data);
    if (file_read_at(copies->descriptor, copy->bytes, bytes.size, offset) == bytes.size)
        return copy;
    free(copy);
    return NULL;
}

static const struct copy *find_or_add(struct file_copies *copies, struct span bytes)
{
    /* In this order: what is missing once it is closed stays so. */
    const bool was_closed = copies->is_closed;
    const struct copy *known = *slot_for(copies, bytes);
    if (known || was_closed)
        return known;
    pthread_mutex_lock(&copies->lock);
    struct copy *_Atomic *slot = slot_for(copies, bytes);
    if (!*slot && !copies->is_closed) {
        *slot = read_copy(copies, bytes);
        copies->is_closed = !*slot || ++copies->count == MOST_COPIES;
    }
    const struct copy *copy = *slot;
    pthread_mutex_unlock(&copies->lock);
    return copy;
}

static bool is_worth_copying(const struct file_copies *copies, struct span bytes)
{
    return copies && bytes.size && bytes.size <= LARGEST_COPY &&
           (uintptr_t)bytes.data - (uintptr_t)copies->mapping.data <=
               copies->mapping.size - bytes.size;
}

struct span file_copy_of(struct file_copies *copies, struct span bytes)
{
    const struct copy *copy = is_worth_copying(copies, bytes) ? find_or_add(copies, bytes) : NULL;
    return copy ? (struct span){copy->bytes, bytes.size} : bytes;
}

struct span file_copy_near(struct file_copies *copies, struct span bytes)
{
    if (!is_worth_copying(copies, bytes))
        return bytes;
    const size_t offset = (size_t)(bytes.data - copies->mapping.data);
    const size_t lead = offset % NEIGHBOURHOOD;
    const struct span around =
        span_slice(copies->mapping, offset - lead, roundup(lead + bytes.size, NEIGHBOURHOOD));
    return span_slice(file_copy_of(copies, around), lead, bytes.size);
}
