#include "cmd/mi/record.h"

#include "core/base/text.h"

void mi_record_deinit(struct mi_record *record)
{
    buffer_deinit(&record->text);
}

static char escape_letter(uint8_t byte)
{
    switch (byte) {
    case '"':
    case '\\':
        return (char)byte;
    case '\n':
        return 'n';
    case '\t':
        return 't';
    case '\r':
        return 'r';
    default:
        return '\0';
    }
}

/* Like gdb, writes each byte beyond ASCII in octal; clients put the characters together again. */
void mi_append_quoted(struct span text, struct buffer *out)
{
    buffer_byte(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t byte = text.data[i];
        const char letter = escape_letter(byte);
        if (letter) {
            buffer_byte(out, '\\');
            buffer_byte(out, (uint8_t)letter);
        } else if (byte < ' ' || byte > '~') {
            buffer_format(out, "\\%03o", byte);
        } else {
            buffer_byte(out, byte);
        }
    }
    buffer_byte(out, '"');
}

static void begin_result(struct mi_record *record, const char *name)
{
    if (!record->is_at_opening)
        buffer_byte(&record->text, ',');
    record->is_at_opening = false;
    if (name) {
        buffer_string(&record->text, name);
        buffer_byte(&record->text, '=');
    }
}

void mi_bytes(struct mi_record *record, const char *name, struct span text)
{
    begin_result(record, name);
    mi_append_quoted(text, &record->text);
}

void mi_string(struct mi_record *record, const char *name, const char *text)
{
    if (text)
        mi_bytes(record, name, span_of_string(text));
}

void mi_format(struct mi_record *record, const char *name, const char *format, ...)
{
    AUTO_BUFFER text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    mi_bytes(record, name, buffer_span(&text));
}

void mi_number(struct mi_record *record, const char *name, uint64_t number)
{
    begin_result(record, name);
    buffer_byte(&record->text, '"');
    buffer_decimal(&record->text, number);
    buffer_byte(&record->text, '"');
}

void mi_address(struct mi_record *record, const char *name, uint64_t address, uint8_t word_size)
{
    char text[ADDRESS_TEXT_SIZE];
    address_text(address, word_size, text);
    mi_string(record, name, text);
}

static void open_with(struct mi_record *record, const char *name, uint8_t bracket)
{
    begin_result(record, name);
    buffer_byte(&record->text, bracket);
    record->is_at_opening = true;
}

static void close_with(struct mi_record *record, uint8_t bracket)
{
    buffer_byte(&record->text, bracket);
    record->is_at_opening = false;
}

void mi_open_tuple(struct mi_record *record, const char *name)
{
    open_with(record, name, '{');
}

void mi_close_tuple(struct mi_record *record)
{
    close_with(record, '}');
}

void mi_open_list(struct mi_record *record, const char *name)
{
    open_with(record, name, '[');
}

void mi_close_list(struct mi_record *record)
{
    close_with(record, ']');
}

void mi_close_list_and_tuple(struct mi_record *record)
{
    mi_close_list(record);
    mi_close_tuple(record);
}
