#include "cmd/engine/macro/token.h"

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* With the $ that opens gdb's own names. */
static bool is_in_name(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           c == '$' || (c & 0x80);
}

static size_t space_length(const char *text)
{
    if (starts_with(text, "//"))
        return strlen(text);
    if (!starts_with(text, "/*"))
        return strspn(text, " \t\r\n");
    const char *end = strstr(text + 2, "*/");
    return end ? (size_t)(end + 2 - text) : strlen(text);
}

/* 0 if it has no closing quote. */
static size_t quoted_length(const char *text)
{
    for (size_t i = 1; text[i]; i += text[i] == '\\' && text[i + 1] ? 2 : 1)
        if (text[i] == *text)
            return i + 1;
    return 0;
}

static size_t number_length(const char *text)
{
    size_t length = 1;
    while (is_in_name(text[length]) || text[length] == '.' ||
           ((text[length] == '+' || text[length] == '-') && strchr("eEpP", text[length - 1])))
        length++;
    return length;
}

static size_t punctuator_length(const char *text)
{
    static const char *const long_ones[] = {"<<=", ">>=", "...", "->", "++", "--", "<<", ">>",
                                            "<=",  ">=",  "==",  "!=", "&&", "||", "+=", "-=",
                                            "*=",  "/=",  "%=",  "&=", "|=", "^=", "##"};
    for (size_t i = 0; i < COUNT_OF(long_ones); i++)
        if (*text == *long_ones[i] && strncmp(text, long_ones[i], strlen(long_ones[i])) == 0)
            return strlen(long_ones[i]);
    return 1;
}

static struct token token_of(enum token_kind kind, const char *text, size_t length)
{
    return (struct token){kind, {(const uint8_t *)text, length}};
}

struct token token_at(const char *text)
{
    size_t length = 0;
    for (size_t more; (more = space_length(text + length));)
        length += more;
    if (length)
        return token_of(TOKEN_SPACE, text, length);
    const size_t prefix = starts_with(text, "u8") ? 2 : strchr("LuU", *text) != NULL;
    const char quote = text[prefix];
    if ((quote == '"' || quote == '\'') && (length = quoted_length(text + prefix)))
        return token_of(TOKEN_QUOTED, text, prefix + length);
    if (quote == '"' || quote == '\'')
        return token_of(quote == '"' ? TOKEN_OPEN_STRING : TOKEN_OTHER, text, strlen(text));
    if (is_digit(*text) || (*text == '.' && is_digit(text[1])))
        return token_of(TOKEN_OTHER, text, number_length(text));
    while (is_in_name(text[length]))
        length++;
    return length ? token_of(TOKEN_NAME, text, length)
                  : token_of(TOKEN_OTHER, text, punctuator_length(text));
}

void tokens_write(const token_array *tokens, struct buffer *out)
{
    AUTO_BUFFER pair = {0};
    struct token last = {TOKEN_SPACE, {0}};
    array_each (token, tokens) {
        if (last.kind != TOKEN_SPACE && token->kind != TOKEN_SPACE) {
            pair.size = 0;
            buffer_append(&pair, last.text);
            buffer_append(&pair, token->text);
            if (token_at(buffer_text(&pair)).text.size != last.text.size)
                buffer_byte(out, ' ');
        }
        buffer_append(out, token->text);
        last = *token;
    }
}
