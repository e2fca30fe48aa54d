#include "core/dump/spill.h"

#include <fcntl.h>
#include <lz4.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/map.h"

enum { LARGEST_PACKED = LZ4_COMPRESSBOUND(SPILL_CHUNK), PLACE_UNIT = 1 << 16, CACHED_CHUNKS = 61 };

struct spill {
    int descriptor;
    uint64_t file_size;
    struct map places; /* by a chunk's number: its offset in the file * PLACE_UNIT + its size */
    struct cached_chunk {
        uint64_t place;
        uint8_t bytes[SPILL_CHUNK];
    } cached[CACHED_CHUNKS];
    char packed[LARGEST_PACKED];
};

const char *spill_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/var/tmp";
}

static struct spill *spill_into(int descriptor)
{
    if (descriptor < 0)
        return NULL;
    struct spill *spill = allocate_zeroed(1, sizeof *spill);
    spill->descriptor = descriptor;
    return spill;
}

struct spill *spill_create(void)
{
    AUTO_FREE char *path = string_format("%s/fastbt-XXXXXX", spill_folder());
    const int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    return spill_into(descriptor);
}

struct spill *spill_create_in_memory(void)
{
    return spill_into(memfd_create("fastbt-spill", MFD_CLOEXEC));
}

uint64_t spill_size(const struct spill *spill)
{
    return spill->file_size;
}

void spill_destroy(struct spill *spill)
{
    if (!spill)
        return;
    close(spill->descriptor);
    map_deinit(&spill->places);
    free(spill);
}

bool spill_put(struct spill *spill, uint64_t offset, const uint8_t chunk[SPILL_CHUNK])
{
    const size_t size = (size_t)LZ4_compress_default((const char *)chunk, spill->packed,
                                                     SPILL_CHUNK, LARGEST_PACKED);
    for (size_t done = 0; done < size;) {
        const ssize_t step = pwrite(spill->descriptor, spill->packed + done, size - done,
                                    (off_t)(spill->file_size + done));
        if (step <= 0)
            return false;
        done += (size_t)step;
    }
    map_put_number(&spill->places, offset / SPILL_CHUNK, spill->file_size * PLACE_UNIT + size);
    spill->file_size += size;
    return true;
}

const uint8_t *spill_get(struct spill *spill, uint64_t offset)
{
    const uint64_t number = offset / SPILL_CHUNK, place = map_get(&spill->places, number).number;
    struct cached_chunk *chunk = &spill->cached[number % CACHED_CHUNKS];
    if (place && chunk->place != place) {
        const size_t size =
            file_read_at(spill->descriptor, spill->packed, place % PLACE_UNIT, place / PLACE_UNIT);
        const int made =
            LZ4_decompress_safe(spill->packed, (char *)chunk->bytes, (int)size, SPILL_CHUNK);
        chunk->place = made == SPILL_CHUNK ? place : 0;
    }
    return place && chunk->place == place ? chunk->bytes + offset % SPILL_CHUNK : NULL;
}
