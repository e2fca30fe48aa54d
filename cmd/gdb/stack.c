/* backtrace, thread and info threads. */
#include "cmd/gdb/stack.h"
#include "cmd/gdb/apply.h"
#include "cmd/gdb/commands.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/setting.h"
#include "cmd/gdb/values.h"
#include "core/base/pattern.h"

/* An option's "on" or "off" may be left out. */
static bool take_switch(const char **text)
{
    return take_keyword(text, "on") || !take_keyword(text, "of|f");
}

/* One that stands for a setting of `set print`. */
static bool take_print_option(struct debugger *debugger, const char **text, const char *name)
{
    const struct setting *setting = take_setting(print_settings, &name);
    const size_t length = strcspn(*text, SPACES);
    AUTO_FREE char *value = string_trimmed(*text, length);
    *text += length + strspn(*text + length, SPACES);
    return store_setting(debugger, setting, value, NULL);
}

static bool take_backtrace_options(struct debugger *debugger, const char **text)
{
    struct report_options *options = &debugger->settings->report;
    for (bool is_valid = true; is_valid;) {
        if (take_keyword(text, "f|ull") || take_keyword(text, "-fu|ll"))
            options->locals = true;
        else if (take_keyword(text, "-past-m|ain"))
            options->past_main = take_switch(text);
        else if (take_keyword(text, "-past-e|ntry"))
            take_switch(text);
        else if (take_keyword(text, "-r|aw-frame-arguments"))
            options->raw_arguments = take_switch(text);
        else if (take_keyword(text, "-frame-a|rguments"))
            is_valid = take_print_option(debugger, text, "frame-arguments");
        else if (take_keyword(text, "-e|ntry-values"))
            is_valid = take_print_option(debugger, text, "entry-values");
        else if (take_keyword(text, "-frame-i|nfo"))
            is_valid = take_print_option(debugger, text, "frame-info");
        else if (!take_keyword(text, "n|o-filters") && !take_keyword(text, "-n|o-filters") &&
                 !take_keyword(text, "hide") && !take_keyword(text, "-h|ide") &&
                 !take_keyword(text, "--"))
            return true;
    }
    return false;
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
    const struct report_options options = debugger->settings->report;
    const struct frame_style style = debugger->frame_style;
    const bool succeeded = print_backtrace(debugger, arguments);
    debugger->settings->report = options;
    debugger->frame_style = style;
    return succeeded;
}

/* A number, or a convenience variable. */
static bool take_thread_number(struct debugger *debugger, const char **text, int64_t *out)
{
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
    for (int64_t first, last; **text != '-' && take_thread_number(debugger, text, &first);) {
        last = (int64_t) - (uint64_t)first;
        if (**text == '-' && (*text)[-1] != ' ')
            take_number(text, &last);
        const uint64_t end = -(uint64_t)last;
        if (!select_threads(debugger, (uint64_t)MAX(first, 1), end, out) || !first)
            debugger_warn(debugger, "Unknown thread %ju", end);
    }
    return *text != start;
}

struct apply_flags take_apply_flags(const char **text)
{
    for (struct apply_flags flags = {0};;) {
        if (take_keyword(text, "-q"))
            flags.is_quiet = true;
        else if (take_keyword(text, "-c"))
            flags.goes_on = true;
        else if (take_keyword(text, "-s"))
            flags.is_silent = true;
        else if (!take_keyword(text, "--"))
            return flags;
    }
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

static bool apply_to(struct debugger *debugger, const u64_array *threads, const char *command)
{
    const struct apply_flags flags = take_apply_flags(&command);
    if (!*command)
        return debugger_error(debugger, "Please specify a command at the end of 'thread apply'");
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
    bool has_list = take_keyword(&arguments, "a|ll");
    const bool ascends = has_list && take_keyword(&arguments, "-a|scending");
    u64_array all = {0};
    debugger_list_threads(debugger, &all);
    for (size_t i = 0; has_list && i < all.count; i++)
        array_push(&threads, all.items[ascends ? i : all.count - 1 - i]);
    array_deinit(&all);
    has_list = has_list || take_thread_list(debugger, &arguments, &threads);
    const bool succeeded = has_list ? apply_to(debugger, &threads, arguments)
                                    : debugger_error(debugger, "Please specify a thread ID list");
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
        return apply_command(debugger, arguments);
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
    debugger->thread = place;
    debugger->level = 0;
    print_current_thread(debugger, "Switching to thread");
    print_current_frame(debugger);
    return true;
}

static void print_thread_table(struct debugger *debugger, const u64_array *places)
{
    const uint32_t selected = debugger->thread;
    const struct text_writer writer = debugger_writer(debugger);
    AUTO_BUFFER id = {0};
    int width = 17;
    array_each (place, places) {
        id.size = 0;
        const struct report_thread thread = debugger_thread_at(debugger, *place);
        text_thread_id_and_name(&thread, &id);
        width = MAX(width, (int)id.size);
    }
    buffer_format(&debugger->out, "  Id   %-*s Frame \n", width, "Target Id");
    array_each (place, places) {
        debugger->thread = (uint32_t)*place;
        const struct report_thread *thread = debugger_top(debugger);
        if (!thread)
            break;
        id.size = 0;
        text_thread_id_and_name(thread, &id);
        buffer_format(&debugger->out, "%c %-4u %-*s ", *place == selected ? '*' : ' ',
                      debugger_thread_number(debugger, *place), width, buffer_text(&id));
        const struct report_frame top =
            debugger_restyle(debugger, thread->frames.items[0], &debugger->scratch);
        text_frame_body(&writer, &top);
        buffer_byte(&debugger->out, '\n');
    }
    debugger->thread = selected;
}

bool info_threads_command(struct debugger *debugger, const char *arguments)
{
    u64_array places = {0};
    const char *list = arguments;
    if (!take_thread_list(debugger, &arguments, &places))
        debugger_list_threads(debugger, &places);
    debugger_sort_threads(debugger, &places);
    if (places.count && !*arguments) {
        debugger->last.wants_all_threads = are_most_threads(debugger, &places);
        print_thread_table(debugger, &places);
    } else if (!*arguments) {
        buffer_format(&debugger->out, *list ? "No threads match '%s'.\n" : "No threads.%s\n", list);
    }
    array_deinit(&places);
    return !*arguments || debugger_error(debugger, "Invalid thread ID: %s", arguments);
}
