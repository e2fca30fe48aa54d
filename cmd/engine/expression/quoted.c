/* Characters and strings as they are written. */
#include "cmd/engine/expression/parser.h"
#include "cmd/engine/value/charset.h"

/* What quotes hold, in the program's encoding. */
struct quotation {
    struct parser *parser;
    const char *at;
    uint64_t width; /* of a code unit */
    struct buffer units;
};

static uint32_t take_digits(const char **at, unsigned radix, size_t most)
{
    uint32_t code = 0;
    for (; most && digit_value(**at) < radix; most--)
        code = code * radix + digit_value(*(*at)++);
    return code;
}

uint32_t take_utf8(const char **at)
{
    uint32_t code = (uint8_t) * (*at)++;
    if (code < 0xc0)
        return code;
    code &= code >= 0xf0 ? 0x07 : code >= 0xe0 ? 0x0f : 0x1f;
    while ((**at & 0xc0) == 0x80)
        code = code << 6 | (*(*at)++ & 0x3f);
    return code;
}

static void append_character(struct quotation *text, uint32_t code)
{
    const char *charset = text->parser->evaluator->options.charset;
    if (text->width == 2 && code > 0xffff) { /* a surrogate pair */
        buffer_uint(&text->units, 0xd800 + ((code - 0x10000) >> 10), 2);
        buffer_uint(&text->units, 0xdc00 + (code & 0x3ff), 2);
    } else if (text->width > 1 || (code < 0x80 && !charset)) {
        buffer_uint(&text->units, code, text->width);
    } else if (!charset_encode(charset ?: "UTF-8", code, &text->units)) {
        parser_fail(text->parser, "Could not convert character to `%s' character set",
                    charset ?: "UTF-8");
    }
}

/* After its backslash. A number is a code unit as it stands, except after \u and \U. */
static void take_escape(struct quotation *text)
{
    static const char letters[] = "abefnrtv", controls[] = "\a\b\033\f\n\r\t\v";
    const char escape = *text->at, *letter = strchr(letters, escape);
    if (digit_value(escape) < 8) {
        buffer_uint(&text->units, take_digits(&text->at, 8, 3), text->width);
    } else if (strchr("xuU", escape)) {
        text->at++;
        if (digit_value(*text->at) >= 16)
            parser_fail(text->parser, "\\%c escape without a following hex digit",
                        escape == 'x' ? 'x' : 'u');
        else if (escape == 'x')
            buffer_uint(&text->units, take_digits(&text->at, 16, SIZE_MAX), text->width);
        else
            append_character(text, take_digits(&text->at, 16, escape == 'u' ? 4 : 8));
    } else {
        const uint32_t code = take_utf8(&text->at);
        append_character(text, letter ? (uint8_t)controls[letter - letters] : code);
    }
}

/* Consumes one character or escape. */
static void take_character(struct quotation *text)
{
    if (*text->at == '\\' && text->at[1]) {
        text->at++;
        take_escape(text);
    } else if (text->width == 1 && !text->parser->evaluator->options.charset) {
        buffer_byte(&text->units, (uint8_t)*text->at++);
    } else {
        append_character(text, take_utf8(&text->at));
    }
}

/* The letter before the quote that a text opens with, or 0. */
static char prefix_of(const char *text)
{
    const bool has_prefix = *text && strchr("LuU", *text);
    return has_prefix && (text[1] == '"' || text[1] == '\'') ? *text : '\0';
}

static const struct type *unit_type(const struct parser *parser, char prefix)
{
    const struct arch *arch = parser->program->process.arch;
    if (!prefix)
        return builtin_c_type(arch, "char");
    /* In C these are the program's typedefs. */
    const char *name = prefix == 'L' ? "wchar_t" : prefix == 'u' ? "char16_t" : "char32_t";
    const struct type *own =
        speaks_c(parser->evaluator) ? lookup_type(&parser->evaluator->scope, name, TAG_ANY) : NULL;
    return own && kind_of(own) == TYPE_CHARACTER && (type_size(own) == 2 || type_size(own) == 4)
               ? own
               : builtin_c_type(arch, name);
}

/* Inside the opening quote of a string that starts there; or NULL. */
static const char *enter_string(const char *text)
{
    text += prefix_of(text) != '\0';
    return *text == '"' ? text + 1 : NULL;
}

/* Adjacent strings are joined, and a prefix of one is that of all. */
static char joint_prefix(struct parser *parser)
{
    char joint = '\0';
    for (const char *start = parser->at, *at; (at = enter_string(start));) {
        const char prefix = prefix_of(start);
        if (joint && prefix && prefix != joint)
            parser_fail(parser, "Undefined string concatenation.");
        joint = prefix ?: joint;
        while (*at && *at != '"')
            at += *at == '\\' && at[1] ? 2 : 1;
        if (!*at)
            parser_fail(parser, "Unterminated string in expression.");
        start = skip_spaces(at + (*at != '\0'));
    }
    return joint;
}

static struct node *parse_string(struct parser *parser)
{
    const struct type *unit = unit_type(parser, joint_prefix(parser));
    struct quotation text = {parser, .width = type_size(unit)};
    while ((text.at = enter_string(parser->at))) {
        while (*text.at && *text.at != '"')
            take_character(&text);
        parser_move(parser, text.at + (*text.at != '\0'));
    }
    buffer_zeros(&text.units, text.width);
    const struct value string =
        value_of_copy(parser->evaluator->scope.context,
                      type_array_of(parser->program, unit, text.units.size / text.width),
                      buffer_span(&text.units));
    buffer_deinit(&text.units);
    return value_node(parser, string);
}

/* NULL if the quotes hold more, which makes them a name. */
static struct node *parse_character(struct parser *parser, char prefix)
{
    const struct type *unit = unit_type(parser, prefix);
    struct quotation text = {parser, parser->at + (prefix ? 2 : 1), .width = type_size(unit)};
    if (*text.at == '\'')
        return parser_fail(parser, "A character constant must contain at least one character.");
    if (*text.at)
        take_character(&text);
    const bool is_one_unit = text.units.size == text.width;
    const uint64_t code = span_element(buffer_span(&text.units), 0, text.width);
    buffer_deinit(&text.units);
    if (*text.at != '\'' && !parser->result.error)
        return NULL;
    if (!is_one_unit)
        return parser_fail(parser, "Could not convert character constant to target character set");
    parser_move(parser, text.at + 1);
    return value_node(parser, make_number(parser->evaluator, unit, code));
}

struct node *parse_quoted(struct parser *parser)
{
    const char prefix = prefix_of(parser->at), quote = parser->at[prefix != '\0'];
    if (quote == '"')
        return parse_string(parser);
    return quote == '\'' ? parse_character(parser, prefix) : NULL;
}
