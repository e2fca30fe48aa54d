#include "cmd/systemd/entry.h"

#include <inttypes.h>
#include <isa-l/crc64.h>

#include "cmd/print/json.h"
#include "cmd/print/output.h"
#include "cmd/print/summary.h"
#include "cmd/systemd/libsystemd.h"
#include "cmd/systemd/message.h"
#include "core/base/text.h"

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
    add_field(entry, "FASTBT_CAUSE", summary->cause);
    add_field(entry, "FASTBT_CAUSE_KIND", cause_kind_names[summary->kind]);
    add_field(entry, "FASTBT_PLACE", place);
    add_field(entry, "FASTBT_PYTHON",
              summary->script.is_in_signature ? summary->script.caller : NULL);
    add_field(entry, "FASTBT_SIGNATURE", summary->signature);
    add_field(entry, "FASTBT_SIGNATURE_PROVISIONAL", summary->is_provisional ? "1" : "0");
}

static bool lacks_line(const struct report_thread *thread)
{
    array_each (frame, &thread->frames)
        if (!frame->location->file && frame->location->build_id.size)
            return true;
    return false;
}

/* For `fastbt symbolize` and `triage`, where the debug files are. */
static void add_short_report(struct entry *entry, const struct report *report)
{
    enum { LONGEST_REPORT = 16000 };
    array_each (thread, &report->threads) {
        AUTO_BUFFER json = {0};
        if (thread->number == report->summary.thread && lacks_line(thread) &&
            json_append_short_report(report, thread, LONGEST_REPORT, &json))
            add_whole_field(entry, "FASTBT_REPORT", buffer_text(&json));
    }
}

/* Without a core, only the program and the signal tell crashes apart. */
static struct summary summary_without_core(const struct stored_crash *crash, struct arena *arena)
{
    AUTO_BUFFER text = {0};
    buffer_string(&text, "none known: the core was not read");
    if (crash->fields[CRASH_SIGNAL]) {
        buffer_string(&text, " (");
        append_signal_name((int32_t)strtol(crash->fields[CRASH_SIGNAL], NULL, 10), &text);
        buffer_byte(&text, ')');
    }
    const char *cause = arena_text(arena, buffer_span(&text));
    buffer_string(&text, path_basename(crash->fields[CRASH_EXE] ?: crash->fields[CRASH_COMM] ?: ""));
    const uint64_t hash = crc64_ecma_refl_base(0, text.data, text.size);
    return (struct summary){CAUSE_NONE, cause,
                            .signature = arena_format(arena, "%016" PRIx64, hash),
                            .is_provisional = true};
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

static void add_outcome(struct entry *entry, const char *result, const char *priority,
                        struct buffer *message)
{
    add_whole_field(entry, "MESSAGE", buffer_text(message));
    add_field(entry, "PRIORITY", priority);
    add_field(entry, "FASTBT_RESULT", result);
}

bool entry_send_report(struct sink *sink, const struct stored_crash *crash,
                       const struct report *report)
{
    struct entry entry = {0};
    AUTO_BUFFER message = {0};
    message_of_report(crash, report, &message);
    add_crash_fields(&entry, crash);
    add_outcome(&entry, verdict_is_clean(report->verdict) ? "clean" : "not-clean", "3", &message);
    add_summary_fields(&entry, &report->summary);
    add_short_report(&entry, report);
    return send_and_deinit(sink, &entry);
}

bool entry_send_throttled(struct sink *sink, const struct stored_crash *crash,
                          const struct report *report)
{
    struct entry entry = {0};
    AUTO_BUFFER message = {0};
    message_of_excuse(crash, "this bug keeps recurring; run 'fastbt coredump' with this pid",
                      report, &message);
    add_crash_fields(&entry, crash);
    add_outcome(&entry, "throttled", "4", &message);
    add_summary_fields(&entry, &report->summary);
    add_short_report(&entry, report);
    return send_and_deinit(sink, &entry);
}

bool entry_send_excuse(struct sink *sink, const struct stored_crash *crash, const char *result,
                       const char *reason)
{
    struct entry entry = {0};
    AUTO_BUFFER message = {0};
    const struct summary summary = summary_without_core(crash, &entry.arena);
    message_of_excuse(crash, reason, NULL, &message);
    add_crash_fields(&entry, crash);
    add_outcome(&entry, result, "4", &message);
    add_summary_fields(&entry, &summary);
    return send_and_deinit(sink, &entry);
}
