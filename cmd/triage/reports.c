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

static bool add_report(struct pile *pile, const json_t *report)
{
    const json_t *cause = json_object_get(report, "cause"),
                 *place = json_object_get(cause, "place");
    const json_t *core = json_object_get(report, "core"),
                 *process = json_object_get(report, "process");
    const struct spot spot = {string_in(place, "function"), string_in(place, "file"),
                              .line = (uint32_t)json_integer_value(json_object_get(place, "line")),
                              .module = string_in(place, "module") ?: ""};
    AUTO_BUFFER where = {0};
    append_place(&spot, &where);
    const struct sighting sighting = {string_in(report, "signature"),
                                      string_in(cause, "kind"),
                                      string_in(cause, "text"),
                                      json_is_object(place) ? buffer_text(&where) : NULL,
                                      string_in(process, "executable")
                                          ?: string_in(process, "name"),
                                      string_in(core, "path"),
                                      string_in(core, "host"),
                                      json_integer_value(json_object_get(core, "time"))};
    if (!sighting.signature || !sighting.kind || !sighting.cause)
        return false;
    pile_add(pile, &sighting);
    return true;
}

static void add_text(struct pile *pile, const char *text, const char *name, size_t line)
{
    json_error_t error;
    json_t *report = json_loads(text, 0, &error);
    if (!report || !add_report(pile, report)) {
        AUTO_FREE char *where = string_format("%s, line %zu", name, line);
        AUTO_FREE char *problem =
            string_format("not a report of 'fastbt --json': %s",
                          report ? "it has no cause and signature" : error.text);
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
