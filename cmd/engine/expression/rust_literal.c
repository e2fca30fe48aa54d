/* Rust's characters and strings as they are written (The Rust Reference, "Tokens"). */
#include <ctype.h>

#include "cmd/engine/expression/parser.h"
#include "cmd/engine/value/charset.h"

enum { MAX_CODE_POINT = 0x10ffff };

static uint32_t take_hex(struct parser *parser, const char **at, char kind, size_t least,
                         size_t most)
{
    char digits[8] = "";
    size_t count = 0;
    while (count < most && isxdigit((uint8_t) * *at))
        digits[count++] = *(*at)++;
    if (count < least)
        parser_fail(parser, "Not enough hex digits seen in \\%c escape", kind);
    return (uint32_t)strtoul(digits, NULL, 16);
}

/* `at` is past the backslash. */
static uint32_t take_escape(struct parser *parser, const char **at, bool is_byte)
{
    static const char letters[] = "nrt\\0'\"", meanings[] = "\n\r\t\\\0'\"";
    const char letter = **at, *known = letter ? strchr(letters, letter) : NULL;
    *at += letter != '\0';
    if (known)
        return (uint8_t)meanings[known - letters];
    if (letter == 'x')
        return take_hex(parser, at, letter, 2, 2);
    if (letter != 'u' || is_byte || **at != '{') {
        if (letter != 'u')
            parser_fail(parser, "Invalid escape \\%c in literal", letter ?: ' ');
        else if (is_byte)
            parser_fail(parser, "Unicode escape in byte literal");
        else
            parser_fail(parser, "Missing '{' in Unicode escape");
        return 0;
    }
    ++*at;
    const uint32_t code = take_hex(parser, at, letter, 1, 6);
    if (**at != '}' || code > MAX_CODE_POINT)
        parser_fail(parser, "Invalid Unicode escape");
    *at += **at == '}';
    return code;
}

/* NULL if the quotes hold a file's name or a path. */
static struct node *parse_character(struct parser *parser, const char *at, bool is_byte)
{
    const char *start = ++at;
    if (*at == '\'')
        return parser_fail(parser, "empty character literal");
    at += *at == '\\';
    const uint32_t code = at > start ? take_escape(parser, &at, is_byte) : *at ? take_utf8(&at) : 0;
    if (!strchr(at, '\''))
        return parser_fail(parser, "Unterminated character literal");
    if (*at != '\'')
        return start[strcspn(start, ".:'")] == '\''
                   ? parser_fail(parser, "overlong character literal")
                   : NULL;
    if (is_byte && code > UINT8_MAX)
        return parser_fail(parser, "Non-ASCII value in byte literal");
    parser_move(parser, at + 1);
    const struct type *type =
        builtin_rust_type(arch_of(parser->evaluator), is_byte ? "u8" : "char");
    return value_node(parser, make_number(parser->evaluator, type, code));
}

static struct node *parse_string(struct parser *parser, const char *at, bool is_byte, bool is_raw)
{
    const size_t hashes = strspn(at, "#");
    AUTO_BUFFER text = {0};
    for (at += hashes + 1; *at != '"' || strspn(at + 1, "#") < hashes;) {
        if (!*at)
            return parser_fail(parser, "Unexpected EOF in string");
        const char next = *at++;
        if (is_raw || next != '\\')
            buffer_byte(&text, (uint8_t)next);
        else if (is_byte)
            buffer_byte(&text, (uint8_t)take_escape(parser, &at, true));
        else if (!charset_encode("UTF-8", take_escape(parser, &at, false), &text))
            return parser_fail(parser, "Invalid Unicode escape");
    }
    parser_move(parser, at + 1 + hashes);
    /* A `&str` would need memory in the process, so the text is held as an array with a name. */
    const struct type *type =
        type_make(parser->program,
                  (struct type){TYPE_ARRAY, .number = text.size, .name = is_byte ? "&[u8]" : "&str",
                                .target = builtin_rust_type(arch_of(parser->evaluator), "u8")});
    return value_node(parser,
                      value_of_copy(parser->evaluator->scope.context, type, buffer_span(&text)));
}

struct node *parse_rust_text(struct parser *parser)
{
    const char *at = parser->at;
    const bool is_byte = *at == 'b';
    at += is_byte;
    if (*at == '\'')
        return parse_character(parser, at, is_byte);
    const bool is_raw = *at == 'r';
    at += is_raw;
    return at[is_raw ? strspn(at, "#") : 0] == '"' ? parse_string(parser, at, is_byte, is_raw)
                                                   : NULL;
}
