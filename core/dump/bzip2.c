/* bzip2, by a library that is loaded on first use. */
#include <bzlib.h>
#include <stdlib.h>

#include "core/base/library.h"
#include "core/dump/codec.h"

#define LIBBZ2_FUNCTIONS(each)                                                                     \
    each(BZ2_bzDecompressInit) each(BZ2_bzDecompress) each(BZ2_bzDecompressEnd)

struct libbz2 {
    LIBBZ2_FUNCTIONS(LIBRARY_MEMBER)
};

static const struct libbz2 *libbz2(void)
{
    static const char *const names[] = {LIBBZ2_FUNCTIONS(LIBRARY_NAME) NULL};
    static struct library library = {SONAME_bz2, .names = names};
    return library_functions(&library);
}

static bz_stream *start_frame(bz_stream *stream)
{
    if (libbz2()->BZ2_bzDecompressInit(stream, 0, 0) != BZ_OK)
        memory_failed();
    return stream;
}

static void *bzip2_create(void)
{
    return libbz2() ? start_frame(allocate_zeroed(1, sizeof(bz_stream))) : NULL;
}

static bool bzip2_run(void *state, struct transfer *transfer)
{
    bz_stream *stream = state;
    stream->next_in = (char *)transfer->from;
    stream->avail_in = (unsigned)transfer->used;
    stream->next_out = (char *)transfer->to;
    stream->avail_out = (unsigned)transfer->made;
    const int result = libbz2()->BZ2_bzDecompress(stream);
    transfer->used -= stream->avail_in;
    transfer->made -= stream->avail_out;
    transfer->ends_frame = result == BZ_STREAM_END;
    if (transfer->ends_frame) {
        libbz2()->BZ2_bzDecompressEnd(stream);
        start_frame(stream);
    }
    return result >= 0;
}

static void bzip2_destroy(void *state)
{
    if (state)
        libbz2()->BZ2_bzDecompressEnd(state);
    free(state);
}

const struct codec bzip2_codec = {"bzip2",
                                  "BZh",
                                  bzip2_create,
                                  bzip2_run,
                                  bzip2_destroy,
                                  .missing = "bzip2 needs " SONAME_bz2
                                             "; install it, or run 'bzip2 -dc FILE | fastbt -'"};
