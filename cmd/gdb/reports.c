/* The reports from which commands print stacks and frames. */
#include "cmd/gdb/files.h"
#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"

void debugger_drop_report(struct debugger *debugger)
{
    report_deinit(&debugger->last.report);
    debugger->last.exists = false;
    arena_deinit(&debugger->last.lines);
}

/* Compares the members before the labels' options and after them, which have no padding between. */
static bool same_format(const struct format_options *a, const struct format_options *b)
{
    const size_t start = offsetof(struct format_options, letter);
    const size_t end = offsetof(struct format_options, hide_addresses) + sizeof a->hide_addresses;
    return !memcmp(a, b, offsetof(struct format_options, labels)) &&
           a->labels.max_offset == b->labels.max_offset &&
           a->labels.shows_line == b->labels.shows_line &&
           !memcmp((const char *)a + start, (const char *)b + start, end - start);
}

static bool same_options(const struct report_options *a, const struct report_options *b)
{
    return a->past_main == b->past_main && a->arguments == b->arguments && a->locals == b->locals &&
           a->no_printers == b->no_printers && a->raw_arguments == b->raw_arguments &&
           same_format(&a->format, &b->format) && a->frame_limit == b->frame_limit &&
           a->finds_owners == b->finds_owners;
}

const struct report_thread *debugger_stack(struct debugger *debugger, struct report_options options)
{
    struct last_report *last = &debugger->last;
    options.no_scripts = true;
    options.format = debugger_with_printers(debugger, debugger->print);
    options.only_stacks = true;
    options.finds_owners = debugger_writer(debugger).uses_color;
    options.deep_stacks = DEEP_STACKS_IN_BATCHES;
    /* Only once for each command: what it runs for every thread may want reports of several kinds.
     */
    options.only_thread =
        last->wants_all_threads && !options.format.printers ? 0 : debugger->thread;
    last->wants_all_threads = false;
    const struct report_options *held = &last->report.options;
    if (!last->exists || !same_options(&options, held) ||
        (held->only_thread && held->only_thread != options.only_thread)) {
        debugger_drop_report(debugger);
        last->exists = report_build(debugger_program(debugger), &options, &last->report, NULL);
        if (!last->exists) {
            report_deinit(&last->report);
            return NULL;
        }
    }
    const size_t count = last->report.threads.count;
    return &last->report.threads.items[MIN(debugger->thread, count) - 1];
}

const struct report_thread *debugger_top(struct debugger *debugger)
{
    struct report_options options = debugger->settings->report;
    options.frame_limit = 1;
    options.locals = false;
    return debugger_stack(debugger, options);
}

bool debugger_describe(struct debugger *debugger, const struct frame_facts *frame,
                       struct report_options options, struct report *report,
                       struct report_frame *out)
{
    options.format = debugger_with_printers(debugger, debugger->print);
    options.finds_owners = debugger_writer(debugger).uses_color;
    AUTO_ERROR error = {0};
    return report_build_frame(debugger->program, frame->id, &options, report, out, &error) ||
           debugger_fail(debugger, &error);
}
