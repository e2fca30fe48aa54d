#include "cmd/triage/reports.h"

#include "cmd/engine/program.h"
#include "cmd/triage/journal_entry.h"
#include "core/base/lines.h"

static const char byte_order_mark[] = "\xef\xbb\xbf";

/* How many bytes of white space and byte order marks `text` starts with. */
static size_t padding_size(struct span text)
{
    size_t size = 0;
    while (size < text.size && text.data[size] &&
           (strchr(" \t\r\n", text.data[size]) || strchr(byte_order_mark, text.data[size])))
        size++;
    return size;
}

static struct span after_padding(struct span text)
{
    return span_slice(text, padding_size(text), UINT64_MAX);
}

/* The same for what may part two reports: an array's punctuation, and the prefixes of journalctl's
 * json-seq and json-sse. */
static size_t separator_size(struct span text)
{
    if (span_starts_with(text, "data:"))
        return strlen("data:");
    return text.size && text.data[0] && strchr("[,]\x1e", text.data[0]) ? 1 : padding_size(text);
}

bool holds_reports(const char *path)
{
    AUTO_BUFFER bytes = {0};
    file_read(NULL, path, 4096, &bytes, NULL);
    const struct span head = buffer_span(&bytes);
    if (span_starts_with(after_padding(head), "{"))
        return true;
    /* The first report may have lost its start, or follow a banner. */
    return head.size && !core_head_is_compressed(head) && !memchr(head.data, 0, head.size) &&
           memmem(head.data, head.size, "\":", 2);
}

/* Returns NULL, or why it is no report. */
static const char *add_report(const struct report_sink *sink, json_t *json)
{
    struct stored_report stored;
    const char *failure = stored_report_read(json, &stored);
    if (!failure)
        sink->take(sink->context, json, &stored);
    report_deinit(&stored.report);
    return failure;
}

/* The journal also has the watcher's own messages, and other programs'. */
static const char *add_object(const struct report_sink *sink, json_t *json)
{
    if (!is_journal_entry(json))
        return add_report(sink, json);
    json_t *report = journal_entry_report(json);
    if (!report && sink->take_other)
        sink->take_other(sink->context, json);
    const bool is_refused = report && add_report(sink, report);
    json_decref(report);
    return is_refused ? "it is the journal's entry for a crash that was not read" : NULL;
}

/* Text is kept from the start of the report being parsed, because the next one may start anywhere
 * in what a cut report seemed to own. */
struct scanner {
    FILE *stream;
    struct buffer text;
    size_t start, parsed; /* offsets in `text` */
    struct line_reader lines;
    bool is_at_line_start;
    bool is_lost; /* in the remains of something already called unreadable */
};

static struct span text_from(struct scanner *scanner, size_t offset)
{
    enum { STEP = 64 << 10 };
    struct buffer *text = &scanner->text;
    if (text->size - offset < STEP)
        text->size += fread(buffer_room(text, STEP), 1, STEP, scanner->stream);
    return span_slice(buffer_span(text), offset, UINT64_MAX);
}

static void advance(struct scanner *scanner, size_t count)
{
    struct buffer *text = &scanner->text;
    for (; count; count--)
        scanner->is_at_line_start = line_pass_byte(&scanner->lines, text->data[scanner->start++]);
    if (scanner->start > text->size / 2) {
        text->size -= scanner->start;
        memmove(text->data, text->data + scanner->start, text->size);
        scanner->start = 0;
    }
}

static size_t feed_parser(void *into, size_t room, void *context)
{
    struct scanner *scanner = context;
    const struct span part = span_slice(text_from(scanner, scanner->parsed), 0, room);
    if (part.size)
        memcpy(into, part.data, part.size);
    scanner->parsed += part.size;
    return part.size;
}

/* Tells a report that is damaged too from an object inside the last one. */
static bool is_at_new_report(struct scanner *scanner)
{
    const struct span inside = span_slice(text_from(scanner, scanner->start), 1, UINT64_MAX);
    return scanner->is_at_line_start || span_starts_with(after_padding(inside), "\"schema\"");
}

static void complain(const struct report_sink *sink, const char *name, size_t line,
                     const char *failure)
{
    AUTO_FREE char *where = string_format("%s, line %zu", name, line);
    AUTO_FREE char *problem = string_format("not a report of 'fastbt --json': %s", failure);
    sink->refuse(sink->context, where, problem);
}

/* Returns how many bytes to pass: the object, or only its brace if it is not whole. */
static size_t read_object(struct scanner *scanner, const struct report_sink *sink, const char *name)
{
    json_error_t error;
    scanner->parsed = scanner->start;
    json_t *object =
        json_load_callback(feed_parser, scanner, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &error);
    const char *failure = object ? add_object(sink, object) : error.text;
    const bool is_new =
        !scanner->is_lost || is_at_new_report(scanner) || json_object_get(object, "signature");
    if (failure && is_new)
        complain(sink, name, scanner->lines.number + 1, failure);
    scanner->is_lost = failure && (!object || !is_new);
    const size_t size = object && error.position > 0 ? (size_t)error.position : 1;
    json_decref(object);
    return size;
}

static size_t pass_other_text(struct scanner *scanner, const struct report_sink *sink,
                              const char *name)
{
    if (!scanner->is_lost)
        complain(sink, name, scanner->lines.number + 1, "it does not start with '{'");
    scanner->is_lost = true;
    const struct span text = text_from(scanner, scanner->start);
    const uint8_t *brace = text.size ? memchr(text.data, '{', text.size) : NULL;
    return brace ? (size_t)(brace - text.data) : text.size;
}

void read_reports(const struct report_sink *sink, FILE *stream, const char *name)
{
    struct scanner scanner = {.stream = stream};
    for (struct span text; (text = text_from(&scanner, scanner.start)).size;) {
        if (span_starts_with(text, "{"))
            advance(&scanner, read_object(&scanner, sink, name));
        else
            advance(&scanner, separator_size(text) ?: pass_other_text(&scanner, sink, name));
    }
    if (ferror(stream))
        sink->refuse(sink->context, name, "it could not be read to its end");
    buffer_deinit(&scanner.text);
}
