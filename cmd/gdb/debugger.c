#include "cmd/gdb/debugger.h"

#include <stdio.h>

#include "cmd/engine/program/source.h"
#include "cmd/print/output.h"
#include "core/base/text.h"
#include "core/dump/dump.h"

bool debugger_error(struct debugger *debugger, const char *format, ...)
{
    if (debugger->silence)
        return false;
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

void debugger_deinit(struct debugger *debugger)
{
    drop_report(debugger);
    buffer_deinit(&debugger->out);
    if (!debugger->is_loaded)
        return;
    say_diagnostics(&debugger->target_diag);
    say_diagnostics(&debugger->session->diag);
    program_deinit(&debugger->program);
    diag_deinit(&debugger->target_diag);
}

/* Like gdb, goes on without an executable that cannot be read. */
static struct binary *open_executable(struct debugger *debugger)
{
    const char *path = debugger->files.executable, *failure;
    struct binary *binary = path ? finder_open(&debugger->session->finder, path, &failure) : NULL;
    if (path && !binary) {
        debugger_error(debugger, "%s: %s.", path, failure);
        debugger->files.executable = NULL;
    }
    return binary;
}

bool debugger_load(struct debugger *debugger)
{
    struct binary *executable = open_executable(debugger);
    const char *failure;
    diag_init(&debugger->target_diag);
    debugger->target_diag.trace = debugger->session->diag.trace;
    debugger->target_diag.progress = debugger->session->diag.progress;
    struct target *target = dump_open(debugger->files.core, &debugger->target_diag, &failure);
    if (!target) {
        diag_deinit(&debugger->target_diag);
        return debugger_error(debugger, "%s: %s.", debugger->files.core, failure);
    }
    program_init(&debugger->program, debugger->session, target, executable);
    debugger->thread = 1;
    debugger->level = 0;
    return debugger->is_loaded = true;
}

void debugger_reload(struct debugger *debugger)
{
    if (!debugger->is_loaded)
        return;
    drop_report(debugger);
    session_store(debugger->session);
    session_deinit(debugger->session);
    settings_start_session(debugger->settings, debugger->session);
    program_reload(&debugger->program, open_executable(debugger));
}

struct program *debugger_program(struct debugger *debugger)
{
    const struct report_options *report = &debugger->settings->report;
    struct program *program = &debugger->program;
    debugger->needs_types = true;
    if (program->options.detail != RECORD_LOCALS || program->options.past_main != report->past_main)
        drop_report(debugger);
    program_set_options(program,
                        (struct stack_options){report->unwind, report->past_main, RECORD_LOCALS});
    return program;
}

bool debugger_frame(struct debugger *debugger, struct frame *out)
{
    if (!debugger->is_loaded)
        return debugger_error(debugger, "No stack.");
    struct call_stack *stack = program_stack(debugger_program(debugger), debugger->thread - 1);
    /* The stack may have become shorter, as by `set backtrace past-main off`. */
    debugger->level = MAX(stack_depth(stack, debugger->level + 1), 1) - 1;
    return stack_frame(stack, debugger->level, out) || debugger_error(debugger, "No stack.");
}

static bool same_options(const struct report_options *a, const struct report_options *b)
{
    return a->past_main == b->past_main && a->arguments == b->arguments && a->locals == b->locals &&
           !memcmp(&a->format, &b->format, sizeof a->format) && a->frame_limit == b->frame_limit &&
           a->only_thread == b->only_thread;
}

const struct report_thread *debugger_stack(struct debugger *debugger, struct report_options options)
{
    options.format = debugger->print;
    options.needs_types = debugger->needs_types;
    options.only_thread = debugger->visits_many_threads ? 0 : debugger->thread;
    if (!debugger->has_report || !same_options(&options, &debugger->report_options)) {
        drop_report(debugger);
        report_build(&debugger->program, &options, &debugger->report);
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
    return (struct text_writer){
        &debugger->out, &debugger->report, debugger->settings->color == COLOR_ALWAYS,
        .drains = !debugger->silence, .shows_only_presence = debugger->shows_only_presence};
}

void print_current_frame(struct debugger *debugger)
{
    const struct report_frame *frame = &debugger_top(debugger)->frames.items[0];
    const struct text_writer writer = debugger_writer(debugger);
    const struct source_location *location = frame->location;
    text_frame(&writer, frame, 0);
    if (!location->file)
        return;
    AUTO_BUFFER line = {0};
    AUTO_BUFFER source = {0};
    const char *failure =
        source_read(location, &source) ?: source_line(&source, location->line, &line);
    if (!failure)
        buffer_format(&debugger->out, "%u\t%s\n", location->line, buffer_text(&line));
    else if (debugger->silence || strcmp(debugger->last_missing_file ?: "", location->file) == 0)
        buffer_format(&debugger->out, "%u\tin %s\n", location->line, location->file);
    else {
        output_flush(&debugger->out);
        fprintf(stderr, "%u\t%s: %s.\n", location->line, location->file, failure);
    }
    debugger->last_missing_file =
        failure ? arena_string(&debugger->settings->arena, location->file) : NULL;
}

void print_current_thread(struct debugger *debugger, const char *opening)
{
    const struct report_thread *thread = debugger_top(debugger);
    buffer_format(&debugger->out, "[%s %u (", opening, thread->number);
    text_thread_id(thread, &debugger->out);
    buffer_string(&debugger->out, ")]\n");
}
