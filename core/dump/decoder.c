#include "core/dump/decoder.h"

#include <errno.h>
#include <isa-l/igzip_lib.h>
#include <lz4frame.h>
#include <lzma.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

enum { INPUT_SIZE = 128 << 10, WINDOW_SIZE = 4 << 20, LONGEST_MAGIC = 6, LARGEST_WINDOW_LOG = 30 };

/* `used` and `made` come in as the room on each side. */
struct transfer {
    const uint8_t *from;
    uint8_t *to;
    size_t used, made;
    bool ends_frame;
};

struct codec {
    const char *magic;
    void *(*create)(void);
    bool (*run)(void *state, struct transfer *transfer);
    void (*destroy)(void *state);
};

static void *zstd_create(void)
{
    ZSTD_DCtx *state = ZSTD_createDCtx();
    if (state)
        ZSTD_DCtx_setParameter(state, ZSTD_d_windowLogMax, LARGEST_WINDOW_LOG);
    return state;
}

static bool zstd_run(void *state, struct transfer *transfer)
{
    ZSTD_inBuffer in = {transfer->from, transfer->used, 0};
    ZSTD_outBuffer out = {transfer->to, transfer->made, 0};
    const size_t result = ZSTD_decompressStream(state, &out, &in);
    *transfer = (struct transfer){.used = in.pos, .made = out.pos, .ends_frame = !result};
    return !ZSTD_isError(result);
}

static void zstd_destroy(void *state)
{
    ZSTD_freeDCtx(state);
}

static void *lz4_create(void)
{
    LZ4F_dctx *state = NULL;
    LZ4F_createDecompressionContext(&state, LZ4F_VERSION);
    return state;
}

static bool lz4_run(void *state, struct transfer *transfer)
{
    const size_t result = LZ4F_decompress(state, transfer->to, &transfer->made, transfer->from,
                                          &transfer->used, NULL);
    transfer->ends_frame = !result;
    return !LZ4F_isError(result);
}

static void lz4_destroy(void *state)
{
    LZ4F_freeDecompressionContext(state);
}

static bool xz_start(lzma_stream *stream)
{
    return lzma_stream_decoder(stream, UINT64_C(1) << LARGEST_WINDOW_LOG, 0) == LZMA_OK;
}

static void *xz_create(void)
{
    lzma_stream *stream = allocate_zeroed(1, sizeof *stream);
    if (!xz_start(stream))
        memory_failed();
    return stream;
}

static bool xz_run(void *state, struct transfer *transfer)
{
    lzma_stream *stream = state;
    stream->next_in = transfer->from;
    stream->avail_in = transfer->used;
    stream->next_out = transfer->to;
    stream->avail_out = transfer->made;
    const lzma_ret result = lzma_code(stream, LZMA_RUN);
    transfer->used -= stream->avail_in;
    transfer->made -= stream->avail_out;
    transfer->ends_frame = result == LZMA_STREAM_END;
    return transfer->ends_frame ? xz_start(stream) : result == LZMA_OK || result == LZMA_BUF_ERROR;
}

static void xz_destroy(void *state)
{
    lzma_end(state);
    free(state);
}

static void *gzip_start(struct inflate_state *state)
{
    isal_inflate_init(state);
    state->crc_flag = ISAL_GZIP;
    return state;
}

static void *gzip_create(void)
{
    return gzip_start(allocate_zeroed(1, sizeof(struct inflate_state)));
}

static bool gzip_run(void *context, struct transfer *transfer)
{
    struct inflate_state *state = context;
    state->next_in = (uint8_t *)transfer->from;
    state->avail_in = (uint32_t)transfer->used;
    state->next_out = transfer->to;
    state->avail_out = (uint32_t)transfer->made;
    const int result = isal_inflate(state);
    transfer->used -= state->avail_in;
    transfer->made -= state->avail_out;
    transfer->ends_frame = state->block_state == ISAL_BLOCK_FINISH;
    if (transfer->ends_frame)
        gzip_start(state);
    return result >= 0;
}

static bool copy_run(void *state, struct transfer *transfer)
{
    (void)state;
    transfer->used = transfer->made = MIN(transfer->used, transfer->made);
    if (transfer->made)
        memcpy(transfer->to, transfer->from, transfer->made);
    return transfer->ends_frame = true;
}

static const struct codec codecs[] = {
    {"\x28\xb5\x2f\xfd", zstd_create, zstd_run, zstd_destroy},
    {"\x50\x2a\x4d\x18", zstd_create, zstd_run, zstd_destroy}, /* pzstd's skippable first frame */
    {"\x04\x22\x4d\x18", lz4_create, lz4_run, lz4_destroy},
    {"\xfd\x37\x7a\x58\x5a", xz_create, xz_run, xz_destroy},
    {"\x1f\x8b\x08", gzip_create, gzip_run, free},
    {"", NULL, copy_run, free},
};

static const struct codec *codec_for(struct span first_bytes)
{
    const struct codec *codec = codecs;
    while (!span_starts_with(first_bytes, codec->magic))
        codec++;
    return codec;
}

bool is_compressed(struct span first_bytes)
{
    return codec_for(first_bytes)->create;
}

/* Copying a file's bytes would take half as long as decoding lz4 does. */
static void map_next_window(struct decoder *decoder)
{
    const size_t size = MIN(WINDOW_SIZE, decoder->file_size - decoder->consumed);
    const bool is_mapped =
        size && mmap(decoder->buffer, size, PROT_READ, MAP_PRIVATE | MAP_FIXED | MAP_POPULATE,
                     decoder->descriptor, (off_t)decoder->consumed) != MAP_FAILED;
    if (size && !is_mapped)
        decoder->failure = strerror(errno);
    decoder->input = cursor_over((struct span){decoder->buffer, is_mapped ? size : 0});
    decoder->consumed += cursor_left(&decoder->input);
}

static void refill(struct decoder *decoder, size_t at_least)
{
    if (decoder->file_size) {
        map_next_window(decoder);
        return;
    }
    size_t size = 0;
    while (size < at_least) {
        const ssize_t got = read(decoder->descriptor, decoder->buffer + size, INPUT_SIZE - size);
        if (got < 0 && errno != EINTR)
            decoder->failure = strerror(errno);
        if (!got || (got < 0 && errno != EINTR))
            break;
        size += (size_t)MAX(got, 0);
    }
    decoder->consumed += size;
    decoder->input = cursor_over((struct span){decoder->buffer, size});
}

void decoder_init(struct decoder *decoder, int descriptor, uint64_t file_size)
{
    *decoder = (struct decoder){descriptor, file_size, .buffer = reserve_pages(WINDOW_SIZE),
                                .is_between_frames = true};
    if (!decoder->buffer)
        memory_failed();
    refill(decoder, LONGEST_MAGIC);
    decoder->codec = codec_for(cursor_rest(&decoder->input));
    if (decoder->codec->create && !(decoder->state = decoder->codec->create()))
        memory_failed();
}

void decoder_deinit(struct decoder *decoder)
{
    decoder->codec->destroy(decoder->state);
    munmap(decoder->buffer, WINDOW_SIZE);
}

static size_t step(struct decoder *decoder, uint8_t *into, size_t size)
{
    if (!cursor_left(&decoder->input))
        refill(decoder, 1);
    struct transfer transfer = {decoder->input.at, .used = cursor_left(&decoder->input),
                                .made = size};
    transfer.to = into;
    const bool has_input = transfer.used;
    const bool is_sound = decoder->codec->run(decoder->state, &transfer);
    cursor_skip(&decoder->input, transfer.used);
    if (transfer.used || transfer.made)
        decoder->is_between_frames = transfer.ends_frame;
    else
        decoder->is_finished = true;
    if (!is_sound || (decoder->is_finished && has_input))
        decoder->failure = "is corrupt";
    else if (decoder->is_finished && !decoder->is_between_frames)
        decoder->failure = decoder->failure ?: "is cut short";
    decoder->is_finished |= !is_sound;
    return transfer.made;
}

size_t decoder_read(struct decoder *decoder, uint8_t *into, size_t size)
{
    size_t made = 0;
    while (made < size && !decoder->is_finished)
        made += step(decoder, into + made, size - made);
    return made;
}

void decoder_drain(struct decoder *decoder)
{
    do
        refill(decoder, 1);
    while (cursor_left(&decoder->input));
}
