/* backtrace. */
#include "cmd/gdb/context.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/options.h"
#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"

/* The old qualifiers, which have no minus. fastbt has no frame filters. */
static bool take_qualifier(struct debugger *debugger, const char **text)
{
    if (!take_keyword(text, "f|ull"))
        return take_keyword(text, "n|o-filters") || take_keyword(text, "h|ide");
    debugger->settings->report.locals = true;
    return true;
}

static bool take_backtrace_options(struct debugger *debugger, const char **text)
{
    bool unused;
    const struct command_option options[] = {
        {"entry-values", .setting = "print entry-values"},
        {"frame-arguments", .setting = "print frame-arguments"},
        {"frame-info", .setting = "print frame-info"},
        {"raw-frame-arguments", .setting = "print raw-frame-arguments"},
        {"past-main", .setting = "backtrace past-main"},
        {"past-entry", .setting = "backtrace past-entry"},
        {"full", .flag = &debugger->settings->report.locals},
        {"no-filters", .flag = &unused},
        {"hide", .flag = &unused},
        {0}};
    do {
        if (!take_options(debugger, text, options, OPTIONS_END_AT_UNKNOWN))
            return false;
    } while (take_qualifier(debugger, text));
    return true;
}

static void print_levels(struct debugger *debugger, const struct report_thread *thread,
                         struct range levels)
{
    const struct text_writer writer = debugger_writer(debugger);
    AUTO_FRAME_READER reader = {writer.report, thread, .left = levels};
    for (const struct report_frame *frame;
         debugger_goes_on(debugger) && (frame = frame_reader_next(&reader));)
        print_report_frame(debugger, &writer, frame);
}

static void print_end(struct debugger *debugger, const struct report_thread *thread)
{
    const struct text_writer writer = debugger_writer(debugger);
    if (thread->end == STACK_END_CORRUPT && debugger_context_may_be_stale(debugger))
        debugger_print(debugger,
                       "Backtrace stopped: no caller matches this frame (stale context?)");
    else
        text_stack_end(&writer, thread);
}

static bool print_innermost(struct debugger *debugger, struct report_options options,
                            uint64_t count)
{
    /* One more than is shown tells whether the stack ends there. */
    if (count < INT64_MAX)
        options.frame_limit = MIN(count + 1, options.frame_limit ?: UINT64_MAX);
    const struct report_thread *thread = debugger_stack(debugger, options);
    if (!thread)
        return false;
    const size_t total = thread->frames.count + thread->frames_to_come;
    print_levels(debugger, thread, (struct range){0, MIN(total, count)});
    if (count >= total && total != options.frame_limit)
        print_end(debugger, thread);
    return true;
}

/* The report comes after the count, so that it knows how the stack ends. */
static bool print_outermost(struct debugger *debugger, struct report_options options,
                            uint64_t count)
{
    const size_t limit = options.frame_limit ?: SIZE_MAX;
    debugger_drop_report(debugger);
    debugger->last.wants_all_threads = false;
    const size_t total =
        program_stack_depth(debugger_program(debugger), debugger->thread - 1, limit);
    options.frame_limit = 1;
    const struct report_thread *thread = debugger_stack(debugger, options);
    if (!thread)
        return false;
    print_levels(debugger, thread, (struct range){total - MIN(total, count), total});
    if (total != limit)
        print_end(debugger, thread);
    return true;
}

static bool print_backtrace(struct debugger *debugger, const char *arguments)
{
    int64_t count = INT64_MAX;
    if (!take_backtrace_options(debugger, &arguments))
        return false;
    /* Options may follow a plain number too. */
    const char *rest = arguments;
    if (take_number(&rest, &count) && !take_backtrace_options(debugger, &rest))
        return false;
    arguments = *rest ? arguments : rest;
    if (*arguments && !debugger_evaluate_integer(debugger, arguments, &count))
        return false;
    struct report_options options = debugger->settings->report;
    if (!debugger->program)
        return debugger_error(debugger, "No stack.");
    return count < 0 ? print_outermost(debugger, options, -(uint64_t)count)
                     : print_innermost(debugger, options, (uint64_t)count);
}

/* Its options are settings, for one command. */
bool backtrace_command(struct debugger *debugger, const char *arguments)
{
    AUTO_SAVED_SETTINGS saved = save_settings(debugger);
    return print_backtrace(debugger, arguments);
}
