/* Words and punctuators. */
#include "cmd/engine/expression/parser.h"

const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

void parser_move(struct parser *parser, const char *to)
{
    parser->at = parser->result.error ? "" : skip_spaces(to);
}

struct node *parser_fail_with(struct parser *parser, struct value failure)
{
    parser->result.error = parser->result.error ?: failure.error;
    parser->at = "";
    return value_node(parser, (struct value){&unknown_type, .error = parser->result.error});
}

struct node *syntax_error(struct parser *parser)
{
    if (*parser->at && strchr("#;`\\", *parser->at))
        return parser_fail(parser, "Invalid character '%c' in expression.", *parser->at);
    if (speaks_rust(parser->evaluator))
        return *parser->at ? parser_fail(parser, "Syntax error near '%s'", parser->at)
                           : parser_fail(parser, "unexpected token");
    return parser_fail(parser, "A syntax error in expression, near `%s'.", parser->at);
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || (c & 0x80);
}

size_t identifier_length(const char *text)
{
    size_t length = 0;
    while (is_letter(text[length]) || (length && is_digit(text[length])))
        length++;
    return length;
}

size_t path_length(const char *text)
{
    size_t length = identifier_length(text);
    while (length && starts_with(text + length, "::") && identifier_length(text + length + 2))
        length += 2 + identifier_length(text + length + 2);
    return length;
}

static size_t token_length(const char *text)
{
    static const char *const punctuators[] = {
        "->*", "<<=", ">>=", "...", "..=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=",
        "&&",  "||",  "+=",  "-=",  "*=",  "/=", "%=", "&=", "|=", "^=", "::", ".*", ".."};
    for (size_t i = 0; i < COUNT_OF(punctuators); i++)
        if (strncmp(text, punctuators[i], strlen(punctuators[i])) == 0)
            return strlen(punctuators[i]);
    return identifier_length(text) ?: *text != '\0';
}

bool is_token(const char *text, const char *token)
{
    const size_t length = strlen(token);
    return strncmp(text, token, length) == 0 && token_length(text) == length;
}

/* C++ has a word for some operators. NULL if it has none for this one. */
static const char *word_for(const char *token)
{
    static const char *const words[][2] = {{"&&", "and"},   {"||", "or"},     {"!", "not"},
                                           {"&", "bitand"}, {"|", "bitor"},   {"^", "xor"},
                                           {"~", "compl"},  {"!=", "not_eq"}, {"&=", "and_eq"},
                                           {"|=", "or_eq"}, {"^=", "xor_eq"}};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcmp(token, words[i][0]) == 0)
            return words[i][1];
    return NULL;
}

bool take_token(struct parser *parser, const char *token)
{
    if (is_letter(*parser->at) && speaks_cxx(parser->evaluator))
        token = word_for(token) ?: token;
    if (!is_token(parser->at, token))
        return false;
    parser_move(parser, parser->at + strlen(token));
    return true;
}

void expect_token(struct parser *parser, const char *token)
{
    if (!take_token(parser, token))
        syntax_error(parser);
}

const char *take_text(struct parser *parser, size_t length)
{
    const char *text =
        arena_text(parser->arena, (struct span){(const uint8_t *)parser->at, length});
    parser_move(parser, parser->at + length);
    return text;
}
