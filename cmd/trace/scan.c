#include "cmd/trace/scan.h"

#include "core/base/hex.h"

static bool is_space(uint8_t byte)
{
    return byte == ' ' || byte == '\t';
}

/* -1 for what is no digit. A table, since no branch can foresee the digits of an address. */
static int hex_value(uint8_t byte)
{
    static const uint8_t successors[UINT8_MAX + 1] = {
        ['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['A'] = 11,
        12,        13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16};
    return successors[byte] - 1;
}

bool scan_spaces(struct cursor *in)
{
    const size_t before = cursor_left(in);
    while (is_space(scan_peek(in)))
        cursor_skip(in, 1);
    return cursor_left(in) != before;
}

/* On a line, memmem takes longer to prepare its table than this does to finish. */
static const uint8_t *find_text(struct span line, struct span text)
{
    /* Spaces and zeros are everywhere in a log. */
    size_t anchor = 0;
    while (anchor + 1 < text.size && (text.data[anchor] == ' ' || text.data[anchor] == '0'))
        anchor++;
    for (size_t at = 0; at + text.size <= line.size; at++) {
        const uint8_t *found =
            memchr(line.data + at + anchor, text.data[anchor], line.size - text.size - at + 1);
        if (!found)
            break;
        at = (size_t)(found - line.data) - anchor;
        if (memcmp(line.data + at, text.data, text.size) == 0)
            return line.data + at;
    }
    return NULL;
}

bool scan_past(struct cursor *in, const char *text, struct span *before)
{
    const size_t size = strlen(text);
    const uint8_t *found =
        cursor_left(in) ? find_text(cursor_rest(in), span_of_string(text)) : NULL;
    if (!found)
        return false;
    const struct span passed = cursor_bytes(in, (uint64_t)(found - in->at));
    if (before)
        *before = passed;
    cursor_skip(in, size);
    return true;
}

struct span scan_word(struct cursor *in)
{
    const struct span rest = cursor_rest(in);
    size_t size = 0;
    while (size < rest.size && !is_space(rest.data[size]))
        size++;
    return cursor_bytes(in, size);
}

struct span scan_joined_line(struct cursor *in)
{
    const struct span rest = cursor_rest(in);
    for (size_t size = 0; size < rest.size; size++) {
        if (rest.data[size] != '\\' && rest.data[size] != '#')
            continue;
        struct cursor ahead = *in;
        cursor_skip(&ahead, size);
        if (scan_text(&ahead, "\\n") || scan_text(&ahead, "#012")) {
            *in = ahead;
            return span_slice(rest, 0, size);
        }
    }
    return cursor_bytes(in, rest.size);
}

static inline bool scan_number(struct cursor *in, int base, uint64_t *out)
{
    struct cursor ahead = *in;
    uint64_t value = 0;
    for (int digit; (digit = hex_value(scan_peek(&ahead))) >= 0 && digit < base;) {
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit, &value))
            return false;
        cursor_skip(&ahead, 1);
    }
    if (ahead.at == in->at)
        return false;
    *in = ahead;
    *out = value;
    return true;
}

bool scan_decimal(struct cursor *in, uint64_t *out)
{
    return scan_number(in, 10, out);
}

bool scan_hex(struct cursor *in, uint64_t *out)
{
    return scan_number(in, 16, out);
}

bool scan_address(struct cursor *in, uint64_t *out)
{
    struct cursor ahead = *in;
    if (!scan_text(&ahead, "0x") || !scan_hex(&ahead, out))
        return false;
    *in = ahead;
    return true;
}

bool scan_offset(struct cursor *in, uint64_t *out)
{
    struct cursor ahead = *in;
    uint64_t offset = 0;
    if (!scan_text(&ahead, "+") || (!scan_address(&ahead, &offset) && !scan_text(&ahead, "0")))
        return false;
    *in = ahead;
    *out = offset;
    return true;
}

bool scan_build_id(struct cursor *in, struct arena *arena, struct span *out)
{
    const struct span rest = cursor_rest(in);
    size_t digits = 0;
    while (digits < rest.size && hex_value(rest.data[digits]) >= 0)
        digits++;
    if (!digits || digits % 2)
        return false;
    *out = bytes_of_hex(arena_text(arena, cursor_bytes(in, digits)), arena);
    return true;
}

struct span with_plain_spaces(struct span text, struct arena *arena)
{
    static const char no_break_space[] = "\xc2\xa0";
    struct cursor in = cursor_over(text);
    if (!scan_past(&in, no_break_space, NULL))
        return text;
    uint8_t *copy = arena_allocate(arena, text.size);
    size_t size = 0;
    for (in = cursor_over(text); cursor_left(&in); size++)
        copy[size] = scan_text(&in, no_break_space) ? ' ' : cursor_u8(&in);
    return (struct span){copy, size};
}

static bool is_in_path(uint8_t byte)
{
    return byte > ' ' && byte != '"' && byte != '\'' && byte != '|' && byte != ']';
}

static size_t word_start(struct span text, size_t end)
{
    while (end && is_in_path(text.data[end - 1]))
        end--;
    return end;
}

static bool is_rooted(struct span path)
{
    return span_starts_with(path, "/") || span_starts_with(path, "./") ||
           span_starts_with(path, "../");
}

struct span path_at_end(struct span text)
{
    enum { MOST_SPACES = 4 };
    size_t start = word_start(text, text.size);
    const struct span word = span_slice(text, start, UINT64_MAX);
    if (!word.size || is_rooted(word))
        return word;
    /* A label or a colour's code may touch it. */
    const uint8_t *slash = memchr(word.data, '/', word.size);
    for (size_t i = 1; slash && i <= (size_t)(slash - word.data); i++) {
        const uint8_t before = word.data[i - 1];
        const bool ends_color = before == 'm' && word.data[0] == '[';
        if ((strchr(":=>", before) || ends_color) && is_rooted(span_slice(word, i, UINT64_MAX)))
            return span_slice(word, i, UINT64_MAX);
    }
    /* Its folders may have spaces in their names. A word that ends in a colon is a label. */
    for (int spaces = 0; spaces < MOST_SPACES && start > 1; spaces++) {
        if (text.data[start - 1] != ' ' || text.data[start - 2] == ':')
            break;
        start = word_start(text, start - 1);
        if (is_rooted(span_slice(text, start, UINT64_MAX)))
            return span_slice(text, start, UINT64_MAX);
    }
    return word;
}

size_t last_offset_of(struct span text, uint8_t byte)
{
    const uint8_t *found = text.size ? memrchr(text.data, byte, text.size) : NULL;
    return found ? (size_t)(found - text.data) : SIZE_MAX;
}
