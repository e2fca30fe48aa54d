#include "cmd/systemd/entry.h"

#include "cmd/print/json_cause.h"
#include "cmd/print/json_report.h"
#include "cmd/print/output.h"
#include "cmd/print/summary.h"
#include "cmd/systemd/libsystemd.h"
#include "cmd/systemd/message.h"
#include "core/base/text.h"

enum { LONGEST_JSON = 16000 };

/* LOG_ERR and LOG_WARNING, of syslog(3). */
#define PRIORITY_ERROR "3"
#define PRIORITY_WARNING "4"

struct entry {
    ARRAY(struct iovec) fields;
    struct arena arena;
};

/* The value must already be safe to print. */
static void add_whole_field(struct entry *entry, const char *name, const char *value)
{
    char *field = arena_format(&entry->arena, "%s=%s", name, value);
    array_push(&entry->fields, (struct iovec){field, strlen(field)});
}

static void add_field(struct entry *entry, const char *name, const char *value)
{
    if (!value)
        return;
    AUTO_BUFFER shortened = {0};
    append_shortened(span_of_string(value), &shortened);
    add_whole_field(entry, name, buffer_text(&shortened));
}

static void add_crash_fields(struct entry *entry, const struct stored_crash *crash)
{
    add_field(entry, "SYSLOG_IDENTIFIER", "fastbt");
    add_field(entry, "MESSAGE_ID", "e6ae3f904c0d4e5aad5411a2a3f696bd");
    add_field(entry, "FASTBT_CRASH_CURSOR", crash->cursor);
    for (size_t field = 0; field < CRASH_FIELD_COUNT; field++)
        add_field(entry, crash_field_names[field],
                  arena_printable_string(&entry->arena, crash->fields[field]));
}

static void add_summary_fields(struct entry *entry, const struct summary *summary)
{
    AUTO_FREE char *place = summary_place_text(summary);
    AUTO_FREE char *failed_in = summary_location_text(summary->failed_in);
    add_field(entry, "FASTBT_CAUSE", summary->sentence);
    add_field(entry, "FASTBT_CAUSE_KIND", cause_kind_names[summary->cause.kind]);
    add_field(entry, "FASTBT_PLACE", place);
    add_field(entry, "FASTBT_PLACE_CERTAINTY", place_certainty(summary));
    add_field(entry, "FASTBT_FAILED_IN", failed_in);
    add_field(entry, "FASTBT_UNKNOWN", place_gaps[summary->gap].name);
    add_field(entry, "FASTBT_PYTHON",
              summary->script.is_in_signature ? summary->script.caller : NULL);
    add_field(entry, "FASTBT_SIGNATURE", summary->signature);
    add_field(entry, "FASTBT_SIGNATURE_VERSION",
              arena_format(&entry->arena, "%d", SIGNATURE_VERSION));
    add_field(entry, "FASTBT_SIGNATURE_PROVISIONAL", summary->is_provisional ? "1" : "0");
}

static bool lacks_line(const struct report_thread *thread)
{
    array_each (frame, &thread->frames)
        if (!frame->location->file && frame->location->build_id.size)
            return true;
    return false;
}

/* One that is too long is left out, since a shortened one would be no JSON. */
static void add_cause_record(struct entry *entry, const struct summary *summary)
{
    AUTO_BUFFER json = {0};
    json_append(json_short_cause(summary), &json);
    if (json.size <= LONGEST_JSON)
        add_whole_field(entry, "FASTBT_CAUSE_RECORD", buffer_text(&json));
}

/* For `fastbt symbolize` and `triage`: the frames if debug files may add to them, or else the cause
 * alone. */
static void add_stored_form(struct entry *entry, const struct report *report)
{
    array_each (thread, &report->threads) {
        AUTO_BUFFER json = {0};
        if (thread->number == report->summary.thread && lacks_line(thread) &&
            json_append_short_report(report, thread, LONGEST_JSON, &json)) {
            add_whole_field(entry, "FASTBT_REPORT", buffer_text(&json));
            return;
        }
    }
    add_cause_record(entry, &report->summary);
}

static bool send_and_deinit(struct sink *sink, struct entry *entry)
{
    const int result = libsystemd()->sendv(entry->fields.items, (int)entry->fields.count);
    if (result < 0)
        sink_say(sink, "cannot write to the journal: %s", strerror(-result));
    array_deinit(&entry->fields);
    arena_deinit(&entry->arena);
    return result >= 0;
}

static struct entry entry_for(const struct stored_crash *crash, const char *result,
                              const char *priority, struct buffer *message)
{
    struct entry entry = {0};
    add_crash_fields(&entry, crash);
    add_whole_field(&entry, "MESSAGE", buffer_text(message));
    add_field(&entry, "PRIORITY", priority);
    add_field(&entry, "FASTBT_RESULT", result);
    return entry;
}

bool entry_send_report(struct sink *sink, const struct stored_crash *crash,
                       const struct report *report)
{
    AUTO_BUFFER message = {0};
    message_of_report(crash, report, &message);
    struct entry entry = entry_for(crash, verdict_is_clean(report->verdict) ? "clean" : "not-clean",
                                   PRIORITY_ERROR, &message);
    add_summary_fields(&entry, &report->summary);
    add_stored_form(&entry, report);
    return send_and_deinit(sink, &entry);
}

bool entry_send_throttled(struct sink *sink, const struct stored_crash *crash,
                          const struct report *report)
{
    AUTO_BUFFER message = {0};
    message_of_excuse(crash, "this bug keeps recurring; run 'fastbt coredump' with this pid",
                      report, &message);
    struct entry entry = entry_for(crash, "throttled", PRIORITY_WARNING, &message);
    add_summary_fields(&entry, &report->summary);
    add_stored_form(&entry, report);
    return send_and_deinit(sink, &entry);
}

bool entry_send_excuse(struct sink *sink, const struct stored_crash *crash, const char *result,
                       const char *reason)
{
    AUTO_BUFFER message = {0};
    message_of_excuse(crash, reason, NULL, &message);
    struct entry entry = entry_for(crash, result, PRIORITY_WARNING, &message);
    const struct summary summary =
        summary_without_core((int32_t)strtol(crash->fields[CRASH_SIGNAL] ?: "", NULL, 10),
                             stored_crash_program(crash) ?: "", &entry.arena);
    add_summary_fields(&entry, &summary);
    add_cause_record(&entry, &summary);
    return send_and_deinit(sink, &entry);
}
