/* Characters and strings, with gdb's escapes, repeats and limit. */
#include <ctype.h>
#include <limits.h>
#include <wchar.h>

#include "cmd/engine/format/format.h"
#include "cmd/engine/value/charset.h"
#include "core/base/text.h"

/* A run of one character, or of one code unit that is no character. */
struct run {
    struct span units;
    uint32_t code;
    bool is_valid, is_incomplete, is_escaped;
    uint64_t count;
};

static size_t decode_narrow(const char *charset, struct span text, uint32_t *code)
{
    if (charset)
        return charset_decode(charset, text, code);
    wchar_t character = 0;
    const size_t size = mbrtowc(&character, (const char *)text.data, text.size, &(mbstate_t){0});
    *code = (uint32_t)character;
    return size;
}

static struct run decode(const struct format_options *options, struct span text, uint64_t width)
{
    struct run run = {span_slice(text, 0, width), (uint32_t)span_element(text, 0, width),
                      .count = 1};
    if (width > 1) {
        const uint32_t low = (uint32_t)span_element(text, 1, width);
        if (width == 2 && run.code >> 10 == 0x36 && low >> 10 == 0x37)
            return (struct run){span_slice(text, 0, 4),
                                0x10000 + ((run.code & 0x3ff) << 10 | (low & 0x3ff)), true,
                                .count = 1};
        run.is_valid = true;
        return run;
    }
    uint32_t character = 0;
    const size_t size = decode_narrow(options->charset, text, &character);
    run.is_incomplete = size == (size_t)-2;
    run.is_valid = size <= text.size;
    run.units = run.is_incomplete ? text : span_slice(text, 0, run.is_valid ? MAX(size, 1) : 1);
    run.code = run.is_valid ? character : run.code;
    return run;
}

static struct run next_run(const struct format_options *options, struct span text, uint64_t width)
{
    struct run run = decode(options, text, width);
    run.is_escaped = options->writes_ascii && run.code >= 0x80;
    for (const size_t size = run.units.size;
         span_equal(span_slice(text, run.count * size, size), run.units) &&
         decode(options, span_slice(text, run.count * size, UINT64_MAX), width).is_valid ==
             run.is_valid;)
        run.count++;
    return run;
}

/* Returns whether it ended in a hexadecimal escape, after which a digit would be misread. */
static bool append_escaped(const struct run *run, uint64_t width, char quote, bool after_hex,
                           struct buffer *out)
{
    static const char controls[] = "\a\b\f\n\r\t\v", letters[] = "abfnrtv";
    const char *control =
        run->is_valid && run->code && run->code < ' ' ? strchr(controls, (int)run->code) : NULL;
    const bool is_digit = run->code < 0x80 && isxdigit((int)run->code);
    if (control) {
        buffer_format(out, "\\%c", letters[control - controls]);
    } else if (run->is_valid && !run->is_escaped && is_printable(run->code) &&
               !(after_hex && is_digit)) {
        if (run->code == (uint32_t)quote || run->code == '\\')
            buffer_byte(out, '\\');
        out->size +=
            wcrtomb((char *)buffer_room(out, MB_LEN_MAX), (wchar_t)run->code, &(mbstate_t){0});
    } else {
        uint64_t unit = 0;
        for (size_t i = 0; i < run->units.size / width; i++) {
            unit = span_element(run->units, i, width);
            buffer_format(out, unit > 0777 ? "\\x%jx" : "\\%03jo", unit);
        }
        return unit > 0777;
    }
    return false;
}

static uint64_t width_of(const struct type *unit)
{
    return unit->size == 2 || unit->size == 4 ? unit->size : 1;
}

static void append_prefix(const struct type *unit, struct buffer *out)
{
    if (unit->number)
        buffer_byte(out, (uint8_t)unit->number);
}

void format_character(const struct formatter *formatter, uint32_t code, const struct type *type)
{
    struct buffer *out = formatter->out;
    const uint32_t stored = htole32(code);
    const struct run run =
        next_run(formatter->options, (struct span){(const uint8_t *)&stored, width_of(type)},
                 width_of(type));
    append_prefix(type, out);
    buffer_byte(out, '\'');
    append_escaped(&run, width_of(type), '\'', false, out);
    buffer_byte(out, '\'');
}

static void append_apart(const struct run *run, uint64_t width, char quote, struct buffer *out)
{
    buffer_string(out, run->is_incomplete ? "<incomplete sequence " : "'");
    append_escaped(run, width, quote, false, out);
    if (run->is_incomplete)
        buffer_byte(out, '>');
    else
        buffer_format(out, "' <repeats %ju times>", run->count);
}

/* Returns whether it showed all of them. */
static bool append_units(const struct formatter *formatter, struct span units,
                         const struct type *unit)
{
    struct buffer *out = formatter->out;
    const uint64_t width = width_of(unit), limit = formatter->options->elements ?: UINT64_MAX;
    bool is_quoted = !units.size, after_hex = false;
    const char *quote = formats_fortran(formatter) ? "'" : "\"";
    append_prefix(unit, out);
    buffer_string(out, formats_fortran(formatter) && width == 4 ? "4_" : "");
    buffer_string(out, is_quoted ? quote : "");
    for (uint64_t shown = 0; units.size >= width && shown < limit;) {
        const struct run run = next_run(formatter->options, units, width);
        const bool is_apart =
            run.count > (formatter->options->repeats ?: UINT64_MAX) || run.is_incomplete;
        if (is_apart || !is_quoted)
            buffer_format(out, "%s%s%s", is_quoted ? quote : "", shown ? ", " : "",
                          is_apart ? "" : quote);
        is_quoted = !is_apart;
        if (is_apart)
            append_apart(&run, width, *quote, out);
        for (uint64_t i = 0; i < run.count && !is_apart; i++)
            after_hex = append_escaped(&run, width, *quote, after_hex, out);
        after_hex &= !is_apart;
        shown += run.count;
        units = span_slice(units, run.count * run.units.size, UINT64_MAX);
    }
    buffer_string(out, is_quoted ? quote : "");
    return units.size < width;
}

static bool is_hidden(const struct formatter *formatter)
{
    if (formatter->options->hide_strings)
        buffer_string(formatter->out, "<string>");
    return formatter->options->hide_strings;
}

void format_string(const struct formatter *formatter, struct span units, const struct type *unit)
{
    const uint64_t width = width_of(unit), limit = formatter->options->elements ?: UINT64_MAX;
    bool goes_on = false;
    for (uint64_t i = 0; formatter->options->null_stop && i < units.size / width; i++) {
        if (!span_element(units, i, width)) {
            units.size = (i + 1) * width;
        } else if (i == limit) {
            units.size = i * width;
            goes_on = true;
        }
    }
    if (!formats_fortran(formatter) && units.size >= width &&
        !span_element(units, units.size / width - 1, width))
        units.size -= width;
    if (!is_hidden(formatter) && (!append_units(formatter, units, unit) || goes_on))
        buffer_string(formatter->out, "...");
}

void format_string_at(struct formatter *formatter, uint64_t address, uint64_t length,
                      const struct type *unit)
{
    if (is_hidden(formatter))
        return;
    const uint64_t width = width_of(unit), limit = formatter->options->elements ?: UINT64_MAX;
    AUTO_BUFFER units = {0};
    bool is_readable = true, goes_on = false;
    for (uint64_t count = 0; count < length; count++) {
        uint8_t *next = buffer_room(&units, width);
        const bool was_read = context_read(formatter->context, address + units.size, next, width);
        is_readable = was_read || count == limit;
        if (!was_read ||
            (length == UINT64_MAX && !span_element((struct span){next, width}, 0, width)))
            break;
        goes_on = count == limit;
        if (goes_on)
            break;
        units.size += width;
    }
    if ((units.size || is_readable) &&
        (!append_units(formatter, buffer_span(&units), unit) || goes_on))
        buffer_string(formatter->out, "...");
    if (!is_readable)
        buffer_format(formatter->out, "<error: %s>",
                      value_unreadable(formatter->context).error->message);
}
