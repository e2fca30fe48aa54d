/* A log, which must come out as it went in, with the same traces however it arrives. */
#include "cmd/trace/reader.h"
#include "tests/fuzz/fuzz.h"

struct outcome {
    struct buffer text, traces;
};

static void take(void *context, const struct passage *passage)
{
    struct outcome *outcome = context;
    if (passage->offset != outcome->text.size)
        abort();
    buffer_append(&outcome->text, passage->text);
    array_each (each, &passage->traces) {
        const struct logged_trace *logged = *each;
        if (logged->frame_ends.count != logged->trace.frames.count ||
            logged->end > outcome->text.size)
            abort();
        array_each (frame, &logged->trace.frames) {
            buffer_string(&outcome->traces, frame->module ?: "");
            buffer_string(&outcome->traces, frame->symbol ?: "");
            buffer_string(&outcome->traces, frame->function ?: "");
            buffer_append(&outcome->traces, frame->build_id);
            buffer_uleb(&outcome->traces, frame->offset);
        }
        buffer_string(&outcome->traces, logged->trace.failure.message ?: "");
        buffer_uleb(&outcome->traces, logged->end);
    }
}

static struct outcome read_in_parts(struct span log, size_t part_size)
{
    struct outcome outcome = {0};
    struct log_reader *reader =
        log_reader_create((struct passage_sink){take, &outcome}, log.size % 2);
    for (size_t at = 0; at < log.size; at += part_size)
        log_reader_feed(reader, span_slice(log, at, part_size));
    log_reader_finish(reader);
    if (!span_equal(buffer_span(&outcome.text), log))
        abort();
    buffer_deinit(&outcome.text);
    return outcome;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* A longer line ends the open traces at a moment that depends on its parts. */
    const struct span log = {data, MIN(size, 64 << 10)};
    struct outcome whole = read_in_parts(log, size), parted = read_in_parts(log, 1 + size / 17);
    if (!span_equal(buffer_span(&whole.traces), buffer_span(&parted.traces)))
        abort();
    buffer_deinit(&whole.traces);
    buffer_deinit(&parted.traces);
    return 0;
}
