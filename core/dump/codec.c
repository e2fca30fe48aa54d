#include "core/dump/codec.h"

#include <isa-l/igzip_lib.h>
#include <lz4frame.h>
#include <lzma.h>
#include <stdlib.h>
#include <zstd.h>

enum { LARGEST_WINDOW_LOG = 30 };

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
    transfer->ends_frame = true;
    return true;
}

static const struct codec *const codecs[] = {
    &(const struct codec){"zstd", "\x28\xb5\x2f\xfd", zstd_create, zstd_run,
                          .destroy = zstd_destroy},
    /* pzstd's skippable first frame */
    &(const struct codec){"zstd", "\x50\x2a\x4d\x18", zstd_create, zstd_run,
                          .destroy = zstd_destroy},
    &(const struct codec){"lz4", "\x04\x22\x4d\x18", lz4_create, lz4_run, .destroy = lz4_destroy},
    &(const struct codec){"xz", "\xfd\x37\x7a\x58\x5a", xz_create, xz_run, .destroy = xz_destroy},
    &(const struct codec){"gzip", "\x1f\x8b\x08", gzip_create, gzip_run, .destroy = free},
    &bzip2_codec,
    &lz4_legacy_codec,
    &(const struct codec){.magic = "", .run = copy_run, .destroy = free, .is_unframed = true},
};

const struct codec *codec_for(struct span first_bytes)
{
    const struct codec *const *codec = codecs;
    while (!span_starts_with(first_bytes, (*codec)->magic))
        codec++;
    return *codec;
}
