#include "cmd/triage/reports.h"

#include <jansson.h>
#include <unistd.h>

#include "cmd/print/summary.h"

static const char *after_padding(const char *text)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    text += span_starts_with(span_of_string(text), byte_order_mark) ? strlen(byte_order_mark) : 0;
    return text + strspn(text, " \t\r\n");
}

bool holds_reports(const char *path)
{
    struct stat status;
    int descriptor;
    char start[256] = "";
    if (file_open(path, &descriptor, &status))
        return false;
    file_read_at(descriptor, start, sizeof start - 1, 0);
    close(descriptor);
    return *after_padding(start) == '{';
}

static const char *string_in(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* A number that another tool has made into text or a fraction must not be read as 0. */
static bool is_integer_or_unknown(const json_t *value)
{
    return !value || json_is_null(value) || json_is_integer(value);
}

/* Returns NULL, or why it is no report. */
static const char *add_report(struct pile *pile, const json_t *report)
{
    const json_t *cause = json_object_get(report, "cause");
    const json_t *place = json_object_get(cause, "place"), *line = json_object_get(place, "line");
    const json_t *core = json_object_get(report, "core"), *time = json_object_get(core, "time");
    const json_t *process = json_object_get(report, "process");
    const struct source_location location = {
        string_in(place, "function"), string_in(place, "file"),
        .line = (uint32_t)json_integer_value(line), .module = string_in(place, "module") ?: "",
        .is_one_of_several = json_is_true(json_object_get(place, "one_of_several"))};
    AUTO_FREE char *where = summary_place_text(
        &(struct summary){.place = json_is_object(place) ? &location : NULL,
                          .is_guess = json_is_true(json_object_get(place, "guess"))});
    const struct sighting sighting = {string_in(report, "signature"),
                                      string_in(cause, "kind"),
                                      string_in(cause, "text"),
                                      where,
                                      string_in(process, "executable")
                                          ?: string_in(process, "name"),
                                      string_in(core, "path"),
                                      string_in(core, "host"),
                                      json_integer_value(time)};
    if (!sighting.signature || !sighting.kind || !sighting.cause)
        return "it has no cause and signature";
    if (!is_integer_or_unknown(line) || !is_integer_or_unknown(time))
        return "its line or time is not an integer";
    pile_add(pile, &sighting);
    return NULL;
}

static void add_text(struct pile *pile, const char *text, const char *name, size_t line)
{
    json_error_t error;
    json_t *report = json_loads(text, 0, &error);
    const char *failure = report ? add_report(pile, report) : error.text;
    if (failure) {
        AUTO_FREE char *where = string_format("%s, line %zu", name, line);
        AUTO_FREE char *problem = string_format("not a report of 'fastbt --json': %s", failure);
        pile_add_unreadable(pile, where, problem);
    }
    json_decref(report);
}

void pile_add_reports(struct pile *pile, FILE *stream, const char *name)
{
    AUTO_FREE char *line = NULL;
    AUTO_BUFFER spread = {0};
    size_t capacity = 0, number = 0, first = 0;
    while (getline(&line, &capacity, stream) >= 0) {
        const char *text = after_padding(line);
        number++;
        if (!spread.size)
            first = number;
        if (spread.size || (*text == '{' && !*after_padding(text + 1)))
            buffer_string(&spread, text);
        else if (*text)
            add_text(pile, text, name, number);
        if (spread.size && *line == '}') {
            add_text(pile, buffer_text(&spread), name, first);
            spread.size = 0;
        }
    }
    if (spread.size)
        add_text(pile, buffer_text(&spread), name, first);
}
