/* printf and eval: C's conversions, applied to expressions. */
#include "cmd/gdb/commands.h"
#include "cmd/gdb/script.h"
#include "cmd/gdb/values.h"
#include "core/base/text.h"

enum { MAX_FIELD_WIDTH = 65536 };
#define FLAGS "-+ #0"

struct conversion {
    const char *start;    /* the % */
    size_t before_length; /* how much comes before the length modifier */
    const char *end;
    uint64_t precision; /* UINT64_MAX if it has none */
    uint8_t size;       /* of an integer */
    bool is_wide;
    char letter;
    const char *decimal_type; /* that H, D or DD asks for; or NULL */
};

struct request {
    struct buffer format;
    ARRAY(struct conversion) conversions;
    ARRAY(struct held_value *) values;
    bool is_command; /* the text will be run */
};

static bool take_quoted(struct debugger *debugger, const char **text, struct buffer *out)
{
    const char *at = *text;
    if (*at++ != '"')
        return debugger_error(debugger, "Bad format string");
    while (*at != '"') {
        if (!*at || (*at == '\\' && !at[1]))
            return debugger_error(debugger, "Bad format string, non-terminated '\"'.");
        if (*at != '\\')
            buffer_byte(out, (uint8_t)*at++);
        else if (strchr("\\\"abefnrtv01234567", at[1]))
            at = append_escape(at + 1, out);
        else
            return debugger_error(debugger, "Unrecognized escape character \\%c in format string.",
                                  at[1]);
    }
    *text = skip_spaces(at + 1);
    return !**text || **text == ',' || debugger_error(debugger, "Invalid argument syntax");
}

static uint64_t take_digits(const char **at)
{
    const size_t length = strspn(*at, "0123456789");
    const uint64_t number = length ? strtoull(*at, NULL, 10) : 0;
    *at += length;
    return number;
}

/* Whether C gives the flags, the precision and the length a meaning with that letter. */
static bool has_fitting_modifiers(const struct conversion *conversion)
{
    static const struct {
        const char *letters, *unfit;
    } rules[] = {{"di", "LHD"},       {"u", "#+ LHD"},  {"oxX", "+ LHD"}, {"c", "0+ .hLHD"},
                 {"p", "#0+ .hlLHD"}, {"s", "0+ hLHD"}, {"eEfFgG", "h"},  {"aA", "hHD"}};
    const char *flags = conversion->start + 1, *width = flags + strspn(flags, FLAGS);
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        for (const char *at = flags; at < conversion->end - 1; at++)
            if (strchr(rules[i].letters, conversion->letter) && strchr(rules[i].unfit, *at) &&
                (*at != '0' || at < width))
                return false;
    return true;
}

static bool parse_conversion(struct debugger *debugger, const char *start, struct conversion *out)
{
    const char *at = start + 1 + strspn(start + 1, FLAGS);
    const uint64_t width = take_digits(&at);
    const bool has_precision = *at == '.';
    at += has_precision;
    const uint64_t precision = take_digits(&at);
    const size_t modifiers = MIN(strspn(at, "hlLzjtHD"), 2);
    const uint8_t word = debugger_word_size(debugger);
    const uint8_t size = !modifiers                     ? 4
                         : *at == 'h'                   ? (modifiers == 1 ? 2 : 1)
                         : modifiers == 2 || *at == 'j' ? 8
                                                        : word;
    *out = (struct conversion){
        start, (size_t)(at - start), at + modifiers + 1,     has_precision ? precision : UINT64_MAX,
        size,  *at == 'l',           .letter = at[modifiers]};
    if ((*at == 'H' || *at == 'D') && out->letter != '%')
        out->decimal_type = *at == 'H'       ? "_Decimal32"
                            : modifiers == 1 ? "_Decimal64"
                                             : "_Decimal128";
    if (out->letter && !has_fitting_modifiers(out))
        return debugger_error(
            debugger, "Inappropriate modifiers to format specifier '%c' in printf", out->letter);
    if (MAX(width, precision) > MAX_FIELD_WIDTH)
        return debugger_error(debugger, "A width or a precision may be at most %d.",
                              MAX_FIELD_WIDTH);
    if (!out->letter)
        return debugger_error(debugger, "Incomplete format specifier at end of format string");
    if (out->letter == '*')
        return debugger_error(debugger, "`*' not supported for precision or width in printf");
    return strchr("diuoxXcspeEfFgGaA%", out->letter) ||
           debugger_error(debugger, "Unrecognized format specifier '%c' in printf", out->letter);
}

/* Moves past the next conversion that takes an argument. */
static const char *take_decimal_type(const struct request *request, size_t *next)
{
    while (*next < request->conversions.count) {
        const struct conversion *conversion = &request->conversions.items[(*next)++];
        if (conversion->letter != '%')
            return conversion->decimal_type;
    }
    return NULL;
}

static bool read_request(struct debugger *debugger, const char *text, struct request *request)
{
    size_t wanted = 0;
    if (!take_quoted(debugger, &text, &request->format))
        return false;
    for (const char *at = buffer_text(&request->format); (at = strchr(at, '%'));) {
        struct conversion conversion;
        if (!parse_conversion(debugger, at, &conversion))
            return false;
        array_push(&request->conversions, conversion);
        wanted += conversion.letter != '%';
        at = conversion.end;
    }
    for (size_t next = 0; *text++ == ',' && *skip_spaces(text);) {
        const char *type = take_decimal_type(request, &next);
        AUTO_FREE char *argument = take_argument(&text);
        AUTO_FREE char *cast = type ? string_format("(%s) (%s)", type, argument) : NULL;
        struct held_value *value = debugger_evaluate(debugger, cast ?: argument);
        if (!value)
            return false;
        array_push(&request->values, value);
    }
    return wanted == request->values.count ||
           debugger_error(debugger, "Wrong number of arguments for specified format-string");
}

/* The conversion with its flags, width and precision, but with `ending` for the rest. */
static void append_converted(const struct conversion *conversion, struct buffer *out,
                             const char *ending, ...)
{
    AUTO_FREE char *format =
        string_format("%.*s%s", (int)conversion->before_length, conversion->start, ending);
    va_list arguments;
    va_start(arguments, ending);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
#pragma GCC diagnostic ignored "-Wmissing-format-attribute"
    buffer_vformat(out, format, arguments);
#pragma GCC diagnostic pop
    va_end(arguments);
}

static bool convert_real(const struct expression_scope *scope, const struct conversion *conversion,
                         struct held_value *value, struct buffer *out, struct error *error)
{
    long double real;
    if (!value_to_real(scope, value, &real, error))
        return false;
    if (conversion->start[conversion->before_length] == 'L')
        append_converted(conversion, out, (char[]){'L', conversion->letter, 0}, real);
    else
        append_converted(conversion, out, (char[]){conversion->letter, 0}, (double)real);
    return true;
}

static bool convert(const struct expression_scope *scope, const struct conversion *conversion,
                    struct held_value *value, struct buffer *out, struct error *error)
{
    const char letter = conversion->letter;
    AUTO_BUFFER text = {0};
    if (conversion->decimal_type) /* as in gdb, with all its digits and no padding */
        return value_append(scope, value, &(struct format_options)FORMAT_DEFAULTS, STYLE_BARE, out,
                            error);
    if (strchr("eEfFgGaA", letter))
        return convert_real(scope, conversion, value, out, error);
    if (letter == 's') {
        const struct text_request request = {conversion->is_wide, conversion->precision};
        if (!value_to_text(scope, value, request, &text, error))
            return false;
        append_converted(conversion, out, "s", buffer_text(&text));
        return true;
    }
    int64_t number;
    if (!value_to_integer(scope, value, &number, error))
        return false;
    const uint64_t bits = (uint64_t)number;
    if (letter == 'c' && conversion->is_wide)
        append_wide_character(bits, &text);
    else if (letter == 'c')
        buffer_byte(&text, (uint8_t)bits);
    else if (letter == 'p')
        buffer_format(&text, bits ? "0x%jx" : "(nil)", bits);
    if (letter == 'c' || letter == 'p')
        append_converted(conversion, out, "s", buffer_text(&text));
    else
        append_converted(conversion, out, (char[]){'j', letter, 0},
                         strchr("di", letter) ? (uint64_t)sign_extend(bits, conversion->size)
                                              : truncate_to(bits, conversion->size));
    return true;
}

static bool append_request(struct debugger *debugger, struct request *request, struct buffer *out)
{
    const struct expression_scope scope = debugger_scope(debugger);
    const char *literal = (const char *)request->format.data;
    size_t used = 0;
    array_each (conversion, &request->conversions) {
        AUTO_BUFFER text = {0};
        buffer_format(out, "%.*s", (int)(conversion->start - literal), literal);
        literal = conversion->end;
        AUTO_ERROR error = {0};
        if (conversion->letter != '%' &&
            !convert(&scope, conversion, request->values.items[used++], &text, &error))
            return debugger_fail(debugger, &error);
        const size_t before = out->size;
        append_printable_lines(conversion->letter == '%' ? "%" : buffer_text(&text), out);
        /* `echo` or `printf` would turn an escape into the control byte that it stands for. */
        if (request->is_command && strchr(buffer_text(out) + before, '\\'))
            return debugger_error(debugger,
                                  "eval inserts no text that has a backslash or a control byte.");
    }
    buffer_string(out, literal);
    return true;
}

/* `inserts_text` is NULL unless the result will be run. */
static bool append_formatted(struct debugger *debugger, const char *arguments, bool *inserts_text,
                             struct buffer *out)
{
    struct request request = {.is_command = inserts_text != NULL};
    if (!*arguments)
        return debugger_error(debugger,
                              "Argument required (format-control string and values to print).");
    const bool is_printed =
        read_request(debugger, arguments, &request) && append_request(debugger, &request, out);
    array_each (conversion, &request.conversions)
        if (inserts_text && strchr("sc", conversion->letter))
            *inserts_text = true;
    buffer_deinit(&request.format);
    array_deinit(&request.conversions);
    array_each (value, &request.values)
        value_release(*value);
    array_deinit(&request.values);
    return is_printed;
}

bool printf_command(struct debugger *debugger, const char *arguments)
{
    return append_formatted(debugger, arguments, NULL, &debugger->out);
}

bool eval_command(struct debugger *debugger, const char *arguments)
{
    AUTO_BUFFER text = {0};
    AUTO_BUFFER command = {0};
    bool inserts_text = false;
    if (!append_formatted(debugger, arguments, &inserts_text, &text) ||
        !substitute_arguments(debugger, buffer_text(&text), &command))
        return false;
    /* To any other command, a newline at the end is only a space. */
    const char *rest = buffer_text(&command);
    if (take_spellings(&rest, "ec|ho"))
        return echo_command(debugger, rest);
    debugger->control.inserted_texts += inserts_text;
    const bool succeeded = run_command(debugger, buffer_text(&command));
    debugger->control.inserted_texts -= inserts_text;
    return succeeded;
}
