/* The groups on a terminal. A bug has its cause, its place and its sample, each on its own line. */
#include <inttypes.h>

#include "cmd/print/screen.h"
#include "cmd/triage/cells.h"

enum { INDENT = 7, CAUSE_LINES = 2, NARROWEST = 30 };

struct page {
    struct buffer *out;
    struct arena *arena;
    size_t room; /* after the indentation */
    bool uses_color, is_whole;
    bool is_cut; /* something was left out */
};

static const char *fitted(struct page *page, void (*cut)(const char *, size_t, struct buffer *),
                          const char *text, size_t columns)
{
    if (text_columns(text) <= columns)
        return text;
    page->is_cut = true;
    AUTO_BUFFER shorter = {0};
    cut(text, columns, &shorter);
    return arena_text(page->arena, buffer_span(&shorter));
}

static void add(struct page *page, enum style style, const char *text)
{
    if (*text)
        append_styled(page->uses_color, style, text, page->out);
}

static void start_line(struct page *page)
{
    buffer_format(page->out, "\n%*s", INDENT, "");
}

/* The signals say least, so they go before the cause takes a second line. */
static void add_cause(struct page *page, const struct bug *bug)
{
    const bool fits = text_columns(bug->sample.cause) <= page->room;
    const char *cause = fits ? bug->sample.cause : bug->sample.bare_cause;
    AUTO_BUFFER lines = {0};
    append_wrapped(cause, page->room, CAUSE_LINES, &lines);
    page->is_cut |= !fits;
    buffer_format(page->out, "%*" PRIu64 "  ", INDENT - 2, bug->count);
    char *rest = arena_text(page->arena, buffer_span(&lines));
    add(page, STYLE_STRONG, strsep(&rest, "\n"));
    while (rest && *rest) {
        start_line(page);
        add(page, STYLE_STRONG, strsep(&rest, "\n"));
    }
}

static size_t site_columns(const struct shown_site *site)
{
    return text_columns(site->function) + strlen(" at ") + text_columns(site->file);
}

/* Folders go first, then the name's details. Returns the columns that it took. */
static size_t add_site(struct page *page, const struct shown_site *site, size_t columns,
                       bool is_own)
{
    const size_t room = columns_left(columns, strlen(" at "));
    const size_t least_file =
        MIN(text_columns(site->file), strlen(".../") + text_columns(path_basename(site->file)));
    const char *function = fitted(page, append_cut_name, site->function,
                                  MAX(columns_left(room, least_file), room / 3));
    const char *file =
        fitted(page, append_cut_path, site->file, columns_left(room, text_columns(function)));
    add(page, is_own ? STYLE_FAULT : STYLE_FUNCTION, function);
    add(page, STYLE_PLAIN, site->has_line ? " at " : " in ");
    add(page, STYLE_FILE, file);
    return site_columns(&(struct shown_site){function, file, site->has_line});
}

/* After the place if it can be read there, and else on a line of its own. */
static void add_other_site(struct page *page, const char *label, const struct shown_site *site,
                           size_t *left)
{
    enum { ENOUGH = 64 };
    if (!site->function)
        return;
    const size_t words = strlen(", ") + strlen(label);
    if (page->is_whole || *left < words + MIN(site_columns(site), ENOUGH)) {
        start_line(page);
        *left = page->room - strlen(label);
    } else {
        add(page, STYLE_PLAIN, ", ");
        *left -= words;
    }
    add(page, STYLE_PLAIN, label);
    *left = columns_left(*left, add_site(page, site, *left, false));
}

static void add_places(struct page *page, const struct crash_record *sample)
{
    const struct shown_place *shown = &sample->shown;
    if (!shown->place.function)
        return;
    const char *all_marks = arena_format(page->arena, "%s%s", shown->marks,
                                         sample->is_provisional ? " (provisional)" : "");
    const char *marks = fitted(page, append_cut, all_marks, page->room - NARROWEST / 2);
    start_line(page);
    size_t left = page->room - text_columns(marks);
    left = columns_left(left, add_site(page, &shown->place, left, true));
    add(page, STYLE_PLAIN, marks);
    add_other_site(page, "failed in ", &shown->failed_in, &left);
    add_other_site(page, "from ", &shown->script, &left);
}

/* The sample's path is there to be copied, so the times give way to it. */
static void add_sample(struct page *page, const struct bug *bug)
{
    struct arena *arena = page->arena;
    const char *names = programs_cell(arena, bug, page->is_whole ? SIZE_MAX : USUAL_PROGRAM_NAMES);
    page->is_cut |= strcmp(names, programs_cell(arena, bug, SIZE_MAX)) != 0;
    const char *programs = fitted(page, append_cut, names, page->room / 3);
    const char *first = time_cell(arena, bug->first_seen), *last = time_cell(arena, bug->last_seen);
    const char *sample = sample_cell(arena, &bug->sample);
    const size_t room = page->room - text_columns(programs) - strlen("  ");
    const char *times = bug->last_seen ? arena_format(arena, "%s  ", last) : "";
    const char *both =
        strcmp(first, last) == 0 ? times : arena_format(arena, "%s to %s", first, times);
    if (strlen(both) + text_columns(sample) <= room)
        times = both;
    else if (strlen(times) + MIN(text_columns(sample), NARROWEST) > room)
        times = "";
    page->is_cut |= times != both;
    start_line(page);
    add(page, STYLE_PLAIN, programs);
    add(page, STYLE_FAINT,
        arena_format(arena, "  %s%s", times,
                     fitted(page, append_cut_path, sample, room - strlen(times))));
}

void groups_print_screen(const struct groups *groups, size_t columns, bool uses_color)
{
    AUTO_BUFFER out = {0};
    struct page page = {&out, .room = MAX(columns_left(columns, INDENT), NARROWEST),
                        .uses_color = uses_color, .is_whole = columns == SIZE_MAX};
    uint64_t crashes = 0;
    array_each (bug, &groups->bugs) {
        CLEANUP(arena_deinit) struct arena arena = {0};
        page.arena = &arena;
        add_cause(&page, bug);
        add_places(&page, &bug->sample);
        add_sample(&page, bug);
        page.arena = NULL;
        buffer_string(&out, "\n\n");
        sink_drain(groups->sink, &out);
        crashes += bug->count;
    }
    AUTO_FREE char *total =
        string_format("%" PRIu64 " crash%s in %zu group%s.%s", crashes, crashes == 1 ? "" : "es",
                      groups->bugs.count, groups->bugs.count == 1 ? "" : "s",
                      page.is_cut ? " --long shows everything." : "");
    style_begin(uses_color, STYLE_FAINT, &out);
    append_wrapped(total, columns, SIZE_MAX, &out);
    style_end(uses_color, STYLE_FAINT, &out);
    sink_flush(groups->sink, &out);
}
