#include "core/dump/decoder.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/dump/codec.h"

enum { INPUT_SIZE = 128 << 10, WINDOW_SIZE = 4 << 20, LONGEST_MAGIC = 8 };

bool is_compressed(struct span first_bytes)
{
    return codec_for(first_bytes)->name || is_apport_report(first_bytes);
}

/* Copying a file's bytes would take half as long as decoding lz4 does. */
static void map_next_window(struct decoder *decoder)
{
    const size_t size = MIN(WINDOW_SIZE, decoder->file_size - decoder->fetched);
    const bool is_mapped =
        size && mmap(decoder->buffer, size, PROT_READ, MAP_PRIVATE | MAP_FIXED | MAP_POPULATE,
                     decoder->descriptor, (off_t)decoder->fetched) != MAP_FAILED;
    if (size && !is_mapped)
        error_from_errno(&decoder->error, errno);
    decoder->raw = cursor_over((struct span){decoder->buffer, is_mapped ? size : 0});
    decoder->fetched += cursor_left(&decoder->raw);
}

static void fetch(struct decoder *decoder, size_t at_least)
{
    if (decoder->file_size) {
        map_next_window(decoder);
        return;
    }
    size_t size = 0;
    while (size < at_least) {
        const ssize_t got = read(decoder->descriptor, decoder->buffer + size, INPUT_SIZE - size);
        if (got < 0 && errno != EINTR)
            error_from_errno(&decoder->error, errno);
        if (!got || (got < 0 && errno != EINTR))
            break;
        size += (size_t)MAX(got, 0);
    }
    decoder->fetched += size;
    decoder->raw = cursor_over((struct span){decoder->buffer, size});
}

static void note_corruption(struct decoder *decoder)
{
    decoder->is_corrupt = true;
    error_set(&decoder->error, ERROR_DAMAGED, "is corrupt");
}

static struct span extract_from_report(struct decoder *decoder)
{
    size_t size = 0;
    while (size < INPUT_SIZE && !apport_is_finished(&decoder->apport)) {
        if (!cursor_left(&decoder->raw))
            fetch(decoder, 1);
        if (!cursor_left(&decoder->raw))
            break;
        size += apport_extract(&decoder->apport, &decoder->raw, decoder->extracted + size,
                               INPUT_SIZE - size);
    }
    if (!size && decoder->apport.place == APPORT_CORRUPT)
        note_corruption(decoder);
    return (struct span){decoder->extracted, size};
}

static void refill(struct decoder *decoder, size_t at_least)
{
    if (!cursor_left(&decoder->raw))
        fetch(decoder, at_least);
    decoder->input =
        cursor_over(decoder->extracted ? extract_from_report(decoder)
                                       : cursor_bytes(&decoder->raw, cursor_left(&decoder->raw)));
    decoder->consumed = decoder->fetched - cursor_left(&decoder->raw);
}

void decoder_init(struct decoder *decoder, int descriptor, uint64_t file_size)
{
    *decoder = (struct decoder){descriptor, file_size, .buffer = reserve_pages(WINDOW_SIZE),
                                .is_between_frames = true};
    if (!decoder->buffer)
        memory_failed();
    fetch(decoder, LONGEST_MAGIC);
    if (is_apport_report(cursor_rest(&decoder->raw)))
        decoder->extracted = reallocate(NULL, INPUT_SIZE, 1);
    refill(decoder, 1);
    if (decoder->extracted && decoder->apport.place == APPORT_BEFORE_CORE)
        error_set(&decoder->refusal, ERROR_FORMAT,
                  "an apport report with no CoreDump field, as of a script or a package");
    decoder->codec = codec_for(cursor_rest(&decoder->input));
    if (decoder->codec->create && !(decoder->state = decoder->codec->create())) {
        if (!decoder->codec->missing)
            memory_failed();
        error_set(&decoder->refusal, ERROR_UNSUPPORTED, decoder->codec->missing);
    }
    decoder->is_finished = decoder->refusal.code != ERROR_NONE;
}

void decoder_deinit(struct decoder *decoder)
{
    decoder->codec->destroy(decoder->state);
    error_clear(&decoder->error);
    error_clear(&decoder->refusal);
    free(decoder->extracted);
    munmap(decoder->buffer, WINDOW_SIZE);
}

/* xz allows zeros after a frame, and dd and tapes add them to any format. No frame starts with one.
 * Returns whether there were any. */
static bool skip_padding(struct decoder *decoder)
{
    if (!decoder->is_between_frames || decoder->codec->is_unframed)
        return false;
    const struct span rest = cursor_rest(&decoder->input);
    size_t count = 0;
    while (count < rest.size && !rest.data[count])
        count++;
    cursor_skip(&decoder->input, count);
    return count;
}

static size_t step(struct decoder *decoder, uint8_t *into, size_t size)
{
    do {
        if (!cursor_left(&decoder->input))
            refill(decoder, 1);
    } while (skip_padding(decoder));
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
        note_corruption(decoder);
    else if (decoder->is_finished && !decoder->is_between_frames && !decoder->error.code)
        error_set(&decoder->error, ERROR_DAMAGED, "is cut short");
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
        fetch(decoder, 1);
    while (cursor_left(&decoder->raw));
    decoder->input = decoder->raw;
    decoder->consumed = decoder->fetched;
}
