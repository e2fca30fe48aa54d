/* A core's bytes in order, from a pipe or out of a compressed file or an apport report. The format
 * is known by its first bytes, and several frames may follow each other. */
#pragma once

#include "core/base/error.h"
#include "core/dump/apport.h"

struct decoder {
    int descriptor;
    uint64_t file_size; /* 0 for a pipe */
    const struct codec *codec;
    void *state;
    uint8_t *buffer;
    struct cursor raw; /* in `buffer` */
    uint64_t fetched;  /* into `buffer` so far */
    struct apport apport;
    uint8_t *extracted;  /* from an apport report; NULL for anything else */
    struct cursor input; /* for the codec */
    uint64_t consumed;   /* of the file or pipe */
    bool is_between_frames, is_finished;
    bool is_corrupt;      /* unlike a cut, that puts the bytes before it in doubt */
    struct error error;   /* why it finished early, in words that follow "the stream" */
    struct error refusal; /* why it could not start */
};

bool is_compressed(struct span first_bytes);
void decoder_init(struct decoder *decoder, int descriptor, uint64_t file_size);
void decoder_deinit(struct decoder *decoder);
/* Returns less than `size` only at the end. */
size_t decoder_read(struct decoder *decoder, uint8_t *into, size_t size);
/* Reads what is left without decoding it, so that a pipe's writer is not killed. */
void decoder_drain(struct decoder *decoder);
