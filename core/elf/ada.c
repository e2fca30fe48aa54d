#include "core/elf/ada.h"

static const char digits[] = "0123456789";

static bool append_operator(const char *word, size_t size, struct buffer *out)
{
    static const char *const operators[][2] = {
        {"Oabs", "abs"},  {"Oand", "and"},    {"Omod", "mod"},  {"Onot", "not"}, {"Oor", "or"},
        {"Orem", "rem"},  {"Oxor", "xor"},    {"Oeq", "="},     {"One", "/="},   {"Olt", "<"},
        {"Ole", "<="},    {"Ogt", ">"},       {"Oge", ">="},    {"Oadd", "+"},   {"Osubtract", "-"},
        {"Oconcat", "&"}, {"Omultiply", "*"}, {"Odivide", "/"}, {"Oexpon", "**"}};
    for (size_t i = 0; i < COUNT_OF(operators); i++) {
        if (strlen(operators[i][0]) == size && memcmp(word, operators[i][0], size) == 0) {
            buffer_format(out, "\"%s\"", operators[i][1]);
            return true;
        }
    }
    return false;
}

/* What marks a task, a task's body, a protected subprogram, an entry, or a name within a body. */
static bool is_marker(const char *text)
{
    const size_t number = *text == 'E' ? strspn(text + 1, digits) : 0;
    return !*text || strcmp(text, "TK") == 0 || strcmp(text, "TKB") == 0 ||
           strcmp(text, "TB") == 0 || strcmp(text, "B") == 0 || strcmp(text, "N") == 0 ||
           (number &&
            (strcmp(text + 1 + number, "s") == 0 || strcmp(text + 1 + number, "b") == 0)) ||
           (*text == 'X' && !text[1 + strspn(text + 1, "bn")]);
}

static bool append_part(const char *part, struct buffer *out)
{
    const size_t first = *part == 'O';
    size_t size = first + strspn(part + first, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (!size || *part == '_' || !is_marker(part + size))
        return false;
    /* The number of an overloaded name is not shown. */
    if (strspn(part, digits))
        return true;
    if (out->size)
        buffer_byte(out, '.');
    if (first)
        return append_operator(part, size, out);
    if (part[size] == 'E' && part[size - 1] == '_')
        size--;
    buffer_append(out, (struct span){(const uint8_t *)part, size});
    return true;
}

bool ada_decode(const char *name, struct buffer *out)
{
    name += strncmp(name, "_ada_", 5) == 0 ? 5 : 0;
    AUTO_FREE char *parts = string_format("%.*s", (int)strcspn(name, ".$"), name);
    AUTO_BUFFER decoded = {0};
    for (char *part = parts, *end; part; part = end ? end + 2 : NULL) {
        if ((end = strstr(part, "__")))
            *end = 0;
        const bool is_block = strncmp(part, "B_", 2) == 0 && !part[2 + strspn(part + 2, digits)];
        if (!is_block && !append_part(part, &decoded))
            return false;
    }
    buffer_append(out, buffer_span(&decoded));
    return decoded.size;
}
