#include "cmd/dap/framer.h"

#include <ctype.h>
#include <strings.h>

/* The tail is what stays of dropped text, since a header's line may have begun in it. */
enum { TAIL_SIZE = 80, WINDOW_SIZE = 8192 };

static const char length_field[] = "Content-Length:";

/* Consumes a number and the spaces around it. A huge one stays huge. */
static bool take_decimal(struct span *text, uint64_t *out)
{
    size_t at = 0, digits = 0;
    while (at < text->size && isspace(text->data[at]))
        at++;
    for (*out = 0; at < text->size && isdigit(text->data[at]); at++, digits++)
        *out = MIN(*out, UINT32_MAX) * 10 + (uint64_t)(text->data[at] - '0');
    while (at < text->size && isspace(text->data[at]))
        at++;
    *text = span_slice(*text, at, text->size - at);
    return digits > 0;
}

/* So that the client can tell which request an error is for, though that cannot be parsed. */
static void look_for_seq(struct dap_framer *framer)
{
    static const char key[] = "\"seq\":";
    const struct span text = buffer_span(&framer->text);
    const uint8_t *found = text.size ? memmem(text.data, text.size, key, strlen(key)) : NULL;
    if (!found)
        return;
    const size_t start = (size_t)(found - text.data) + strlen(key);
    struct span rest = span_slice(text, start, text.size - start);
    uint64_t seq;
    if (take_decimal(&rest, &seq) && rest.size && seq <= INT32_MAX)
        framer->seq = (json_int_t)seq;
}

static void keep_tail(struct buffer *text)
{
    if (text->size > TAIL_SIZE) {
        memmove(text->data, text->data + text->size - TAIL_SIZE, TAIL_SIZE);
        text->size = TAIL_SIZE;
    }
}

static void refuse(struct dap_framer *framer, const char *problem)
{
    look_for_seq(framer);
    framer->receive(framer->receiver, (struct dap_message){NULL, problem, framer->seq, 0});
    keep_tail(&framer->text);
    framer->state = BETWEEN_MESSAGES;
    framer->is_lost = true;
}

bool dap_framer_awaits_pause(const struct dap_framer *framer)
{
    return framer->state == IN_OVERSIZED_BODY ||
           (framer->state == BETWEEN_MESSAGES && framer->has_junk && !framer->is_lost);
}

void dap_framer_abandon(struct dap_framer *framer)
{
    if (framer->state == IN_OVERSIZED_BODY)
        refuse(framer, "The message is longer than the limit of 1 MiB.");
    else if (framer->state != BETWEEN_MESSAGES)
        refuse(framer, "The message is shorter than its Content-Length.");
    else if (dap_framer_awaits_pause(framer))
        refuse(framer, "The message has no Content-Length.");
}

/* Where that field starts, if the text ends in its line. Within JSON, a quote would follow it. */
static bool find_length_field(struct span text, size_t *out)
{
    for (size_t back = 2; back <= MIN(text.size, TAIL_SIZE); back++) {
        const char *at = (const char *)text.data + text.size - back;
        if (*at == '\n' || *at == '"')
            return false;
        if (back > strlen(length_field) && !strncasecmp(at, length_field, strlen(length_field))) {
            *out = text.size - back;
            return true;
        }
    }
    return false;
}

static void begin_message(struct dap_framer *framer, size_t field)
{
    const size_t start = field + strlen(length_field);
    struct span value = span_slice(buffer_span(&framer->text), start, framer->text.size - start);
    const bool is_number = take_decimal(&value, &framer->length) && !value.size;
    dap_framer_abandon(framer);
    framer->text.size = 0;
    framer->seq = 0;
    framer->has_junk = framer->is_lost = false;
    framer->state = IN_HEADER;
    if (!is_number)
        refuse(framer, "The message's Content-Length is no number.");
}

static void end_body(struct dap_framer *framer)
{
    const size_t size = framer->text.size;
    json_t *json = json_loadb(buffer_text(&framer->text), size, 0, NULL);
    if (!json_is_object(json)) {
        json_decref(json);
        refuse(framer, "The message is no object of JSON.");
        return;
    }
    const json_int_t seq = json_integer_value(json_object_get(json, "seq"));
    framer->receive(framer->receiver, (struct dap_message){json, NULL, seq, size});
    framer->text.size = 0;
    framer->state = BETWEEN_MESSAGES;
}

static void end_header_line(struct dap_framer *framer)
{
    const char *line = buffer_text(&framer->text);
    if (strcmp(line, "\r\n") == 0 || strcmp(line, "\n") == 0)
        framer->state = framer->length > DAP_MAX_MESSAGE_SIZE ? IN_OVERSIZED_BODY : IN_BODY;
    framer->text.size = 0;
}

static void take_byte(struct dap_framer *framer, uint8_t byte)
{
    size_t field;
    buffer_byte(&framer->text, byte);
    framer->has_junk |= framer->state == BETWEEN_MESSAGES && byte == '{';
    if (byte == '\n' && find_length_field(buffer_span(&framer->text), &field))
        begin_message(framer, field);
    else if (byte == '\n' && framer->state == IN_HEADER)
        end_header_line(framer);
    if (framer->state == IN_BODY && framer->text.size == framer->length) {
        end_body(framer);
    } else if (framer->state != IN_BODY && framer->text.size == WINDOW_SIZE) {
        look_for_seq(framer);
        keep_tail(&framer->text);
    }
}

void dap_framer_feed(struct dap_framer *framer, struct span bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        take_byte(framer, bytes.data[i]);
}

void dap_framer_deinit(struct dap_framer *framer)
{
    buffer_deinit(&framer->text);
}
