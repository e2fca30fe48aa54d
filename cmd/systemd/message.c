#include "cmd/systemd/message.h"

#include "cmd/print/brief.h"
#include "cmd/print/summary.h"
#include "core/base/text.h"

/* Without --all, `journalctl -o json` gives null for a field of 4096 bytes. */
enum { LONGEST_LINE = 4000, LONGEST_WARNINGS = 8000, LONGEST_MESSAGE = 47000 };

static size_t character_start(struct span text, size_t offset)
{
    while (offset && (text.data[offset] & 0xc0) == 0x80)
        offset--;
    return offset;
}

void append_shortened(struct span text, struct buffer *out)
{
    if (text.size <= LONGEST_LINE) {
        buffer_append(out, text);
        return;
    }
    const size_t start = character_start(text, LONGEST_LINE / 2);
    const size_t end = character_start(text, text.size - LONGEST_LINE / 4);
    buffer_append(out, span_slice(text, 0, start));
    buffer_format(out, "[... %zu bytes left out ...]", end - start);
    buffer_append(out, span_slice(text, end, UINT64_MAX));
}

/* Appends whole lines while `out` stays within `limit`, and then says how many are left. */
static void append_lines(const char *text, size_t limit, struct buffer *out)
{
    size_t left_out = 0;
    for (const char *end; *text; text = end + (*end == '\n')) {
        end = strchrnul(text, '\n');
        const struct span line = {(const uint8_t *)text, (size_t)(end - text)};
        if (left_out || out->size + MIN(line.size, LONGEST_LINE) >= limit) {
            left_out++;
            continue;
        }
        append_shortened(line, out);
        buffer_byte(out, '\n');
    }
    if (left_out)
        buffer_format(out, "[... %zu lines left out; 'fastbt coredump' with this pid has all]\n",
                      left_out);
}

static void drop_last_newline(struct buffer *out)
{
    if (out->size && out->data[out->size - 1] == '\n')
        out->size--;
}

static void append_process(const struct stored_crash *crash, struct buffer *out)
{
    const char *unit = stored_crash_unit(crash);
    AUTO_FREE char *text =
        string_format("Process %s (%s) of user %s%s%s", crash->fields[CRASH_PID] ?: "?",
                      crash->fields[CRASH_COMM] ?: "?", crash->fields[CRASH_UID] ?: "?",
                      unit ? " in " : "", unit ?: "");
    append_printable(span_of_string(text), out);
}

static void append_warnings(const struct stored_crash *crash, const struct report *report,
                            struct buffer *out)
{
    AUTO_BUFFER text = {0};
    if (stored_crash_is_truncated(crash))
        buffer_format(&text, "\nwarning: %s", core_state_problem(CORE_TRUNCATED));
    array_each (warning, &report->warnings)
        buffer_format(&text, "\nwarning: %s", *warning);
    append_lines(buffer_text(&text), LONGEST_WARNINGS, out);
}

void message_of_report(const struct stored_crash *crash, const struct report *report,
                       struct buffer *out)
{
    AUTO_BUFFER text = {0};
    AUTO_BUFFER warnings = {0};
    const struct text_writer writer = {
        .out = &text, .report = report, .shows_offsets = true, .puts_failed_first = true};
    append_process(crash, &text);
    buffer_string(&text, " crashed.");
    text_summary(&writer);
    text_heading(&writer);
    text_brief_threads(&writer);
    append_warnings(crash, report, &warnings);
    append_lines(buffer_text(&text), LONGEST_MESSAGE - warnings.size, out);
    buffer_append(out, buffer_span(&warnings));
    drop_last_newline(out);
}

void message_of_excuse(const struct stored_crash *crash, const char *reason,
                       const struct report *report, struct buffer *out)
{
    AUTO_BUFFER text = {0};
    append_process(crash, &text);
    buffer_string(&text, " has no backtrace: ");
    append_printable(span_of_string(reason), &text);
    if (report)
        text_summary(&(struct text_writer){.out = &text, .report = report});
    append_lines(buffer_text(&text), LONGEST_MESSAGE, out);
    drop_last_newline(out);
}
