/* What `lz4 -l` writes, which liblz4's frame API does not read: a magic number, then blocks that
 * each follow their 32-bit size and hold up to 8 MB ("Legacy frame" in lz4_Frame_format.md). */
#include <lz4.h>
#include <stdlib.h>

#include "core/base/buffer.h"
#include "core/dump/codec.h"

enum { MAGIC = 0x184c2102, BLOCK_SIZE = 8 << 20, SIZE_FIELD = 4 };

struct legacy {
    struct buffer packed; /* a size, and as much of its block as has come */
    struct cursor ready;
    bool is_cut;
    uint8_t block[BLOCK_SIZE];
};

static void *legacy_create(void)
{
    return allocate_zeroed(1, sizeof(struct legacy));
}

static void gather(struct buffer *packed, struct cursor *in, size_t goal)
{
    if (packed->size < goal)
        buffer_append(packed, cursor_bytes(in, MIN(goal - packed->size, cursor_left(in))));
}

/* The start of a block that is cut. liblz4 fails if asked for more than there is, so bisect. */
static int unpack_start(const char *from, char *to, int size)
{
    int good = 0;
    for (int bad = BLOCK_SIZE + 1; bad - good > 1;) {
        const int goal = good + (bad - good) / 2;
        if (LZ4_decompress_safe_partial(from, to, size, goal, goal) == goal)
            good = goal;
        else
            bad = goal;
    }
    return LZ4_decompress_safe_partial(from, to, size, good, good);
}

static bool unpack(struct legacy *legacy)
{
    const char *from = (const char *)legacy->packed.data + SIZE_FIELD;
    const int size = (int)(legacy->packed.size - SIZE_FIELD);
    char *to = (char *)legacy->block;
    const int made = legacy->is_cut ? unpack_start(from, to, size)
                                    : LZ4_decompress_safe(from, to, size, BLOCK_SIZE);
    legacy->ready = cursor_over((struct span){legacy->block, (size_t)MAX(made, 0)});
    legacy->packed.size = 0;
    return made >= 0 || legacy->is_cut;
}

static bool read_block(struct legacy *legacy, struct cursor *in)
{
    struct buffer *packed = &legacy->packed;
    const bool is_at_end = !cursor_left(in);
    gather(packed, in, SIZE_FIELD);
    if (packed->size < SIZE_FIELD)
        return true;
    const uint64_t size = span_element(buffer_span(packed), 0, SIZE_FIELD);
    if (size == MAGIC || !size) {
        packed->size = 0;
        return true;
    }
    if (size > LZ4_COMPRESSBOUND(BLOCK_SIZE))
        return false;
    gather(packed, in, SIZE_FIELD + size);
    legacy->is_cut = is_at_end;
    return (packed->size < SIZE_FIELD + size && !is_at_end) || unpack(legacy);
}

static bool is_only_padding(struct span bytes)
{
    return bytes.size < SIZE_FIELD && !span_element(bytes, 0, bytes.size);
}

static bool legacy_run(void *state, struct transfer *transfer)
{
    struct legacy *legacy = state;
    struct cursor in = cursor_over((struct span){transfer->from, transfer->used});
    const bool is_sound = cursor_left(&legacy->ready) || read_block(legacy, &in);
    const struct span made =
        cursor_bytes(&legacy->ready, MIN(transfer->made, cursor_left(&legacy->ready)));
    if (made.size)
        memcpy(transfer->to, made.data, made.size);
    transfer->used -= cursor_left(&in);
    transfer->made = made.size;
    transfer->ends_frame = !legacy->is_cut && is_only_padding(buffer_span(&legacy->packed));
    return is_sound;
}

static void legacy_destroy(void *state)
{
    buffer_deinit(&((struct legacy *)state)->packed);
    free(state);
}

const struct codec lz4_legacy_codec = {"lz4",      "\x02\x21\x4c\x18", legacy_create,
                                       legacy_run, legacy_destroy,     .is_unframed = true};
