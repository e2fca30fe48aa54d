/* Lines of source: that of a frame, and list. */
#include "cmd/gdb/code.h"
#include "cmd/gdb/source.h"
#include "cmd/gdb/values.h"
#include "core/base/pattern.h"

static void set_place(struct debugger *debugger, const struct source_location *location,
                      uint64_t address)
{
    struct listing *listing = &debugger->listing;
    const struct source_location kept = {.file = debugger_keep(debugger, location->file),
                                         .full_path = debugger_keep(debugger, location->full_path),
                                         .line = location->line,
                                         .built_at = location->built_at};
    listing->place = kept;
    listing->address = address;
    listing->first = listing->next = 0;
    listing->last = location->line;
}

/* gdb gives the reason only the first time in a row. */
static void say_missing(struct debugger *debugger, uint64_t line, const char *failure)
{
    const char *file = debugger->listing.place.file;
    AUTO_BUFFER text = {0};
    if (debugger->control.silence || strcmp(debugger->listing.last_missing_file ?: "", file) == 0) {
        buffer_format(&debugger->out, "%ju\tin %s\n", line, file);
    } else {
        buffer_format(&text, "%ju\t%s: %s.\n", line, file, failure);
        sink_flush(debugger->settings->sink, &debugger->out);
        sink_error(debugger->settings->sink, &text);
    }
    debugger->listing.last_missing_file = file;
}

void print_source_line(struct debugger *debugger, const struct source_location *location,
                       uint64_t pc)
{
    if (!location->file)
        return;
    AUTO_BUFFER line = {0};
    AUTO_BUFFER path = {0};
    set_place(debugger, location, pc);
    AUTO_ERROR error = {0};
    const struct source_text *source = debugger_read_source(debugger, location, &path, &error);
    if (!source || !source_line(source, location->line, &line)) {
        say_missing(debugger, location->line, source ? "the file has no such line" : error.message);
        return;
    }
    buffer_format(&debugger->out, "%u\t%s\n", location->line, buffer_text(&line));
    debugger->listing.last_missing_file = NULL;
}

/* From `first` up to, not including, `end`. */
static bool list_lines(struct debugger *debugger, const struct site *spec, uint64_t first,
                       uint64_t end)
{
    struct listing *listing = &debugger->listing;
    AUTO_BUFFER path = {0};
    AUTO_ERROR error = {0};
    const struct source_text *source =
        debugger_read_source(debugger, &spec->location, &path, &error);
    const uint64_t count = source ? source->line_count : 0;
    if (source && first > count)
        return debugger_error(debugger, "Line number %ju out of range; %s has %ju lines.", first,
                              spec->location.file, count);
    set_place(debugger, &spec->location, spec->address);
    listing->first = first;
    listing->next = source ? MAX(first, MIN(end, count + 1)) : first;
    listing->last = first;
    if (!source)
        say_missing(debugger, first, error.message);
    for (uint64_t line = first; line < listing->next; line++) {
        buffer_format(&debugger->out, "%ju\t", line);
        source_whole_line(source, line, &debugger->out);
        buffer_byte(&debugger->out, '\n');
    }
    return true;
}

static uint64_t list_size(const struct debugger *debugger)
{
    return MIN(debugger->listing.size ?: UINT32_MAX, UINT32_MAX);
}

static uint64_t lines_before(uint64_t line, uint64_t count)
{
    return line > count ? line - count : 1;
}

static bool list_around(struct debugger *debugger, const struct site *spec)
{
    const uint64_t first = lines_before(spec->location.line, list_size(debugger) / 2);
    return list_lines(debugger, spec, first, first + list_size(debugger));
}

static bool list_more(struct debugger *debugger, bool goes_back)
{
    const struct listing *listing = &debugger->listing;
    struct site spec;
    if (!linespec_current(debugger, &spec))
        return false;
    if (!listing->first || !listing->place.file) {
        if (goes_back && list_size(debugger) == 1)
            spec.location.line = (uint32_t)lines_before(spec.location.line, 1);
        return list_around(debugger, &spec);
    }
    if (!goes_back)
        return list_lines(debugger, &spec, listing->next, listing->next + list_size(debugger));
    if (listing->first == 1)
        return debugger_error(debugger, "Already at the start of %s.", spec.location.file);
    return list_lines(debugger, &spec, lines_before(listing->first, list_size(debugger)),
                      listing->first);
}

static int compare_lines(const void *left, const void *right)
{
    const struct source_location *a = &((const struct site *)left)->location;
    const struct source_location *b = &((const struct site *)right)->location;
    return strcmp(a->full_path ?: a->file, b->full_path ?: b->file)
               ?: compare_u64(a->line, b->line);
}

/* Each line once. */
static bool find_listed(struct debugger *debugger, const char *text, const struct site *from,
                        site_array *sites)
{
    if (!linespec_find(debugger, text, LINESPEC_FOR_TEXT, from, sites))
        return false;
    while (sites->count && !array_last(sites)->location.file)
        sites->count--;
    array_sort(sites, compare_lines);
    size_t kept = 0;
    array_each (site, sites)
        if (!kept || compare_lines(&sites->items[kept - 1], site) != 0)
            sites->items[kept++] = *site;
    sites->count = kept;
    return kept || debugger_error(debugger, "No line number known for %s.", text);
}

static void print_choice(struct debugger *debugger, const struct site *site)
{
    debugger_print(debugger, "file: \"%s\", line number: %u, symbol: \"%s\"", site->location.file,
                   site->location.line, site->location.function ?: "???");
}

/* The function is the one that the code was inlined into. */
static void print_address(struct debugger *debugger, const struct site *site)
{
    debugger_print(debugger, "0x%jx is in %s (%s:%u).", site->address,
                   function_name_at(debugger, site->address), site->location.file,
                   site->location.line);
}

static bool is_ambiguous(struct debugger *debugger, const char *which, const char *text,
                         const site_array *sites)
{
    if (sites->count < 2)
        return false;
    debugger_print(debugger, "Specified %s line '%s' is ambiguous:", which, text);
    array_each (site, sites)
        print_choice(debugger, site);
    return true;
}

static bool list_range(struct debugger *debugger, const char *from, const char *to)
{
    AUTO_SITES firsts = {0};
    AUTO_SITES lasts = {0};
    if (!*from && !*to)
        return debugger_error(debugger, "Two empty args do not say what lines to list.");
    if (*from && !find_listed(debugger, from, NULL, &firsts))
        return false;
    if (is_ambiguous(debugger, "first", from, &firsts))
        return true;
    const struct site *first = firsts.items;
    const uint64_t start = first ? MAX(first->location.line, 1) : 1;
    if (first && !*to)
        return list_lines(debugger, first, start, start + list_size(debugger));
    if (!find_listed(debugger, to, first, &lasts))
        return false;
    if (is_ambiguous(debugger, "last", to, &lasts))
        return true;
    const struct site *last = lasts.items;
    if (first && strcmp(first->location.file, last->location.file) != 0)
        return debugger_error(debugger, "Specified first and last lines are in different files.");
    const uint64_t end = (uint64_t)last->location.line + 1;
    return list_lines(debugger, last, first ? start : lines_before(end, list_size(debugger)), end);
}

bool list_command(struct debugger *debugger, const char *arguments)
{
    if (!*arguments || strcmp(arguments, "+") == 0 || strcmp(arguments, "-") == 0)
        return list_more(debugger, *arguments == '-');
    if (!debugger_has_source(debugger))
        return false;
    const char *comma = arguments + linespec_length_until(arguments, ',');
    if (*comma) {
        AUTO_FREE char *from = string_trimmed(arguments, (size_t)(comma - arguments));
        return list_range(debugger, from, skip_spaces(comma + 1));
    }
    AUTO_SITES sites = {0};
    if (!find_listed(debugger, arguments, NULL, &sites))
        return false;
    array_each (site, &sites) {
        if (site->kind == SITE_ADDRESS)
            print_address(debugger, site);
        if (sites.count > 1)
            print_choice(debugger, site);
        if (!list_around(debugger, site))
            return false;
    }
    return true;
}

static bool search_source(struct debugger *debugger, const char *text, bool goes_back)
{
    struct listing *listing = &debugger->listing;
    struct site site;
    AUTO_ERROR error = {0};
    AUTO_BUFFER path = {0};
    AUTO_BUFFER line = {0};
    if (*text)
        listing->last_search = debugger_keep(debugger, text);
    if (!listing->last_search)
        return debugger_error(debugger, "No previous regular expression");
    AUTO_PATTERN *pattern = pattern_compile(listing->last_search, PATTERN_BASIC, &error);
    if (!pattern)
        return debugger_fail(debugger, &error);
    if (!linespec_current(debugger, &site))
        return false;
    const struct source_text *source =
        debugger_read_source(debugger, &site.location, &path, &error);
    if (!source)
        return debugger_error(debugger, "%s: %s.", site.location.file, error.message);
    uint64_t number = listing->last;
    do {
        number = goes_back ? number - 1 : number + 1;
        line.size = 0;
        if (!number || number > source->line_count || !source_whole_line(source, number, &line))
            return pattern_check(pattern, &error) ? debugger_error(debugger, "Expression not found")
                                                  : debugger_fail(debugger, &error);
    } while (!pattern_matches(pattern, buffer_text(&line)));
    debugger_set_number(debugger, "_", (int32_t)number);
    const bool is_listed = list_lines(debugger, &site, number, number + 1);
    listing->next = lines_before(number, list_size(debugger) / 2);
    return is_listed;
}

bool forward_search_command(struct debugger *debugger, const char *arguments)
{
    return search_source(debugger, arguments, false);
}

bool reverse_search_command(struct debugger *debugger, const char *arguments)
{
    return search_source(debugger, arguments, true);
}
