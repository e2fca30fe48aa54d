/* Lines of source: that of a frame, and list. */
#include "cmd/gdb/source.h"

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
static bool list_lines(struct debugger *debugger, const struct linespec *spec, uint64_t first,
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

static bool list_around(struct debugger *debugger, const struct linespec *spec)
{
    const uint64_t first = lines_before(spec->location.line, list_size(debugger) / 2);
    return list_lines(debugger, spec, first, first + list_size(debugger));
}

static bool list_more(struct debugger *debugger, bool goes_back)
{
    const struct listing *listing = &debugger->listing;
    struct linespec spec;
    if (!linespec_current(debugger, &spec))
        return false;
    if (!listing->first || !listing->place.file)
        return list_around(debugger, &spec);
    if (!goes_back)
        return list_lines(debugger, &spec, listing->next, listing->next + list_size(debugger));
    if (listing->first == 1)
        return debugger_error(debugger, "Already at the start of %s.", spec.location.file);
    return list_lines(debugger, &spec, lines_before(listing->first, list_size(debugger)),
                      listing->first);
}

static bool parse_listed(struct debugger *debugger, const char *text, struct linespec *spec)
{
    return linespec_parse(debugger, text, spec) &&
           (spec->location.file || debugger_error(debugger, "No line number known for %s.", text));
}

static bool list_range(struct debugger *debugger, const char *from, const char *to)
{
    struct linespec first = {0};
    if (*from && !parse_listed(debugger, from, &first))
        return false;
    const uint64_t start = MAX(first.location.line, 1);
    if (*from && !*to)
        return list_lines(debugger, &first, start, start + list_size(debugger));
    struct linespec last = first;
    if (!parse_listed(debugger, to, &last))
        return false;
    if (*from && strcmp(first.location.file, last.location.file) != 0)
        return debugger_error(debugger, "Specified first and last lines are in different files.");
    const uint64_t end = (uint64_t)last.location.line + 1;
    return list_lines(debugger, &last, *from ? start : lines_before(end, list_size(debugger)), end);
}

bool list_command(struct debugger *debugger, const char *arguments)
{
    if (!*arguments || strcmp(arguments, "+") == 0 || strcmp(arguments, "-") == 0)
        return list_more(debugger, *arguments == '-');
    const char *comma = strrchr(arguments, ',');
    if (comma && !strpbrk(comma, ")>")) {
        AUTO_FREE char *from = string_trimmed(arguments, (size_t)(comma - arguments));
        return list_range(debugger, from, comma + 1 + strspn(comma + 1, SPACES));
    }
    struct linespec spec = {0};
    if (!parse_listed(debugger, arguments, &spec))
        return false;
    if (spec.named_by == NAMED_BY_ADDRESS)
        debugger_print(debugger, "0x%jx is in %s (%s:%u).", spec.address,
                       spec.location.function ?: "??", spec.location.file, spec.location.line);
    return list_around(debugger, &spec);
}
