#include "cmd/cli/log_filter.h"

#include "cmd/cli/console.h"
#include "cmd/print/completed_frame.h"
#include "cmd/print/json_report.h"
#include "cmd/print/summary.h"
#include "cmd/trace/reader.h"

/* Lines to add at an offset of the log. */
struct insertion {
    uint64_t offset;
    struct range lines; /* in `added` */
};

struct completion {
    struct log_filter *filter;
    struct log_reader *reader;
    bool wants_reports; /* in place of the log's own text */
    struct source_cache sources;
    struct buffer added, out;
    ARRAY(struct insertion) insertions;
};

static void insert_since(struct completion *completion, size_t start, uint64_t offset)
{
    if (completion->added.size > start)
        array_push(&completion->insertions,
                   (struct insertion){offset, {start, completion->added.size}});
}

static void add_lines(struct completion *completion, const struct passage *passage,
                      const struct logged_trace *logged, const struct resolved_trace *resolved)
{
    struct text_writer writer =
        settings_text_writer(completion->filter->settings, &completion->added, &resolved->report);
    writer.sources = &completion->sources;
    writer.place = frame_at_place(&resolved->report);
    for (size_t i = 0; i < logged->frame_ends.count; i++) {
        const size_t start = completion->added.size;
        /* The others were written while the log paused. */
        if (logged->frame_ends.items[i] > passage->offset)
            text_completed_frame(&writer, &logged->trace, resolved, i);
        insert_since(completion, start, logged->frame_ends.items[i]);
    }
    if (logged->is_complete && logged->trace.is_of_failure) {
        const size_t start = completion->added.size;
        text_summary(&writer);
        insert_since(completion, start, MAX(logged->end, passage->offset));
    }
}

static void print_report(const struct log_filter *filter, struct report *report)
{
    static const struct cause_part harmless = {PART_CONSTANT,
                                               .text = "none known: the text shows no failure"};
    if (!report->summary.sentence)
        report->summary = (struct summary){{CAUSE_NONE, "nothing", .parts = {&harmless, 1}},
                                           .sentence = harmless.text};
    if (filter->settings->is_json) {
        json_print_report(console(), report);
        return;
    }
    AUTO_BUFFER text = {0};
    struct text_writer writer = settings_text_writer(filter->settings, &text, report);
    writer.shows_offsets = true;
    buffer_string(&text, filter->trace_count ? "\n" : "");
    if (filter->settings->is_short)
        text_short(&writer, &(struct short_facts){.has_warnings = true});
    else
        text_report(&writer);
    sink_flush(console(), &text);
}

static void complete_trace(struct completion *completion, const struct passage *passage,
                           const struct logged_trace *logged)
{
    struct log_filter *filter = completion->filter;
    if (completion->wants_reports && !(logged->is_complete && logged->trace.is_of_failure))
        return;
    struct resolved_trace resolved;
    AUTO_ERROR error = {0};
    if (trace_resolve(filter->resolver, &logged->trace, &resolved, &error)) {
        if (completion->wants_reports)
            print_report(filter, &resolved.report);
        else
            add_lines(completion, passage, logged, &resolved);
        array_each (warning, &resolved.report.warnings)
            diag_warn(session_diag(filter->session), "%s", *warning);
        filter->verdict.doubts |= resolved.report.verdict.doubts;
    } else {
        diag_warn(session_diag(filter->session), "a trace was left as it is: %s", error.message);
        filter->verdict.doubts |= DOUBT_ENDED_EARLY;
    }
    filter->trace_count += logged->is_complete;
    resolved_trace_deinit(&resolved);
}

/* Added lines start on a line of their own, and end as the one before them does. */
static void append_added(struct span lines, struct buffer *out)
{
    const struct span text = buffer_span(out);
    const struct span ending = span_slice(text, text.size - MIN(text.size, 2), 2);
    const bool has_returns = span_equal(ending, span_of_string("\r\n"));
    if (text.size && text.data[text.size - 1] != '\n' && text.data[text.size - 1] != '\r')
        buffer_byte(out, '\n');
    for (size_t i = 0; i < lines.size; i++) {
        if (has_returns && lines.data[i] == '\n')
            buffer_byte(out, '\r');
        buffer_byte(out, lines.data[i]);
    }
}

static void take_passage(void *context, const struct passage *passage)
{
    struct completion *completion = context;
    completion->added.size = completion->insertions.count = 0;
    array_each (logged, &passage->traces)
        complete_trace(completion, passage, *logged);
    array_sort_by_key(&completion->insertions);
    struct cursor text = cursor_over(completion->wants_reports ? (struct span){0} : passage->text);
    uint64_t offset = passage->offset;
    array_each (insertion, &completion->insertions) {
        const struct range lines = insertion->lines;
        buffer_append(&completion->out, cursor_bytes(&text, insertion->offset - offset));
        append_added(
            span_slice(buffer_span(&completion->added), lines.start, lines.end - lines.start),
            &completion->out);
        offset = insertion->offset;
    }
    buffer_append(&completion->out, cursor_rest(&text));
    sink_flush(console(), &completion->out);
    if (passage->traces.count)
        sink_say_diagnostics(console(), session_diag(completion->filter->session));
}

struct completion *completion_start(struct log_filter *filter, bool wants_reports)
{
    struct completion *completion = allocate_zeroed(1, sizeof *completion);
    completion->filter = filter;
    completion->wants_reports = wants_reports;
    completion->reader =
        log_reader_create((struct passage_sink){take_passage, completion}, filter->has_executable);
    trace_resolver_pass_main(filter->resolver, !wants_reports);
    return completion;
}

void completion_feed(struct completion *completion, struct span text)
{
    log_reader_feed(completion->reader, text);
}

void completion_finish(struct completion *completion)
{
    log_reader_finish(completion->reader);
    source_cache_deinit(&completion->sources);
    buffer_deinit(&completion->added);
    buffer_deinit(&completion->out);
    array_deinit(&completion->insertions);
    free(completion);
}

bool filter_log(struct log_filter *filter, const struct text_input *input, struct error *error)
{
    struct completion *completion =
        completion_start(filter, filter->settings->is_json || filter->settings->is_short);
    completion_feed(completion, buffer_span(&input->head));
    const bool is_whole =
        input->has_ended || log_reader_read(completion->reader, input->descriptor, error);
    completion_finish(completion);
    return is_whole;
}
