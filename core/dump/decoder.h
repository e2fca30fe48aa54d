/* A core's bytes in order, from a pipe or out of zstd, lz4, xz or gzip. The format is known by its
 * first bytes, and several frames may follow each other. */
#pragma once

#include "core/base/cursor.h"

struct decoder {
    int descriptor;
    uint64_t file_size; /* 0 for a pipe */
    const struct codec *codec;
    void *state;
    uint8_t *buffer;
    struct cursor input;
    uint64_t consumed; /* of the file or pipe */
    bool is_between_frames, is_finished;
    const char *failure; /* why it finished early */
};

bool is_compressed(struct span first_bytes);
void decoder_init(struct decoder *decoder, int descriptor, uint64_t file_size);
void decoder_deinit(struct decoder *decoder);
/* Returns less than `size` only at the end. */
size_t decoder_read(struct decoder *decoder, uint8_t *into, size_t size);
/* Reads what is left without decoding it, so that a pipe's writer is not killed. */
void decoder_drain(struct decoder *decoder);
