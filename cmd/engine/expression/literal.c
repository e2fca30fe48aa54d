/* Numbers as they are written. */
#include <strings.h>

#include "cmd/engine/expression/parser.h"
#include "cmd/engine/value/decimal.h"

unsigned digit_value(char c)
{
    const char lower = (char)(c | 0x20);
    return is_digit(c)                    ? (unsigned)(c - '0')
           : lower >= 'a' && lower <= 'f' ? (unsigned)(lower - 'a' + 10)
                                          : UINT8_MAX;
}

static size_t number_length(const char *text, unsigned radix, bool is_rust)
{
    const char *exponents = radix > 10 ? "pP" : "eE";
    for (const char *at = text + 1;; at++) {
        const bool is_point =
            *at == '.' && !(is_rust && (at[1] == '.' || identifier_length(at + 1)));
        const bool is_sign = (*at == '+' || *at == '-') && strchr(exponents, at[-1]) &&
                             (is_digit(at[-2 + (at == text + 1)]) || *exponents == 'p' ||
                              at[-2] == '.' || (is_rust && at[-2] == '_'));
        if (!is_point && !is_sign && !is_digit(*at) && !identifier_length(at))
            return (size_t)(at - text);
    }
}

static bool fits(unsigned __int128 number, const struct type *type)
{
    return type->size == 16 && !is_signed(type) ? true
                                                : !(number >> (type->size * 8 - is_signed(type)));
}

/* The first that holds it, by C11 6.4.4.1. NULL for a bad suffix. */
static const struct type *integer_type(const struct arch *arch, unsigned __int128 number,
                                       const char *suffix, bool is_decimal)
{
    static const char *const names[] = {"int",           "unsigned int",     "long",
                                        "unsigned long", "long long",        "unsigned long long",
                                        "__int128",      "unsigned __int128"};
    size_t longs = 0, unsigneds = 0;
    for (; *suffix && strchr("uUlL", *suffix); suffix++)
        ++*(strchr("uU", *suffix) ? &unsigneds : &longs);
    if (*suffix || longs > 2 || unsigneds > 1)
        return NULL;
    for (size_t i = 2 * longs;; i++) {
        const struct type *type = builtin_c_type(arch, names[i]);
        const bool is_allowed =
            is_signed(type) ? !unsigneds : unsigneds || !is_decimal || number >> 63;
        if (is_allowed && fits(number, type))
            return type;
    }
}

/* NULL unless it ends in df, dd or dl. */
static struct node *parse_decimal(struct parser *parser, const char *text, const char *suffix)
{
    const char *name = strcmp(suffix, "df") == 0   ? "_Decimal32"
                       : strcmp(suffix, "dd") == 0 ? "_Decimal64"
                       : strcmp(suffix, "dl") == 0 ? "_Decimal128"
                                                   : NULL;
    if (!name || speaks_rust(parser->evaluator))
        return NULL;
    const struct type *type = builtin_c_type(parser->program->process.arch, name);
    const char *end;
    const unsigned __int128 bits =
        decimal_encode(decimal_parse(text, &end, type->size), type->size);
    return end == suffix ? value_node(parser, make_number(parser->evaluator, type, bits)) : NULL;
}

static struct node *parse_real(struct parser *parser, const char *text)
{
    const struct arch *arch = parser->program->process.arch;
    char *suffix;
    const real number = real_from_text(text, &suffix);
    struct node *decimal = parse_decimal(parser, text, suffix);
    if (decimal)
        return decimal;
    const struct type *type = speaks_rust(parser->evaluator)
                                  ? builtin_rust_type(arch, *suffix ? suffix : "f64")
                              : !*suffix                 ? &builtin_double
                              : !strcasecmp(suffix, "f") ? builtin_c_type(arch, "float")
                              : !strcasecmp(suffix, "l") ? builtin_c_type(arch, "long double")
                                                         : NULL;
    if (!type || type->kind != TYPE_FLOAT)
        return parser_fail(parser, "Invalid number \"%s\".", text);
    return value_node(parser, value_of_real(parser->evaluator, type, number));
}

static unsigned take_radix(const char **text, const struct evaluator *evaluator)
{
    const unsigned usual = evaluator->options.radix ?: 10;
    static const char letters[] = "xbodt";
    static const unsigned radixes[] = {16, 2, 8, 10, 10};
    const char *letter = **text == '0' && (*text)[1] ? strchr(letters, (*text)[1] | 0x20) : NULL;
    if (!letter || digit_value((*text)[2]) >= radixes[letter - letters])
        return speaks_rust(evaluator) ? 10 : **text == '0' && (*text)[1] != '.' ? 8 : usual;
    *text += 2;
    return radixes[letter - letters];
}

static const char *without_underscores(struct arena *arena, const char *text)
{
    char *copy = arena_string(arena, text), *end = copy;
    for (; *text; text++)
        if (*text != '_')
            *end++ = *text;
    *end = '\0';
    return copy;
}

static struct node *number_node(struct parser *parser, const char *text)
{
    const struct arch *arch = parser->program->process.arch;
    const bool is_rust = speaks_rust(parser->evaluator);
    const char *at = text;
    const unsigned radix = take_radix(&at, parser->evaluator);
    if (strpbrk(text, radix > 10 ? ".pP"
                      : is_rust  ? ".f"
                                 : ".eE") ||
        (is_rust && radix == 10 && !strpbrk(text, "iu") && strpbrk(text, "eE")))
        return parse_real(parser, text);
    unsigned __int128 number = 0;
    for (; digit_value(*at) < MIN(radix, 16); at++)
        if (__builtin_mul_overflow(number, radix, &number) ||
            __builtin_add_overflow(number, digit_value(*at), &number))
            return parser_fail(parser, "Numeric constant too large.");
    const char *plain = number <= INT32_MAX ? "i32"
                        : number >> 64      ? "i128"
                        : number >> 63      ? "u64"
                                            : "i64";
    const struct type *type = is_rust ? builtin_rust_type(arch, *at ? at : plain)
                                      : integer_type(arch, number, at, radix == 10);
    if (!type || type->kind != TYPE_INTEGER)
        return parser_fail(parser, "Invalid number \"%s\".", text);
    return value_node(parser, make_number(parser->evaluator, type, number));
}

static struct node *parse_number(struct parser *parser)
{
    const struct evaluator *evaluator = parser->evaluator;
    const char *digits = parser->at;
    const size_t length =
        number_length(parser->at, take_radix(&digits, evaluator), speaks_rust(evaluator));
    const char *text = take_text(parser, length);
    if (speaks_rust(evaluator))
        return number_node(parser, without_underscores(parser->arena, text));
    if (text[length - 1] != 'i')
        return number_node(parser, text);
    const struct value part =
        number_node(parser, arena_format(parser->arena, "%.*s", (int)length - 1, text))->value;
    if (part.error || is_decimal(part.type))
        return parser_fail(parser, "Invalid number \"%s\".", text);
    return value_node(parser, make_complex(evaluator, complex_type(parser->program, part.type),
                                           make_number(evaluator, &builtin_int, 0), part));
}

struct node *parse_name_as_number(struct parser *parser, const char *name)
{
    const unsigned radix = MIN(parser->evaluator->options.radix, 16);
    const char *suffix = name;
    while (digit_value(*suffix) < radix)
        suffix++;
    if (suffix == name || speaks_rust(parser->evaluator) || suffix[strspn(suffix, "uUlL")])
        return NULL;
    return number_node(parser, name);
}

struct node *parse_literal(struct parser *parser)
{
    const char *at = parser->at;
    if (is_digit(*at) || (*at == '.' && is_digit(at[1])))
        return parse_number(parser);
    return speaks_rust(parser->evaluator) ? parse_rust_text(parser) : parse_quoted(parser);
}
