/* bzip2, by a library that is loaded on first use, so that other runs do not wait for it. */
#include <bzlib.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#include "core/dump/codec.h"

static __typeof__(BZ2_bzDecompressInit) *start;
static __typeof__(BZ2_bzDecompress) *decompress;
static __typeof__(BZ2_bzDecompressEnd) *end;

static void load_library(void)
{
    void *library = dlopen("libbz2.so.1", RTLD_NOW);
    if (!library)
        return;
    start = dlsym(library, "BZ2_bzDecompressInit");
    decompress = dlsym(library, "BZ2_bzDecompress");
    end = dlsym(library, "BZ2_bzDecompressEnd");
}

static bz_stream *start_frame(bz_stream *stream)
{
    if (start(stream, 0, 0) != BZ_OK)
        memory_failed();
    return stream;
}

static void *bzip2_create(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    return start && decompress && end ? start_frame(allocate_zeroed(1, sizeof(bz_stream))) : NULL;
}

static bool bzip2_run(void *state, struct transfer *transfer)
{
    bz_stream *stream = state;
    stream->next_in = (char *)transfer->from;
    stream->avail_in = (unsigned)transfer->used;
    stream->next_out = (char *)transfer->to;
    stream->avail_out = (unsigned)transfer->made;
    const int result = decompress(stream);
    transfer->used -= stream->avail_in;
    transfer->made -= stream->avail_out;
    transfer->ends_frame = result == BZ_STREAM_END;
    if (transfer->ends_frame) {
        end(stream);
        start_frame(stream);
    }
    return result >= 0;
}

static void bzip2_destroy(void *state)
{
    if (state)
        end(state);
    free(state);
}

const struct codec bzip2_codec = {
    "bzip2",
    "BZh",
    bzip2_create,
    bzip2_run,
    bzip2_destroy,
    .missing = "bzip2 needs libbz2.so.1; install it, or run 'bzip2 -dc FILE | fastbt -'"};
