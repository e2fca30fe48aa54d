#include "cmd/print/json.h"

#include <inttypes.h>

#include "cmd/print/output.h"
#include "core/base/text.h"

const char *const frame_kind_names[] = {"normal", "inline", "tail-call", "signal"};
const char *const found_by_names[] = {"registers",   "frame-pointer", "cfi", "signal-context",
                                      "failed-call", "prologue",      "scan"};
const char *const stack_end_names[] = {[STACK_GOES_ON] = "left-out",
                                       [STACK_END_MAIN] = "main",
                                       [STACK_END_OUTERMOST] = "outermost",
                                       [STACK_END_UNREADABLE] = "unreadable-memory",
                                       [STACK_END_NO_INFORMATION] = "no-unwind-information",
                                       [STACK_END_CORRUPT] = "corrupt-stack"};

static int receive(const char *text, size_t size, void *out)
{
    buffer_append(out, (struct span){(const uint8_t *)text, size});
    return 0;
}

static void append_dump(json_t *value, size_t flags, struct buffer *out)
{
    if (!value ||
        json_dump_callback(value, receive, out, flags | JSON_COMPACT | JSON_REAL_PRECISION(6)))
        memory_failed();
    json_decref(value);
}

void json_append(json_t *value, struct buffer *out)
{
    append_dump(value, JSON_ENCODE_ANY, out);
}

void json_append_members(json_t *object, struct buffer *out)
{
    append_dump(object, JSON_EMBED, out);
}

void json_print(struct sink *sink, json_t *value)
{
    AUTO_BUFFER out = {0};
    json_append(value, &out);
    buffer_byte(&out, '\n');
    sink_flush(sink, &out);
}

json_t *json_printable(const char *text)
{
    AUTO_BUFFER printable = {0};
    append_printable(span_of_string(text ?: ""), &printable);
    return text ? json_string(buffer_text(&printable)) : json_null();
}

json_t *json_address(uint64_t address)
{
    return json_sprintf("0x%" PRIx64, address);
}

json_t *json_damage(const struct damage *damage)
{
    return json_pack("{so so so ss ss sI}", "file", json_printable(damage->file), "section",
                     json_printable(damage->section), "offset", json_address(damage->offset),
                     "problem", damage->problem, "action", damage->action, "count",
                     (json_int_t)damage->count);
}
