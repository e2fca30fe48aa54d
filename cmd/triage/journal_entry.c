#include "cmd/triage/journal_entry.h"

#include "cmd/print/json.h"

bool is_journal_entry(const json_t *json)
{
    return json_object_get(json, "__CURSOR") || json_object_get(json, "FASTBT_RESULT");
}

/* journalctl(1) gives a value as a string, as an array of bytes if it is not printable, or as null
 * if it is long and --all was not given. A repeated field is an array of those. */
static const char *text_of(const json_t *value, struct arena *arena)
{
    if (!json_array_size(value))
        return json_string_value(value);
    if (!json_is_integer(json_array_get(value, 0)))
        return text_of(json_array_get(value, 0), arena);
    char *text = arena_allocate(arena, json_array_size(value) + 1);
    for (size_t i = 0; i < json_array_size(value); i++)
        text[i] = (char)json_integer_value(json_array_get(value, i));
    return text;
}

static const char *field(const json_t *entry, const char *name, struct arena *arena)
{
    return text_of(json_object_get(entry, name), arena);
}

static char *last_match(char *text, const char *part)
{
    char *last = NULL;
    for (char *at = text; (at = strstr(at, part)); at++)
        last = at;
    return last;
}

/* Ends the text where `part` last occurs, and returns what followed; NULL if it does not occur. */
static char *split_off(char *text, const char *part)
{
    char *at = last_match(text, part);
    if (at)
        *at = 0;
    return at ? at + strlen(part) : NULL;
}

/* FASTBT_PLACE, as releases 0.1.0 and 0.2.0 wrote it. */
static json_t *place_of(char *text)
{
    if (!text)
        return json_null();
    const bool is_guess = split_off(text, " [guess]");
    const bool is_folded = split_off(text, " [one of several folded functions]");
    char *file = split_off(text, " at ");
    const char *line = file ? split_off(file, ":") : NULL;
    const char *module = file ? NULL : split_off(text, " in ");
    return json_pack(
        "{so so sI so sb sb}", "function", json_printable(strcmp(text, "??") == 0 ? NULL : text),
        "file", json_printable(file), "line", (json_int_t)strtoul(line ?: "", NULL, 10), "module",
        json_printable(module), "guess", is_guess, "one_of_several", is_folded);
}

/* An older entry has its cause only in words. */
static json_t *cause_in_words(const json_t *entry, struct arena *arena)
{
    const char *kind = field(entry, "FASTBT_CAUSE_KIND", arena);
    const char *text = field(entry, "FASTBT_CAUSE", arena) ?: kind;
    const char *caller = field(entry, "FASTBT_PYTHON", arena);
    json_t *script =
        caller ? json_pack("{so sb}", "caller", json_printable(caller), "in_signature", true)
               : NULL;
    return json_pack("{so so so so*}", "kind", json_printable(kind ?: "none"), "text",
                     json_printable(text ?: "unknown"), "place",
                     place_of(arena_string(arena, field(entry, "FASTBT_PLACE", arena))), "python",
                     script);
}

/* For an entry without FASTBT_REPORT. */
static json_t *report_of_fields(const json_t *entry, struct arena *arena)
{
    const char *provisional = field(entry, "FASTBT_SIGNATURE_PROVISIONAL", arena);
    const char *version = field(entry, "FASTBT_SIGNATURE_VERSION", arena);
    json_t *cause = json_loads(field(entry, "FASTBT_CAUSE_RECORD", arena) ?: "", 0, NULL);
    return json_pack(
        "{so so* so* so}", "signature", json_printable(field(entry, "FASTBT_SIGNATURE", arena)),
        "signature_version", version ? json_integer(strtol(version, NULL, 10)) : NULL,
        "signature_provisional", provisional ? json_boolean(*provisional == '1') : NULL, "cause",
        cause ?: cause_in_words(entry, arena));
}

static json_t *core_of(const json_t *entry, struct arena *arena)
{
    const char *time =
        field(entry, "COREDUMP_TIMESTAMP", arena) ?: field(entry, "__REALTIME_TIMESTAMP", arena);
    return json_pack("{so so sI}", "path", json_printable(field(entry, "COREDUMP_FILENAME", arena)),
                     "host", json_printable(field(entry, "_HOSTNAME", arena)), "time",
                     (json_int_t)(strtoull(time ?: "", NULL, 10) / 1000000));
}

json_t *journal_entry_report(const json_t *entry)
{
    if (!json_object_get(entry, "FASTBT_RESULT"))
        return NULL;
    struct arena arena = {0};
    json_t *report = json_loads(field(entry, "FASTBT_REPORT", &arena) ?: "", 0, NULL)
                         ?: report_of_fields(entry, &arena);
    json_object_set_new(report, "core", core_of(entry, &arena));
    if (!json_object_get(report, "process"))
        json_object_set_new(
            report, "process",
            json_pack("{sI so so}", "pid",
                      (json_int_t)strtoul(field(entry, "COREDUMP_PID", &arena) ?: "", NULL, 10),
                      "name", json_printable(field(entry, "COREDUMP_COMM", &arena)), "executable",
                      json_printable(field(entry, "COREDUMP_EXE", &arena))));
    arena_deinit(&arena);
    return report;
}

void journal_entry_lines(const json_t *entry, struct buffer *out)
{
    struct arena arena = {0};
    const char *message = field(entry, "MESSAGE", &arena) ?: "";
    const char *signal = field(entry, "COREDUMP_SIGNAL", &arena);
    const char *executable = field(entry, "COREDUMP_EXE", &arena);
    const char *host = field(entry, "_HOSTNAME", &arena) ?: "localhost";
    const char *pid = field(entry, "_PID", &arena);
    const char *prefix = pid ? arena_format(&arena, "%s process[%s]: ", host, pid) : "";
    /* As coredumpctl shows it, since the message alone lacks these. */
    if (signal && executable) {
        buffer_format(out, "Signal: %s\nExecutable: %s\n", signal, executable);
        prefix = "";
    }
    while (*message) {
        const size_t size = strcspn(message, "\n");
        buffer_string(out, prefix);
        buffer_append(out, (struct span){(const uint8_t *)message, size});
        buffer_byte(out, '\n');
        message += size + (message[size] != 0);
    }
    arena_deinit(&arena);
}
