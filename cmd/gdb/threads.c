/* The numbers of threads; thread, thread apply and info threads. */
#include "cmd/gdb/apply.h"
#include "cmd/gdb/context.h"
#include "cmd/gdb/inferior.h"
#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"
#include "core/base/pattern.h"

uint32_t debugger_thread_number(const struct debugger *debugger, uint64_t place)
{
    const struct thread *thread = &debugger_target(debugger)->threads.items[place - 1];
    return debugger->inferior ? inferior_thread_number(debugger->inferior, thread->outer_lwp)
                              : (uint32_t)place;
}

uint32_t debugger_thread_place(const struct debugger *debugger, int64_t number)
{
    uint32_t place = (uint32_t)debugger_thread_count(debugger);
    if (!debugger->inferior)
        return number > 0 && number <= place ? (uint32_t)number : 0;
    while (place && debugger_thread_number(debugger, place) != number)
        place--;
    return place;
}

struct report_thread debugger_thread_at(struct debugger *debugger, uint64_t place)
{
    struct report_thread thread =
        report_thread_of(debugger->program, place - 1, &debugger->scratch);
    thread.number = debugger_thread_number(debugger, place);
    return thread;
}

void debugger_sort_threads(const struct debugger *debugger, u64_array *places)
{
    array_each (place, places)
        *place |= (uint64_t)debugger_thread_number(debugger, *place) << 32;
    array_sort_by_key(places);
    array_each (place, places)
        *place &= UINT32_MAX;
}

void debugger_list_threads(const struct debugger *debugger, u64_array *out)
{
    for (uint64_t place = 1; place <= debugger_thread_count(debugger); place++)
        array_push(out, place);
    debugger_sort_threads(debugger, out);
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
    *text = skip_spaces(*text + length);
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
    for (int64_t first; **text != '-';) {
        if (take_keyword(text, "1.*") || take_keyword(text, "*")) {
            debugger_list_threads(debugger, out);
            continue;
        }
        if (!take_thread_number(debugger, text, &first))
            break;
        const uint64_t end = (uint64_t)take_range_end(text, first);
        if (!select_threads(debugger, (uint64_t)MAX(first, 1), end, out) || !first)
            debugger_warn(debugger, "Unknown thread %ju", end);
    }
    return *text != start;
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
    const uint32_t place = debugger_thread_place(debugger, number);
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
