/* backtrace, thread and info threads. */
#include "cmd/gdb/stack.h"
#include "cmd/gdb/apply.h"
#include "cmd/gdb/commands.h"
#include "cmd/gdb/context.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/options.h"
#include "cmd/gdb/values.h"
#include "core/base/pattern.h"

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

/* A number, or a convenience variable. It may follow "1.", the number of the only inferior. */
static bool take_thread_number(struct debugger *debugger, const char **text, int64_t *out)
{
    if (strncmp(*text, "1.", 2) == 0)
        *text += 2;
    if (**text != '$')
        return take_number(text, out);
    const size_t length = 1 + strcspn(*text + 1, SPACES "-");
    AUTO_FREE char *name = string_trimmed(*text + 1, length - 1);
    const struct expression_scope scope = debugger_scope(debugger);
    AUTO_VALUE *value = convenience_read(&scope, name, NULL);
    if (!value || !value_to_integer(&scope, value, out, NULL))
        return false;
    *text += length + strspn(*text + length, SPACES);
    return true;
}

/* Appends the places of the threads with such numbers. True if the last number is among them. */
static bool select_threads(struct debugger *debugger, uint64_t first, uint64_t last, u64_array *out)
{
    u64_array places = {0};
    bool has_last = false;
    debugger_list_threads(debugger, &places);
    array_each (place, &places) {
        const uint32_t number = debugger_thread_number(debugger, *place);
        if (number >= first && number <= last)
            array_push(out, *place);
        has_last |= number == last;
    }
    array_deinit(&places);
    return has_last;
}

/* Numbers and ranges such as "1 3-5", as places in the target. Those that are no threads are
 * reported and left out. */
static bool take_thread_list(struct debugger *debugger, const char **text, u64_array *out)
{
    const char *start = *text;
    for (int64_t first, last; **text != '-';) {
        if (take_keyword(text, "1.*") || take_keyword(text, "*")) {
            debugger_list_threads(debugger, out);
            continue;
        }
        if (!take_thread_number(debugger, text, &first))
            break;
        last = (int64_t) - (uint64_t)first;
        if (**text == '-' && (*text)[-1] != ' ')
            take_number(text, &last);
        const uint64_t end = -(uint64_t)last;
        if (!select_threads(debugger, (uint64_t)MAX(first, 1), end, out) || !first)
            debugger_warn(debugger, "Unknown thread %ju", end);
    }
    return *text != start;
}

bool take_apply_flags(struct debugger *debugger, const char **text, bool is_for_frames,
                      struct apply_flags *out)
{
    *out = (struct apply_flags){0};
    struct command_option options[] = {{"q", .flag = &out->is_quiet},
                                       {"c", .flag = &out->goes_on},
                                       {"s", .flag = &out->is_silent},
                                       {"past-main", .setting = "backtrace past-main"},
                                       {"past-entry", .setting = "backtrace past-entry"},
                                       {0}};
    if (!is_for_frames) {
        options[3] = (struct command_option){"ascending", .flag = &out->ascends};
        options[4] = (struct command_option){0};
    }
    if (!take_options(debugger, text, options, OPTIONS_END_AT_UNKNOWN))
        return false;
    return !out->goes_on || !out->is_silent ||
           debugger_error(debugger, "%s apply: -c and -s are mutually exclusive",
                          is_for_frames ? "frame" : "thread");
}

bool run_applied(struct debugger *debugger, struct apply_flags flags, const char *command,
                 size_t start)
{
    const size_t heading_end = debugger->out.size;
    debugger->control.silence += flags.is_silent;
    debugger->control.catchers += flags.goes_on;
    const bool succeeded = run_command(debugger, command);
    debugger->control.catchers -= flags.goes_on;
    debugger->control.silence -= flags.is_silent;
    if (flags.is_silent && (!succeeded || debugger->out.size == heading_end))
        debugger->out.size = MIN(start, debugger->out.size);
    return (succeeded || flags.goes_on || flags.is_silent) && debugger_goes_on(debugger);
}

static bool apply_to_current(struct debugger *debugger, struct apply_flags flags,
                             const char *command)
{
    const struct text_writer writer = debugger_writer(debugger);
    const size_t start = debugger->out.size;
    const struct report_thread thread = debugger_thread_at(debugger, debugger->thread);
    if (!flags.is_quiet)
        text_thread_heading(&writer, &thread);
    return run_applied(debugger, flags, command, start);
}

/* Then one report of all is faster than one for each. */
static bool are_most_threads(struct debugger *debugger, const u64_array *threads)
{
    return threads->count > 1 && threads->count >= debugger_thread_count(debugger) / 2;
}

static bool apply_to(struct debugger *debugger, const u64_array *threads, struct apply_flags flags,
                     const char *command)
{
    const uint32_t selected = debugger->thread;
    const size_t level = debugger->level;
    bool succeeded = true;
    debugger->last.wants_all_threads = are_most_threads(debugger, threads);
    /* A command may have unloaded the program. */
    for (size_t i = 0; i < threads->count && threads->items[i] <= debugger_thread_count(debugger) &&
                       succeeded && !debugger->control.has_quit;
         i++) {
        debugger->thread = (uint32_t)threads->items[i];
        debugger->level = 0;
        succeeded = apply_to_current(debugger, flags, command);
    }
    debugger->thread = selected <= debugger_thread_count(debugger) ? selected : 1;
    debugger->level = level;
    debugger->last.wants_all_threads = false;
    return succeeded;
}

static bool apply_command(struct debugger *debugger, const char *arguments)
{
    u64_array threads = {0};
    const bool is_all = take_keyword(&arguments, "a|ll");
    if (!is_all && !take_thread_list(debugger, &arguments, &threads))
        return *arguments ? debugger_error(debugger, "Invalid thread ID: %s", arguments)
                          : debugger_error(debugger, "Please specify a thread ID list");
    struct apply_flags flags;
    bool succeeded = take_apply_flags(debugger, &arguments, false, &flags);
    if (succeeded && !*arguments)
        succeeded = debugger_error(debugger, "Please specify a command %s",
                                   is_all ? "at the end of 'thread apply all'"
                                          : "following the thread ID list");
    u64_array all = {0};
    debugger_list_threads(debugger, &all);
    for (size_t i = 0; is_all && i < all.count; i++)
        array_push(&threads, all.items[flags.ascends ? i : all.count - 1 - i]);
    array_deinit(&all);
    succeeded = succeeded && apply_to(debugger, &threads, flags, arguments);
    array_deinit(&threads);
    return succeeded;
}

static bool find_threads(struct debugger *debugger, const char *text)
{
    bool has_match = false;
    if (!*text)
        return debugger_error(debugger, "Command requires an argument.");
    AUTO_ERROR error = {0};
    AUTO_PATTERN *pattern = pattern_compile(text, PATTERN_BASIC, &error);
    if (!pattern)
        return debugger_fail(debugger, &error);
    for (size_t i = 0; i < debugger_thread_count(debugger); i++) {
        const struct report_thread thread = debugger_thread_at(debugger, i + 1);
        AUTO_BUFFER id = {0};
        text_thread_id(&thread, &id);
        const char *const kinds[] = {"name", "id"}, *const texts[] = {thread.name,
                                                                      buffer_text(&id)};
        for (size_t j = 0; j < COUNT_OF(kinds); j++)
            if (texts[j] && pattern_matches(pattern, texts[j])) {
                debugger_print(debugger, "Thread %u has target %s '%s'", thread.number, kinds[j],
                               texts[j]);
                has_match = true;
            }
    }
    if (!pattern_check(pattern, &error))
        return debugger_fail(debugger, &error);
    if (!has_match)
        debugger_print(debugger, "No threads match '%s'", text);
    return true;
}

bool thread_command(struct debugger *debugger, const char *arguments)
{
    int64_t number;
    if (take_keyword(&arguments, "a|pply"))
        return debugger_run_on_threads(debugger, apply_command, arguments);
    if (take_keyword(&arguments, "f|ind"))
        return find_threads(debugger, arguments);
    if (!*arguments && !debugger->program)
        return debugger_error(debugger, "No thread selected");
    if (!*arguments) {
        print_current_thread(debugger, "Current thread is");
        return true;
    }
    if (!take_thread_number(debugger, &arguments, &number) || *arguments)
        return debugger_error(debugger, "Invalid thread ID: %s", arguments);
    uint32_t place = (uint32_t)debugger_thread_count(debugger);
    while (place && debugger_thread_number(debugger, place) != number)
        place--;
    if (!place)
        return debugger_error(debugger, "Unknown thread %jd.", number);
    debugger_leave_context(debugger);
    debugger->thread = place;
    debugger_leave_context(debugger); /* `thread apply` may have left one here */
    debugger->level = 0;
    print_current_thread(debugger, "Switching to thread");
    print_current_frame(debugger);
    return true;
}

static void print_thread_table(struct debugger *debugger, const u64_array *places,
                               bool shows_global_ids)
{
    const uint32_t selected = debugger->thread;
    AUTO_BUFFER id = {0};
    int width = 17;
    array_each (place, places) {
        id.size = 0;
        const struct report_thread thread = debugger_thread_at(debugger, *place);
        text_thread_id_and_name(&thread, &id);
        width = MAX(width, (int)id.size);
    }
    buffer_format(&debugger->out, "  Id   %s%-*s Frame \n", shows_global_ids ? "GId  " : "", width,
                  "Target Id");
    array_each (place, places) {
        debugger->thread = (uint32_t)*place;
        const struct report_thread *thread = debugger_top(debugger);
        if (!thread)
            break;
        id.size = 0;
        text_thread_id_and_name(thread, &id);
        const uint32_t number = debugger_thread_number(debugger, *place);
        buffer_format(&debugger->out, "%c %-4u ", *place == selected ? '*' : ' ', number);
        if (shows_global_ids)
            buffer_format(&debugger->out, "%-4u ", number);
        buffer_format(&debugger->out, "%-*s ", width, buffer_text(&id));
        print_unnumbered_frame(debugger, &thread->frames.items[0], INFO_LOCATION);
    }
    debugger->thread = selected;
}

static bool list_threads(struct debugger *debugger, const char *arguments)
{
    u64_array places = {0};
    const bool shows_global_ids = take_keyword(&arguments, "-g|id");
    const char *list = arguments;
    if (!take_thread_list(debugger, &arguments, &places))
        debugger_list_threads(debugger, &places);
    debugger_sort_threads(debugger, &places);
    if (places.count && !*arguments) {
        debugger->last.wants_all_threads = are_most_threads(debugger, &places);
        print_thread_table(debugger, &places, shows_global_ids);
    } else if (!*arguments) {
        buffer_format(&debugger->out, *list ? "No threads match '%s'.\n" : "No threads.%s\n", list);
    }
    array_deinit(&places);
    return !*arguments || debugger_error(debugger, "Invalid thread ID: %s", arguments);
}

bool info_threads_command(struct debugger *debugger, const char *arguments)
{
    return debugger_run_on_threads(debugger, list_threads, arguments);
}
