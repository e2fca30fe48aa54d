/* The words of a command, abbreviated as gdb allows. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "cmd/gdb/words.h"

/* `spelling` ends at a space or at the end of the string. */
static bool spells(const char *spelling, const char *word, size_t length)
{
    if (*spelling != *word)
        return false;
    /* A bar that comes first is the word itself. */
    const size_t required = 1 + strcspn(spelling + 1, "| ");
    if (length < required || strncmp(word, spelling, required) != 0)
        return false;
    const char *optional = spelling + required + (spelling[required] == '|');
    return length - required <= strcspn(optional, " ") &&
           strncmp(word + required, optional, length - required) == 0;
}

static bool take_word(const char **text, size_t length, const char *spellings)
{
    /* Most rows of a table end here. */
    if (!strchr(spellings, **text))
        return false;
    for (const char *at = spellings; *at; at += strcspn(at, " "), at += strspn(at, " "))
        if (spells(at, *text, length)) {
            *text = skip_spaces(*text + length);
            return true;
        }
    return false;
}

bool take_keyword(const char **text, const char *spelling)
{
    return take_word(text, strcspn(*text, SPACES "/"), spelling);
}

bool take_number(const char **text, int64_t *out)
{
    char *end;
    errno = 0;
    const int64_t number = strtoll(*text, &end, 0);
    if (end == *text || errno || isalpha((unsigned char)*end))
        return false;
    *out = number;
    *text = skip_spaces(end);
    return true;
}

int64_t take_range_end(const char **text, int64_t first)
{
    const char *at = *text;
    int64_t last;
    if (*at != '-' || strchr(SPACES, at[-1]))
        return first;
    at++;
    if (!isdigit((unsigned char)*at) || !take_number(&at, &last))
        return first;
    *text = at;
    return last;
}

char *string_trimmed(const char *text, size_t length)
{
    while (length && strchr(SPACES, text[length - 1]))
        length--;
    return string_format("%.*s", (int)length, text);
}

size_t command_word_length(const char *text)
{
    size_t length = 0;
    if (*text == '!' || *text == '|')
        return 1;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("-_.", text[length])))
        length++;
    return length;
}

bool take_spellings(const char **text, const char *spellings)
{
    return take_word(text, command_word_length(*text), spellings);
}

const void *take_row(const char **text, const void *table, size_t row_size)
{
    const size_t length = command_word_length(*text);
    for (const char *row = table, *spellings; (spellings = *(const char *const *)row);
         row += row_size)
        if (take_word(text, length, spellings))
            return row;
    return NULL;
}

void append_command_name(const char *spellings, struct buffer *out)
{
    for (; *spellings && *spellings != ' '; spellings++)
        if (*spellings != '|')
            buffer_byte(out, (uint8_t)*spellings);
}

void take_quoted_word(const char **text, struct buffer *out)
{
    const char *at = *text;
    for (char quote = 0; *at && (quote || !strchr(SPACES, *at)); at++) {
        if (*at == quote || (!quote && strchr("'\"", *at)))
            quote = quote ? '\0' : *at;
        else
            buffer_byte(out, (uint8_t)(*at == '\\' && at[1] ? *++at : *at));
    }
    *text = skip_spaces(at);
}

char *take_argument(const char **text)
{
    const char *start = *text, *at = start;
    char quote = 0;
    for (int depth = 0; *at && (quote || depth > 0 || *at != ','); at++) {
        if (quote && *at == '\\' && at[1])
            at++;
        else if (quote ? *at == quote : *at == '"' || *at == '\'')
            quote = quote ? '\0' : *at;
        else if (!quote)
            depth += !!strchr("([{", *at) - !!strchr(")]}", *at);
    }
    *text = at;
    return string_trimmed(start, (size_t)(at - start));
}

const char *append_escape(const char *at, struct buffer *out)
{
    static const char letters[] = "abefnrtv", controls[] = "\a\b\033\f\n\r\t\v";
    const char *letter = strchr(letters, *at);
    const size_t digits = MIN(strspn(at, "01234567"), 3);
    unsigned code = letter ? (uint8_t)controls[letter - letters] : digits ? 0 : (uint8_t)*at;
    for (size_t i = 0; i < digits; i++)
        code = code * 8 + (unsigned)(at[i] - '0');
    buffer_byte(out, (uint8_t)code);
    return at + MAX(digits, 1);
}
