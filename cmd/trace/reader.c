#include "cmd/trace/reader.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "cmd/trace/assembler.h"
#include "cmd/trace/scan.h"
#include "core/base/buffer.h"
#include "core/base/diag.h"

enum {
    READ_SIZE = 128 << 10,   /* it stays in the processor's cache */
    HISTORY_SIZE = 16 << 10, /* where a trace's heading is looked for */
    LONGEST_LINE = 64 << 10, /* a longer one is only passed on */
    /* Past these, the open traces are ended. */
    MOST_HELD_BYTES = 16 << 20,
    MOST_HELD_FRAMES = MAX_TRACE_FRAMES / 2,
    MOST_HELD_TRACES = 1000,
    /* In milliseconds: how long lines wait for the rest of their trace, and the silence that ends
       it. */
    LONGEST_HOLD = 100,
    PAUSE_TO_END = 2000,
};

struct log_reader {
    struct passage_sink sink;
    struct assembler assembler;
    struct buffer text;    /* history, then what is held, then a line that has no end yet */
    uint64_t offset;       /* of that text in the log */
    size_t given, scanned; /* where its second and third parts start */
    double held_since;
    bool is_in_long_line;
};

struct log_reader *log_reader_create(struct passage_sink sink, bool has_executable)
{
    struct log_reader *reader = allocate_zeroed(1, sizeof *reader);
    reader->sink = sink;
    assembler_init(&reader->assembler, has_executable);
    return reader;
}

static struct span text_between(const struct log_reader *reader, size_t start, size_t end)
{
    return span_slice(buffer_span(&reader->text), start, end - start);
}

static void give_passage(struct log_reader *reader)
{
    struct passage passage = {text_between(reader, reader->given, reader->scanned),
                              .offset = reader->offset + reader->given};
    array_each (trace, &reader->assembler.traces)
        if (trace->logged.trace.frames.count)
            array_push(&passage.traces, &trace->logged);
    if (passage.text.size || passage.traces.count)
        reader->sink.take(reader->sink.context, &passage);
    array_deinit(&passage.traces);
    reader->given = reader->scanned;
    assembler_drop_complete(&reader->assembler);
}

/* Lines end in LF, CRLF or a lone CR. The size of the first, without its ending. */
static size_t first_line_size(struct span text)
{
    size_t size = 0;
    /* In steps, or a log with one kind of ending would be searched to its end for the other. */
    for (struct span part; (part = span_slice(text, size, 256)).size; size += part.size) {
        const uint8_t *feed = memchr(part.data, '\n', part.size);
        const uint8_t *end = memchr(part.data, '\r', feed ? (size_t)(feed - part.data) : part.size);
        if (end || feed)
            return (size_t)((end ?: feed) - text.data);
    }
    return size;
}

/* The size of all its lines that have an ending. */
static size_t ended_size(struct span text)
{
    size_t size = 0;
    for (size_t end = text.size; end && !size;) {
        const size_t start = end - MIN(end, 256);
        const struct span part = span_slice(text, start, end - start);
        const size_t in_part = MAX(last_offset_of(part, '\n') + 1, last_offset_of(part, '\r') + 1);
        size = in_part ? start + in_part : 0;
        end = start;
    }
    return size;
}

static void take_line(struct log_reader *reader, size_t limit)
{
    const size_t start = reader->scanned;
    struct cursor in = cursor_over(text_between(reader, start, limit));
    const struct span text = cursor_bytes(&in, first_line_size(cursor_rest(&in)));
    scan_text(&in, "\r");
    scan_text(&in, "\n");
    reader->scanned = limit - cursor_left(&in);
    const struct placed_line line = {text, reader->offset + start, reader->offset + reader->scanned,
                                     text_between(reader, start - MIN(start, HISTORY_SIZE), start)};
    if (!reader->is_in_long_line && text.size <= LONGEST_LINE)
        assembler_take_line(&reader->assembler, &line);
    reader->is_in_long_line = false;
}

static bool holds_too_much(const struct log_reader *reader)
{
    const struct assembler *assembler = &reader->assembler;
    return reader->scanned - reader->given + assembler->arena.total > MOST_HELD_BYTES ||
           assembler->frame_count > MOST_HELD_FRAMES || assembler->traces.count > MOST_HELD_TRACES;
}

static void scan_lines(struct log_reader *reader, size_t limit)
{
    struct assembler *assembler = &reader->assembler;
    while (reader->scanned < limit) {
        if (!assembler->open_count && !reader->is_in_long_line) {
            const struct span rest = text_between(reader, reader->scanned, limit);
            uint32_t forms;
            const size_t clue = clue_find(&assembler->clues, rest, 0, &forms);
            reader->scanned += forms ? ended_size(span_slice(rest, 0, clue)) : rest.size;
            if (!forms)
                break;
        }
        take_line(reader, limit);
        if (holds_too_much(reader))
            assembler_close_all(assembler);
        if (assembler->traces.count && !assembler->open_count)
            give_passage(reader);
    }
}

static void take_new_text(struct log_reader *reader)
{
    struct buffer *text = &reader->text;
    if (reader->given == reader->scanned)
        reader->held_since = clock_milliseconds();
    struct span rest = text_between(reader, reader->scanned, text->size);
    /* A last CR may be half of an ending. */
    if (rest.size && rest.data[rest.size - 1] == '\r')
        rest.size--;
    scan_lines(reader, reader->scanned + ended_size(rest));
    if (text->size - reader->scanned > LONGEST_LINE + 1) {
        reader->scanned = text->size - 1;
        reader->is_in_long_line = true;
        assembler_close_all(&reader->assembler);
    }
    if (!reader->assembler.open_count)
        give_passage(reader);
    if (reader->given < 2 * (size_t)HISTORY_SIZE)
        return;
    const size_t dropped = reader->given - HISTORY_SIZE;
    text->size -= dropped;
    memmove(text->data, text->data + dropped, text->size);
    reader->offset += dropped;
    reader->given -= dropped;
    reader->scanned -= dropped;
}

void log_reader_feed(struct log_reader *reader, struct span bytes)
{
    for (size_t at = 0; at < bytes.size; at += READ_SIZE) {
        buffer_append(&reader->text, span_slice(bytes, at, READ_SIZE));
        take_new_text(reader);
    }
}

static bool is_silent_for(int descriptor, int milliseconds)
{
    return poll(&(struct pollfd){descriptor, .events = POLLIN}, 1, milliseconds) == 0;
}

/* Waits for more of an open trace, and meanwhile gives out what has been held for long enough. */
static void await_rest(struct log_reader *reader, int descriptor)
{
    const double held_for = clock_milliseconds() - reader->held_since;
    if (!is_silent_for(descriptor, held_for < LONGEST_HOLD ? LONGEST_HOLD - (int)held_for : 0))
        return;
    give_passage(reader);
    if (is_silent_for(descriptor, PAUSE_TO_END)) {
        assembler_close_all(&reader->assembler);
        give_passage(reader);
    }
}

bool log_reader_read(struct log_reader *reader, int descriptor, struct error *error)
{
    for (;;) {
        if (reader->assembler.open_count)
            await_rest(reader, descriptor);
        const ssize_t size = read(descriptor, buffer_room(&reader->text, READ_SIZE), READ_SIZE);
        if (size == 0)
            return true;
        if (size > 0) {
            reader->text.size += (size_t)size;
            take_new_text(reader);
        } else if (errno == EAGAIN) {
            is_silent_for(descriptor, -1);
        } else if (errno != EINTR) {
            return error_from_errno(error, errno);
        }
    }
}

void log_reader_finish(struct log_reader *reader)
{
    scan_lines(reader, reader->text.size);
    assembler_close_all(&reader->assembler);
    give_passage(reader);
    assembler_deinit(&reader->assembler);
    buffer_deinit(&reader->text);
    free(reader);
}
