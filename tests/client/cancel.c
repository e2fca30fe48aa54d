/* cancel PROGRAM CORE DEBUG-FOLDER COUNT: cancels a first report at so many moments, spread over
 * its length. Each time, the same program must then give the whole report. */
#include <unistd.h>

#include "tests/client/client.h"

struct canceller {
    struct cancel cancel;
    double delay, time; /* in milliseconds */
};

static void *cancel_later(void *context)
{
    struct canceller *canceller = context;
    usleep((useconds_t)(canceller->delay * 1000));
    canceller->time = clock_milliseconds();
    cancel_request(&canceller->cancel);
    return NULL;
}

static void append_report(const struct report *report, struct buffer *out)
{
    buffer_format(out, "%s %u %zu\n", report->summary.signature, report->verdict.doubts,
                  report->warnings.count);
    array_each (thread, &report->threads) {
        array_each (frame, &thread->frames) {
            buffer_format(out, "%jx %s %s:%u", frame->pc, frame->location->function ?: "",
                          frame->location->file ?: "", frame->location->line);
            for (uint32_t i = 0; i < frame->argument_count; i++)
                buffer_format(out, " %s=%s", frame->variables[i].name, frame->variables[i].value);
        }
    }
}

static bool read_report(struct program *program, struct buffer *out)
{
    const struct report_options options = {
        .arguments = ARGUMENTS_SCALARS, .summary = true, .format = FORMAT_DEFAULTS};
    CLEANUP(report_deinit) struct report report;
    AUTO_ERROR error = {0};
    if (report_build(program, &options, &report, &error))
        append_report(&report, out);
    CHECK(error.code == ERROR_NONE || error.code == ERROR_CANCELLED);
    return error.code == ERROR_NONE;
}

void check_cancelling(char *const *words)
{
    const uint64_t count = strtoull(words[3], NULL, 10);
    AUTO_BUFFER expected = {0};
    double length = 0, longest_wait = 0;
    uint64_t cancelled = 0;
    for (uint64_t i = 0; i <= count; i++) {
        struct canceller canceller = {.delay = length * ((double)i - 1) / (double)count};
        struct session *session = start_session(words[2], &canceller.cancel);
        struct program *program = open_core(session, words[1], words[0]);
        AUTO_BUFFER text = {0};
        if (!i) {
            const double start = clock_milliseconds();
            CHECK(read_report(program, &expected));
            length = clock_milliseconds() - start;
        } else {
            pthread_t thread;
            CHECK(!pthread_create(&thread, NULL, cancel_later, &canceller));
            const bool is_whole = read_report(program, &text);
            const double end = clock_milliseconds();
            pthread_join(thread, NULL);
            longest_wait = MAX(longest_wait, end - canceller.time);
            cancelled += !is_whole;
            cancel_reset(&canceller.cancel);
            CHECK(is_whole || read_report(program, &text));
            CHECK(span_equal(buffer_span(&text), buffer_span(&expected)));
        }
        program_close(program);
        session_release(session);
    }
    CHECK(cancelled > 0);
    fprintf(findings, "%ju of %ju were cancelled; the longest wait was %.1f ms, of %.1f ms\n",
            cancelled, count, longest_wait, length);
}
