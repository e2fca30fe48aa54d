/* Words and numbers in a line of a log, through the cursor. A scan that fails moves nothing. */
#pragma once

#include "core/base/arena.h"

static inline bool is_decimal_digit(uint8_t byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool is_ascii_letter(uint8_t byte)
{
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

/* The next byte; 0 at the end. */
static inline uint8_t scan_peek(const struct cursor *in)
{
    return cursor_left(in) ? *in->at : 0;
}

/* Passes exactly this text. */
static inline bool scan_text(struct cursor *in, const char *text)
{
    if (!span_starts_with(cursor_rest(in), text))
        return false;
    cursor_skip(in, strlen(text));
    return true;
}

/* Passes spaces and tabs. Whether there were any. */
bool scan_spaces(struct cursor *in);
/* Passes everything up to the first `text`, and that too. `before` may be NULL. */
bool scan_past(struct cursor *in, const char *text, struct span *before);
/* Up to the next space or tab; it may be empty. */
struct span scan_word(struct cursor *in);
/* One of the lines that a logger has joined, with their endings as JSON's or syslog's escapes. */
struct span scan_joined_line(struct cursor *in);
/* These fail on a number of more than 64 bits. */
bool scan_decimal(struct cursor *in, uint64_t *out);
bool scan_hex(struct cursor *in, uint64_t *out);     /* without "0x" */
bool scan_address(struct cursor *in, uint64_t *out); /* with it */
/* "+0xOFFSET", or "+0" as printf's %#x writes an offset of nothing. */
bool scan_offset(struct cursor *in, uint64_t *out);
/* Pairs of hexadecimal digits, as bytes in the arena. */
bool scan_build_id(struct cursor *in, struct arena *arena, struct span *out);

static inline bool has_text(struct span text, const char *part)
{
    struct cursor in = cursor_over(text);
    return scan_past(&in, part, NULL);
}

/* The text, or a copy in which the no-break spaces that web pages leave are plain ones. */
struct span with_plain_spaces(struct span text, struct arena *arena);
/* The path that `text` ends in, where nothing marks its start. It may be empty. */
struct span path_at_end(struct span text);
/* Where the last `byte` is; SIZE_MAX if there is none. */
size_t last_offset_of(struct span text, uint8_t byte);
