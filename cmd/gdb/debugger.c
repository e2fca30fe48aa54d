#include "cmd/gdb/debugger.h"

#include <stdio.h>

#include "cmd/engine/program/source.h"
#include "cmd/print/output.h"
#include "core/base/text.h"

bool debugger_error(struct debugger *debugger, const char *format, ...)
{
    AUTO_BUFFER line = {0};
    va_list arguments;
    va_start(arguments, format);
    append_printable_vformat(&line, format, arguments);
    va_end(arguments);
    output_flush(&debugger->out);
    fprintf(stderr, "%s\n", buffer_text(&line));
    return false;
}

static void drop_report(struct debugger *debugger)
{
    if (debugger->has_report)
        report_deinit(&debugger->report);
    debugger->has_report = false;
}

void debugger_unload(struct debugger *debugger)
{
    drop_report(debugger);
    if (!debugger->is_loaded)
        return;
    debugger->is_loaded = false;
    crash_close(&debugger->crash);
    finish_session(&debugger->session);
}

bool debugger_load(struct debugger *debugger)
{
    settings_start_session(debugger->settings, &debugger->session);
    const char *failure;
    /* Like gdb, go on without an executable that cannot be read. */
    if (debugger->files.executable &&
        !finder_open(&debugger->session.finder, debugger->files.executable, &failure)) {
        debugger_error(debugger, "%s: %s.", debugger->files.executable, failure);
        debugger->files.executable = NULL;
    }
    AUTO_FREE char *message = crash_open(&debugger->crash, &debugger->session, debugger->files.core,
                                         debugger->files.executable);
    debugger->is_loaded = true;
    debugger->thread = debugger->thread ?: 1;
    if (message)
        debugger_unload(debugger);
    return !message || debugger_error(debugger, "%s.", message);
}

static bool same_options(const struct report_options *a, const struct report_options *b)
{
    return a->past_main == b->past_main && a->arguments == b->arguments && a->locals == b->locals &&
           a->elements == b->elements && a->frame_limit == b->frame_limit &&
           a->only_thread == b->only_thread;
}

const struct report_thread *debugger_stack(struct debugger *debugger, struct report_options options)
{
    options.only_thread = debugger->visits_many_threads ? 0 : debugger->thread;
    if (!debugger->has_report || !same_options(&options, &debugger->report_options)) {
        drop_report(debugger);
        report_build(&debugger->crash, &options, &debugger->report);
        debugger->has_report = true;
        debugger->report_options = options;
    }
    return &debugger->report.threads.items[options.only_thread ? 0 : debugger->thread - 1];
}

const struct report_thread *debugger_top(struct debugger *debugger)
{
    struct report_options options = debugger->settings->report;
    options.frame_limit = 1;
    options.locals = false;
    return debugger_stack(debugger, options);
}

struct text_writer debugger_writer(struct debugger *debugger)
{
    return (struct text_writer){&debugger->out, &debugger->report,
                                debugger->settings->color == COLOR_ALWAYS, .drains = true,
                                .shows_only_presence = debugger->shows_only_presence};
}

void print_current_frame(struct debugger *debugger)
{
    const struct frame *frame = &debugger_top(debugger)->frames.items[0];
    const struct text_writer writer = debugger_writer(debugger);
    const struct spot *spot = frame->spot;
    text_frame(&writer, frame, 0);
    if (!spot->file)
        return;
    AUTO_BUFFER line = {0};
    AUTO_BUFFER source = {0};
    const char *failure = source_read(spot, &source) ?: source_line(&source, spot->line, &line);
    if (!failure)
        buffer_format(&debugger->out, "%u\t%s\n", spot->line, buffer_text(&line));
    else if (strcmp(debugger->last_missing_file ?: "", spot->file) == 0)
        buffer_format(&debugger->out, "%u\tin %s\n", spot->line, spot->file);
    else {
        output_flush(&debugger->out);
        fprintf(stderr, "%u\t%s: %s.\n", spot->line, spot->file, failure);
    }
    debugger->last_missing_file = failure ? arena_string(&debugger->arena, spot->file) : NULL;
}

void print_current_thread(struct debugger *debugger, const char *opening)
{
    const struct report_thread *thread = debugger_top(debugger);
    buffer_format(&debugger->out, "[%s %u (", opening, thread->number);
    text_thread_id(thread, &debugger->out);
    buffer_string(&debugger->out, ")]\n");
}
