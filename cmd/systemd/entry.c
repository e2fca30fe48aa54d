#include "cmd/systemd/entry.h"

#include "cmd/print/output.h"
#include "cmd/print/summary.h"
#include "cmd/systemd/libsystemd.h"
#include "core/base/text.h"

struct entry {
    ARRAY(struct iovec) fields;
    struct arena arena;
};

/* The value must already be safe to print. */
static void add_field(struct entry *entry, const char *name, const char *value)
{
    if (!value)
        return;
    char *field = arena_format(&entry->arena, "%s=%s", name, value);
    array_push(&entry->fields, (struct iovec){field, strlen(field)});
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

static void append_process(const struct stored_crash *crash, struct buffer *out)
{
    AUTO_FREE char *text =
        string_format("Process %s (%s) of user %s", crash->fields[CRASH_PID] ?: "?",
                      crash->fields[CRASH_COMM] ?: "?", crash->fields[CRASH_UID] ?: "?");
    append_printable(span_of_string(text), out);
}

static void append_warnings(const struct stored_crash *crash, const struct report *report,
                            struct buffer *out)
{
    if (stored_core_state(crash) == CORE_TRUNCATED)
        buffer_format(out, "\nwarning: %s", core_state_problem(CORE_TRUNCATED));
    array_each (warning, &report->warnings)
        buffer_format(out, "\nwarning: %s", *warning);
}

/* Every field that comes from the report. */
static void add_report_fields(struct entry *entry, const struct stored_crash *crash,
                              const struct report *report, bool is_brief)
{
    AUTO_BUFFER message = {0};
    append_process(crash, &message);
    buffer_string(&message, " crashed.\n");
    text_report(&(struct text_writer){.out = &message, .report = report, .is_brief = is_brief});
    append_warnings(crash, report, &message);
    add_field(entry, "MESSAGE", buffer_text(&message));
    add_field(entry, "PRIORITY", "3");
    add_field(entry, "FASTBT_RESULT", report->is_clean ? "clean" : "not-clean");

    const struct summary *summary = &report->summary;
    AUTO_FREE char *place = summary_place_text(summary);
    add_field(entry, "FASTBT_CAUSE", summary->cause);
    add_field(entry, "FASTBT_CAUSE_KIND", cause_kind_names[summary->kind]);
    add_field(entry, "FASTBT_PLACE", place);
    add_field(entry, "FASTBT_SIGNATURE", summary->signature);
}

static bool send_and_deinit(struct entry *entry)
{
    const int result = libsystemd()->sendv(entry->fields.items, (int)entry->fields.count);
    if (result < 0)
        say("cannot write to the journal: %s", strerror(-result));
    array_deinit(&entry->fields);
    arena_deinit(&entry->arena);
    return result >= 0;
}

bool entry_send_report(const struct stored_crash *crash, const struct report *report, bool is_brief)
{
    struct entry entry = {0};
    add_crash_fields(&entry, crash);
    add_report_fields(&entry, crash, report, is_brief);
    return send_and_deinit(&entry);
}

bool entry_send_excuse(const struct stored_crash *crash, const char *result, const char *reason)
{
    struct entry entry = {0};
    AUTO_BUFFER message = {0};
    append_process(crash, &message);
    buffer_string(&message, " has no backtrace: ");
    append_printable(span_of_string(reason), &message);
    add_crash_fields(&entry, crash);
    add_field(&entry, "MESSAGE", buffer_text(&message));
    add_field(&entry, "PRIORITY", "4");
    add_field(&entry, "FASTBT_RESULT", result);
    return send_and_deinit(&entry);
}
