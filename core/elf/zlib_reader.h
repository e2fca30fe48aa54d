/* A zlib stream (RFC 1950), read from its start or from a restart point.
 *
 * A deflate block needs nothing from earlier ones but the last 32 KB of their output (RFC 1951,
 * section 2), so that window and the block's position are enough to start reading there. */
#pragma once

#include "core/base/array.h"
#include "core/base/cursor.h"

enum { ZLIB_HEADER_SIZE = 2, ZLIB_WINDOW_SIZE = 32 << 10, POINT_SUMS = 9 };

struct restart_point {
    uint64_t offset;       /* of the block's first byte in the contents */
    uint64_t bit;          /* of its header in the stream */
    const uint8_t *window; /* NULL at the stream's start */
    uint32_t window_crc;
    /* These two are for the cache; see inflater.h. */
    uint32_t sums[POINT_SUMS]; /* of the chunks that follow; 0 where one is not known */
    bool is_stored;
};
typedef ARRAY(struct restart_point) restart_point_array;

#define STREAM_START ((struct restart_point){.bit = ZLIB_HEADER_SIZE * 8})

struct zlib_reader {
    struct span stream;
    struct inflate_state *state;
    uint64_t offset; /* of the next byte of the contents */
    bool has_ended;

    /* A point is sought at the end of each block that is being read when `offset` passes a multiple
     * of this; 0 for none. */
    uint64_t interval;
    uint64_t next_due;
    bool stops_at_block_end;
    uint8_t *window;
    struct restart_point found; /* the latest, until it is taken */
};

/* Points rest on fields of ISA-L's state whose meaning it does not promise. This tries them on
 * known streams; if it fails, no point may be sought or used. */
bool zlib_reader_can_restart(void);

uint32_t zlib_window_crc(const uint8_t *window);

/* Reads on from the point up to `offset`. False if the point is damaged or the stream breaks; the
 * reader must be closed either way. */
bool zlib_reader_open(struct zlib_reader *reader, struct span stream,
                      const struct restart_point *point, uint64_t offset);
/* From here on, sets `found` about once in that many bytes. A point's window is made of what is
 * read after this call, so the next multiple of the interval must be 32 KB away. */
void zlib_reader_seek_points(struct zlib_reader *reader, uint64_t interval);
/* Moves `found`, if there is one, to the end of `points`. */
void zlib_reader_take_point(struct zlib_reader *reader, restart_point_array *points);
/* Frees the points and their windows. */
void restart_points_deinit(restart_point_array *points);
void zlib_reader_close(struct zlib_reader *reader);
/* Returns how many bytes it made: fewer at the stream's end, and 0 if it met an error. */
size_t zlib_read(struct zlib_reader *reader, uint8_t *into, size_t size);
/* More than the few symbols that ISA-L holds back when its input runs out can make. */
enum { ZLIB_STALLED_SIZE = 32 << 10 };
/* Reads towards a block that is said to end at `bit`, and sets `has_ended` there. Until then it
 * makes ZLIB_STALLED_SIZE bytes fewer than `size`. Returns 0 with `has_ended` unset if the stream
 * breaks, or no block ends there. */
size_t zlib_read_up_to(struct zlib_reader *reader, uint64_t bit, uint8_t *into, size_t size);
/* How many bytes of the stream have been used. */
size_t zlib_reader_consumed(const struct zlib_reader *reader);
/* The checksum that follows a stream that has ended. False if it is cut off. */
bool zlib_reader_trailer(const struct zlib_reader *reader, uint32_t *out);
