#include "core/base/brackets.h"

#include <string.h>

const bool name_characters[UINT8_MAX + 1] = {['0' ... '9'] = true, ['A' ... 'Z'] = true,
                                             ['a' ... 'z'] = true, ['_'] = true,
                                             ['$'] = true,         [0x80 ... UINT8_MAX] = true};

/* Never look past an offset that has given 0. */
static inline char at(const struct name_scanner *scanner, size_t offset)
{
    return offset < scanner->most ? scanner->text[offset] : '\0';
}

/* The length of `word` if it stands there, else 0. */
static size_t match(const struct name_scanner *scanner, size_t offset, const char *word)
{
    size_t length = 0;
    for (; word[length]; length++)
        if (at(scanner, offset + length) != word[length])
            return 0;
    return length;
}

static bool follows_operator_keyword(const struct name_scanner *scanner, size_t offset)
{
    const size_t length = strlen("operator");
    const char *text = scanner->text;
    if (offset && text[offset - 1] == ' ')
        offset--;
    return offset >= length && text[offset - 1] == 'r' &&
           memcmp(text + offset - length, "operator", length) == 0 &&
           (offset == length || !is_name_character(text[offset - length - 1]));
}

static size_t operator_symbol_length(const struct name_scanner *scanner, size_t offset)
{
    /* Longest first. Any other character of a symbol would be harmless as a mark. */
    static const char *const symbols[] = {"<=>", "<<=", ">>=", "->*", "()", "[]", "<<", ">>", "<=",
                                          ">=",  "->",  "&&",  "<",   ">",  "*",  "&",  ",",  NULL};
    size_t length = 0;
    for (size_t i = 0; !length && symbols[i]; i++)
        length = match(scanner, offset, symbols[i]);
    if (!length)
        return 0;
    const char last = at(scanner, offset + length - 1), next = at(scanner, offset + length);
    /* clang writes operator< with arguments as `operator<<int>`, and operator- as one as
     * `T<&operator->`. In Rust, `operator` is a name like any other. */
    const bool opens_arguments = last == '<' && is_name_character(next);
    const bool closes_arguments = last == '>' && scanner->angles && !next;
    return opens_arguments || closes_arguments ? length - 1 : length;
}

/* 0 for a Rust lifetime, as in `Ref<'a, 'b>`. */
static size_t character_literal_length(const struct name_scanner *scanner, size_t offset)
{
    size_t last = offset + 1;
    if (at(scanner, last) == '\\')
        last++;
    return at(scanner, last) && at(scanner, last + 1) == '\'' ? last + 2 - offset : 0;
}

/* What follows the parenthesis of `(lambda at PATH:1:2)` or `(unnamed struct at PATH:1:2)`. */
static size_t place_length(const struct name_scanner *scanner, size_t offset)
{
    size_t end =
        offset + (match(scanner, offset, "unnamed ") ?: match(scanner, offset, "anonymous "));
    if (end == offset && !match(scanner, offset, "lambda "))
        return 0;
    while (is_name_character(at(scanner, end)))
        end++;
    if (!match(scanner, end, " at "))
        return 0;
    for (size_t colons = 0; at(scanner, end); end++) {
        const char character = at(scanner, end);
        if (character == ')' && colons >= 2)
            break;
        if (character == ':')
            colons++;
        else if (character < '0' || character > '9')
            colons = 0;
    }
    return end - offset;
}

/* The length of the punctuation at `offset` that is no mark. */
static size_t unmarked_length(const struct name_scanner *scanner, size_t offset)
{
    const char character = scanner->text[offset];
    if (character == ':' || character == ' ')
        return 0;
    if (character == '\'')
        return character_literal_length(scanner, offset);
    if (follows_operator_keyword(scanner, offset))
        return operator_symbol_length(scanner, offset);
    if (character == '-')
        return match(scanner, offset, "->");
    if (scanner->mark == ')' && scanner->offset + 1 == offset)
        return match(scanner, offset, "<<") ?: match(scanner, offset, "<=") ?: match(scanner, offset, ">=") ?: match(scanner, offset, "<");
    return 0;
}

static void count_bracket(struct name_scanner *scanner, char mark)
{
    switch (mark) {
    case '<':
        scanner->angles += !scanner->others;
        break;
    case '>':
        scanner->angles -= scanner->angles && !scanner->others;
        break;
    case '(':
    case '[':
    case '{':
        scanner->others++;
        break;
    case ')':
    case ']':
    case '}':
        if (scanner->others) {
            scanner->others--;
        } else {
            /* The text is the inside of something, and each < in it was a comparison. */
            scanner->angles = 0;
            scanner->is_outside = true;
        }
        break;
    default:
        break;
    }
}

char name_next_mark(struct name_scanner *scanner)
{
    size_t offset = scanner->next;
    if (scanner->mark == '(')
        offset += place_length(scanner, offset);
    for (;;) {
        while (is_name_character(at(scanner, offset)))
            offset++;
        const size_t length = at(scanner, offset) ? unmarked_length(scanner, offset) : 0;
        if (!length)
            break;
        offset += length;
    }
    scanner->mark = at(scanner, offset);
    scanner->offset = offset;
    scanner->next = scanner->mark ? offset + 1 : offset;
    scanner->is_outside = !name_is_in_brackets(scanner);
    count_bracket(scanner, scanner->mark);
    return scanner->mark;
}

size_t name_length_until(const char *text, size_t most, const char *stops)
{
    struct name_scanner scanner = name_scan(text, most);
    for (char mark; (mark = name_next_mark(&scanner));)
        if (scanner.is_outside && strchr(stops, mark))
            break;
    return scanner.offset;
}

size_t name_bracketed_length(const char *text)
{
    struct name_scanner scanner = name_scan(text, SIZE_MAX);
    if (!name_next_mark(&scanner) || scanner.offset || !name_is_in_brackets(&scanner))
        return 0;
    while (name_next_mark(&scanner))
        if (!name_is_in_brackets(&scanner))
            return scanner.is_outside ? 0 : scanner.offset + 1;
    return 0;
}

const char *name_first_scope_operator(const char *name)
{
    /* Indexing asks this of every name, and most need no scanning. */
    const char *colons = strstr(name, "::");
    if (!colons || name + strcspn(name, ":<([{'") == colons)
        return colons;
    struct name_scanner scanner = name_scan(name, SIZE_MAX);
    for (char mark; (mark = name_next_mark(&scanner));) {
        if (mark == ':' && scanner.is_outside && name[scanner.offset + 1] == ':')
            return name + scanner.offset;
        /* In brackets, other marks do not matter. After a parenthesis, a path may follow. */
        if (name_is_in_brackets(&scanner) && mark != '(')
            scanner.next += strcspn(name + scanner.next, "<>()[]{}'-");
    }
    return NULL;
}

const char *name_last_scope_operator(const char *name)
{
    const char *last = NULL;
    for (const char *next; (next = name_first_scope_operator(name)); name = next + 2)
        last = next;
    return last;
}
