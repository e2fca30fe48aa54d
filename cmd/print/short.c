#include "cmd/print/short.h"

#include <inttypes.h>
#include <time.h>

#include "cmd/print/fit.h"
#include "cmd/print/goroutines.h"
#include "cmd/print/short_stack.h"
#include "cmd/print/summary.h"
#include "core/base/plural.h"
#include "core/base/text.h"

enum {
    CALLERS_LINES = 1, /* before the report, as for a systemd unit */
    WARNING_LINES = 4,
    SUMMARY_LINES = 17,
    GROUP_LINES = 5,
    FEWEST_STACK_LINES = 7, /* with the heading */
    MOST_STACKS = 4,
};

struct shown_threads {
    const struct report_thread *items[MOST_STACKS];
    size_t count;
};

static const char *build_id_of(const struct report *report)
{
    array_each (module, &report->modules)
        if (report->executable && module->path && strcmp(module->path, report->executable) == 0)
            return module->build_id;
    return NULL;
}

static void append_time(const char *label, int64_t seconds, struct buffer *out)
{
    struct tm parts;
    char text[64];
    if (gmtime_r(&(time_t){seconds}, &parts) && strftime(text, sizeof text, "%F %T UTC", &parts))
        buffer_format(out, "%s%s: %s", out->size ? "  " : "", label, text);
}

static void print_origin(const struct text_writer *writer, struct crash_origin origin)
{
    const struct report *report = writer->report;
    AUTO_BUFFER path = {0}, line = {0};
    AUTO_FREE char *process = string_format(" (process %" PRIu32 ")", report->pid);
    if (!report->pid) /* a trace may not tell it */
        *process = '\0';
    append_cut_path(report->executable ?: report->name ?: "?",
                    writer->columns - strlen("Program: ") - strlen(process), &path);
    text_line(writer, STYLE_PLAIN, "Program: %s%s", buffer_text(&path), process);
    if (build_id_of(report))
        text_line(writer, STYLE_PLAIN, "Build id: %s", build_id_of(report));
    /* A copy of a core has a date of its own, so that is not called the crash's time. */
    if (origin.time || report->core_time)
        append_time(origin.time ? "Time" : "Core dated", origin.time ?: report->core_time, &line);
    if (origin.host) {
        buffer_string(&line, line.size ? "  Host: " : "Host: ");
        append_printable(span_of_string(origin.host), &line);
    }
    if (line.size)
        text_line(writer, STYLE_PLAIN, "%s", buffer_text(&line));
}

static bool is_shown(const struct shown_threads *shown, uint32_t number)
{
    array_each (thread, shown)
        if ((*thread)->number == number)
            return true;
    return false;
}

static void show(const struct report *report, uint32_t number, struct shown_threads *shown)
{
    array_each (thread, &report->threads)
        if (thread->number == number && !is_shown(shown, number))
            shown->items[shown->count++] = thread;
}

/* The thread with the place, and then those that it is deadlocked with. */
static struct shown_threads choose_threads(const struct report *report, size_t most)
{
    const struct summary *summary = &report->summary;
    struct shown_threads shown = {0};
    show(report, summary->place && summary->thread ? summary->thread : report_failed_thread(report),
         &shown);
    if (!shown.count && report->threads.count)
        show(report, report->threads.items[0].number, &shown);
    for (size_t i = 0; i < summary->cycle.count && shown.count < most; i++)
        show(report, summary->cycle.items[i], &shown);
    return shown;
}

/* Threads that do the same thing. */
struct tally {
    size_t count, first;
    const char *what; /* NULL for the group's own words */
    struct thread_group group;
};
typedef ARRAY(struct tally) tally_array;

static void tally_groups(struct thread_groups groups, const struct shown_threads *shown,
                         tally_array *out)
{
    array_each (group, &groups) {
        struct tally tally = {.first = out->count, .group = *group};
        for (size_t i = 0; i < group->thread_count; i++)
            tally.count += !is_shown(shown, group->threads[i]);
        if (tally.count)
            array_push(out, tally);
    }
}

/* A stored report has no registers to tell what a thread does, only where it is. */
static void tally_places(const struct text_writer *writer, const struct shown_threads *shown,
                         struct arena *arena, tally_array *out)
{
    struct map numbers = {0};
    array_each (thread, &writer->report->threads) {
        if (is_shown(shown, thread->number))
            continue;
        const struct report_frame *frame = thread->frames.items;
        for (size_t i = thread->frames.count; i--;)
            frame = thread->frames.items[i].is_own ? &thread->frames.items[i] : frame;
        AUTO_BUFFER place = {0};
        if (thread->frames.count)
            append_fitted_place(&(struct text_writer){.out = &place, .columns = writer->columns},
                                named_place_of(frame->location), STYLE_PLAIN,
                                strlen("    99999 threads in "));
        else
            buffer_string(&place, "unknown code");
        const uint64_t key = hash_bytes(buffer_span(&place));
        if (!map_get(&numbers, key).number) {
            array_push(out, (struct tally){.first = out->count,
                                           .what = arena_text(arena, buffer_span(&place))});
            map_put_number(&numbers, key, out->count);
        }
        out->items[map_get(&numbers, key).number - 1].count++;
    }
    map_deinit(&numbers);
}

static int compare_tallies(const void *a, const void *b)
{
    const struct tally *first = a, *second = b;
    return compare_u64(second->count, first->count) ?: compare_u64(first->first, second->first);
}

static void print_tally(const struct text_writer *writer, const struct tally *tally,
                        struct arena *arena)
{
    if (tally->what) {
        text_line(writer, STYLE_PLAIN, "    %zu thread%s in %s", tally->count, plural(tally->count),
                  tally->what);
        return;
    }
    struct thread_group group = tally->group;
    AUTO_BUFFER name = {0}, line = {0};
    group.thread_count = tally->count;
    if (group.function) {
        append_cut_name(group.function, writer->columns / 2, &name);
        group.function = buffer_text(&name);
    }
    buffer_format(&line, "    %s",
                  thread_groups_sentence((struct thread_groups){&group, 1}, 1, arena));
    /* The sentence names only the call, if it has a file. */
    if (group.call && group.file && group.function &&
        text_columns(buffer_text(&line)) + strlen(" ()") + text_columns(group.function) <=
            writer->columns)
        buffer_format(&line, " (%s)", group.function);
    text_line(writer, STYLE_PLAIN, "%s", buffer_text(&line));
}

static void print_other_threads(const struct text_writer *writer, struct thread_groups groups,
                                const struct shown_threads *shown)
{
    struct arena arena = {0};
    tally_array tallies = {0};
    if (groups.count)
        tally_groups(groups, shown, &tallies);
    else
        tally_places(writer, shown, &arena, &tallies);
    array_sort(&tallies, compare_tallies);
    if (tallies.count) {
        buffer_byte(writer->out, '\n');
        text_line(writer, STYLE_STRONG, "Other threads:");
    }
    const size_t told = tallies.count > GROUP_LINES ? GROUP_LINES - 1 : tallies.count;
    size_t untold = 0;
    for (size_t i = 0; i < tallies.count; i++) {
        if (i < told)
            print_tally(writer, &tallies.items[i], &arena);
        else
            untold += tallies.items[i].count;
    }
    if (untold)
        text_line(writer, STYLE_PLAIN, "    %zu more, in %zu other places", untold,
                  tallies.count - told);
    array_deinit(&tallies);
    arena_deinit(&arena);
}

static struct text_writer writing_to(const struct text_writer *writer, struct buffer *out)
{
    struct text_writer part = *writer;
    part.out = out;
    part.shows_offsets = true; /* with the build id, they can be given names later */
    part.place = frame_at_place(writer->report);
    return part;
}

void text_short(const struct text_writer *writer, const struct short_facts *facts)
{
    AUTO_BUFFER text = {0}, others = {0}, summary = {0};
    const struct text_writer to_text = writing_to(writer, &text),
                             to_others = writing_to(writer, &others),
                             to_summary = writing_to(writer, &summary);
    const size_t lines = SHORT_LINES - CALLERS_LINES - (facts->has_warnings ? WARNING_LINES : 0);
    print_origin(&to_text, facts->origin);
    text_short_summary(&to_summary, SUMMARY_LINES);
    const size_t room = lines - count_lines(&text) - count_lines(&summary);

    struct shown_threads shown;
    for (size_t most = MOST_STACKS;; most--) {
        shown = choose_threads(writer->report, most);
        others.size = 0;
        print_other_threads(&to_others, facts->groups, &shown);
        text_goroutine_tally(&to_others);
        if (most == 1 || count_lines(&others) + shown.count * FEWEST_STACK_LINES <= room)
            break;
    }
    const bool are_others_first = writer->report->summary.cause.kind == CAUSE_DEADLOCK;
    const size_t end = count_lines(&text) + room - (are_others_first ? 0 : count_lines(&others));
    if (are_others_first)
        buffer_append(&text, buffer_span(&others));
    for (size_t left = shown.count; left; left--) {
        const size_t share = (end - count_lines(&text)) / left;
        text_short_stack(&to_text, shown.items[left - 1], share);
    }
    if (!are_others_first)
        buffer_append(&text, buffer_span(&others));
    buffer_append(&text, buffer_span(&summary));
    append_first_lines(buffer_text(&text), writer->columns, lines, writer->out);
}

void say_few_diagnostics(struct sink *sink, struct diag *diag)
{
    const size_t count = diag->damage.count + diag->warnings.count;
    const size_t told = count > WARNING_LINES ? WARNING_LINES - 1 : count;
    AUTO_BUFFER text = {0};
    for (size_t i = 0; i < told; i++) {
        AUTO_BUFFER words = {0}, line = {0};
        if (i < diag->damage.count)
            append_damage(&diag->damage.items[i], &words);
        else
            buffer_string(&words, diag->warnings.items[i - diag->damage.count]);
        buffer_string(&line, "fastbt: warning: ");
        append_printable(buffer_span(&words), &line);
        const size_t room = WARNING_LINES - count_lines(&text) - (told < count) - (told - i - 1);
        append_wrapped(buffer_text(&line), SHORT_COLUMNS, room, &text);
    }
    if (told < count)
        buffer_format(&text, "fastbt: %zu more warnings are shown without --short\n", count - told);
    if (count)
        sink_error(sink, &text);
    diag_clear(diag);
}
