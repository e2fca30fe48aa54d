/* The one place where a cause becomes words, and where its values are hidden. */
#include <inttypes.h>

#include "cmd/engine/cause.h"
#include "cmd/engine/signals.h"

static bool may_show(enum part_type type, enum disclosure disclosure)
{
    if (type == PART_TEXT)
        return disclosure == DISCLOSE_ALL;
    return type == PART_CONSTANT || disclosure != DISCLOSE_NOTHING;
}

static void hide_address(struct cause_signal *signal)
{
    signal->has_address = false;
    signal->address = 0;
}

void cause_hide(struct cause *cause, enum disclosure disclosure, struct arena *arena)
{
    struct cause_part *shown = arena_allocate(arena, cause->parts.count * sizeof *shown);
    size_t count = 0;
    array_each (part, &cause->parts) {
        shown[count] = *part;
        if (!may_show(part->type, disclosure))
            shown[count].text = part->stand_in ?: "";
        if (*shown[count].text)
            count++;
    }
    cause->parts = (struct cause_parts){shown, count};
    if (cause->detail_is_secret && !may_show(PART_TEXT, disclosure))
        cause->detail = (struct span){0};
    if (may_show(PART_NUMBER, disclosure))
        return;
    hide_address(&cause->first_signal);
    hide_address(&cause->last_signal);
    cause->lock_waits = cause->lock_waits_stand_in;
}

static void append_signal(const struct cause_signal *signal, struct buffer *out)
{
    const char *code = signal_code_name(
        &(struct signal_info){signal->number, signal->has_code, .code = signal->code});
    append_signal_name(signal->number, out);
    if (code)
        buffer_format(out, ", %s", code);
    if (signal->has_address)
        buffer_format(out, ", address 0x%" PRIx64, signal->address);
    if (signal->sender == SENDER_ITSELF)
        buffer_string(out, ", raised by the process itself");
    else if (signal->sender == SENDER_OTHER_PROCESS)
        buffer_format(out, ", sent by pid %" PRIu32 ", uid %" PRIu32, signal->sender_pid,
                      signal->sender_uid);
    else if (signal->sender == SENDER_OTHER_NAMESPACE)
        buffer_string(out, ", sent from outside its pid namespace");
}

static void append_handling(const struct cause *cause, struct buffer *out)
{
    if (cause->handling == HANDLING_RUNNING) {
        buffer_string(out, "its handler is running");
    } else if (cause->handling == HANDLING_INTERRUPTED) {
        buffer_string(out, "after its handler was called, the process ended with ");
        append_signal(&cause->last_signal, out);
    } else if (cause->handling == HANDLING_ENDED) {
        buffer_string(out, "a signal handler ended the process with ");
        append_signal_name(cause->last_signal.number, out);
    }
}

static void append_signals(const struct cause *cause, struct buffer *out)
{
    const bool is_named = cause->first_signal.number, is_handled = cause->handling != HANDLING_NONE;
    if (!is_named && !is_handled)
        return;
    buffer_string(out, " (");
    if (is_named)
        append_signal(&cause->first_signal, out);
    if (is_named && is_handled)
        buffer_string(out, "; ");
    append_handling(cause, out);
    buffer_byte(out, ')');
}

static void append_part(const struct cause_part *part, struct buffer *out)
{
    if (part->is_quote && *part->text)
        buffer_string(out, ": ");
    buffer_string(out, part->text);
}

const char *cause_sentence(const struct cause *cause, struct arena *arena)
{
    AUTO_BUFFER text = {0};
    array_each (part, &cause->parts)
        append_part(part, &text);
    append_signals(cause, &text);
    if (cause->lock_waits)
        buffer_format(&text, "; meanwhile %s", cause->lock_waits);
    return arena_text(arena, buffer_span(&text));
}

const char *cause_message(const struct cause *cause, struct arena *arena)
{
    AUTO_BUFFER text = {0};
    array_each (part, &cause->parts)
        if (part->is_quote)
            append_part(part, &text);
    return arena_text(arena, buffer_span(&text));
}
