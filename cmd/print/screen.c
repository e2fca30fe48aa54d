#include "cmd/print/screen.h"

#include <sys/ioctl.h>
#include <wchar.h>

#include "core/base/brackets.h"

#define CUT_MARK "..."
#define STYLE_END "\033[m"
#define WRAP_INDENT "    "

enum {
    USUAL_COLUMNS = 80,
    MARK_COLUMNS = sizeof CUT_MARK - 1,
    INDENT_COLUMNS = sizeof WRAP_INDENT - 1,
    DEEPEST_KEPT = 2, /* brackets in a name that is cut */
};

/* Of the 16 colours, yellow is lost on white and blue on black. These are mid tones of xterm's 256,
 * each with a contrast of at least 3.5 against both. */
static const char *const style_escapes[STYLE_COUNT] = {
    [STYLE_PLAIN] = "",
    [STYLE_ADDRESS] = "\033[38;5;97m",
    [STYLE_FUNCTION] = "\033[38;5;130m",
    [STYLE_FILE] = "\033[38;5;64m",
    [STYLE_VARIABLE] = "\033[38;5;30m",
    [STYLE_OWN_FUNCTION] = "\033[1;38;5;32m",
    [STYLE_STRONG] = "\033[1m",
    [STYLE_FAINT] = "\033[38;5;244m",
    [STYLE_FAULT] = "\033[1;38;5;196m",
};

size_t screen_columns(const struct sink *sink)
{
    struct winsize size = {0};
    if (!sink->out || ioctl(fileno(sink->out), TIOCGWINSZ, &size) != 0)
        return 0;
    /* A serial line, or a container's terminal at first, has no size. */
    return size.ws_col ?: USUAL_COLUMNS;
}

bool screen_has_color(const struct sink *sink)
{
    return sink_is_terminal(sink) && !*(getenv("NO_COLOR") ?: "") &&
           strcmp(getenv("TERM") ?: "", "dumb") != 0;
}

void style_begin(bool uses_color, enum style style, struct buffer *out)
{
    if (uses_color)
        buffer_string(out, style_escapes[style]);
}

void style_end(bool uses_color, enum style style, struct buffer *out)
{
    if (uses_color && style != STYLE_PLAIN)
        buffer_string(out, STYLE_END);
}

void append_styled(bool uses_color, enum style style, const char *text, struct buffer *out)
{
    style_begin(uses_color, style, out);
    buffer_string(out, text);
    style_end(uses_color, style, out);
}

/* Goes past a character or a style, and returns its width. A tab counts as its widest. */
static size_t step(const char **text)
{
    const char *at = (*text)++;
    if (*at == '\033') {
        *text = at + strcspn(at, "m");
        *text += **text != 0;
        return 0;
    }
    if ((uint8_t)*at < 0x80)
        return *at == '\t' ? 8 : 1;
    wchar_t character;
    const size_t size = mbrtowc(&character, at, strnlen(at, MB_CUR_MAX), &(mbstate_t){0});
    if (size > MB_CUR_MAX)
        return 1;
    *text = at + size;
    const int columns = wcwidth(character);
    return columns < 0 ? 1 : (size_t)columns;
}

size_t text_columns(const char *text)
{
    size_t columns = 0;
    while (*text)
        columns += step(&text);
    return columns;
}

/* Where the longest start that fits ends. */
static const char *head_end(const char *text, size_t columns)
{
    for (const char *next = text; *text; text = next) {
        const size_t width = step(&next);
        if (width > columns)
            break;
        columns -= width;
    }
    return text;
}

/* Where the longest end that fits starts. */
static const char *tail_start(const char *text, size_t columns)
{
    for (size_t left = text_columns(text); left > columns;)
        left -= step(&text);
    return text;
}

static void append_between(const char *start, const char *end, struct buffer *out)
{
    buffer_append(out, (struct span){(const uint8_t *)start, (size_t)(end - start)});
}

static void append_mark(size_t columns, struct buffer *out)
{
    buffer_format(out, "%.*s", (int)MIN(columns, MARK_COLUMNS), CUT_MARK);
}

void append_cut(const char *text, size_t columns, struct buffer *out)
{
    if (!*head_end(text, columns)) {
        buffer_string(out, text);
        return;
    }
    const char *end = head_end(text, columns_left(columns, MARK_COLUMNS));
    append_between(text, end, out);
    append_mark(columns, out);
    if (memchr(text, '\033', (size_t)(end - text)))
        buffer_string(out, STYLE_END);
}

void append_cut_path(const char *path, size_t columns, struct buffer *out)
{
    if (*head_end(path, columns)) {
        path = tail_start(path, columns_left(columns, MARK_COLUMNS));
        path = strchr(path, '/') ?: path;
        append_mark(columns, out);
    }
    buffer_string(out, path);
}

/* Brackets that lie in `kept` others are emptied, unless they hold no more than the mark would. */
static void append_to_depth(const char *name, size_t kept, struct buffer *out)
{
    struct name_scanner scanner = name_scan(name, SIZE_MAX);
    size_t copied = 0, inside = 0; /* the offset after the open bracket, if one is too deep */
    while (name_next_mark(&scanner)) {
        const bool is_deeper = scanner.angles + scanner.others > kept;
        if (is_deeper && !inside) {
            inside = scanner.offset + 1;
        } else if (!is_deeper && inside) {
            /* <T as Trait>::f and {lambda()#1} have their name in the brackets. */
            const bool is_name = !kept && (inside == 1 || name[inside - 1] == '{');
            if (scanner.offset - inside > MARK_COLUMNS && !is_name) {
                append_between(name + copied, name + inside, out);
                buffer_string(out, CUT_MARK);
                copied = scanner.offset;
            }
            inside = 0;
        }
    }
    buffer_string(out, name + copied);
}

size_t bare_name_columns(const char *name)
{
    AUTO_BUFFER bare = {0};
    append_to_depth(name, 0, &bare);
    return text_columns(buffer_text(&bare));
}

void append_cut_name(const char *name, size_t columns, struct buffer *out)
{
    AUTO_BUFFER shorter = {0};
    const char *text = name;
    for (size_t kept = DEEPEST_KEPT + 1; kept-- && *head_end(text, columns);) {
        shorter.size = 0;
        append_to_depth(name, kept, &shorter);
        text = buffer_text(&shorter);
    }
    if (!*head_end(text, columns)) {
        buffer_string(out, text);
        return;
    }
    const char *fitting = tail_start(text, columns_left(columns, MARK_COLUMNS)), *start = text;
    for (const char *colons; start < fitting && (colons = name_first_scope_operator(start));)
        start = colons + 2;
    const bool has_mark = start != text && columns > MARK_COLUMNS;
    buffer_string(out, has_mark ? CUT_MARK : "");
    append_cut(start, has_mark ? columns - MARK_COLUMNS : columns, out);
}

size_t count_lines(const struct buffer *text)
{
    size_t count = 0;
    for (size_t i = 0; i < text->size; i++)
        count += text->data[i] == '\n';
    return count;
}

void append_first_lines(const char *text, size_t columns, size_t most_lines, struct buffer *out)
{
    AUTO_BUFFER line = {0};
    for (; *text && most_lines; most_lines--) {
        const char *end = strchrnul(text, '\n'), *next = end + (*end != 0);
        line.size = 0;
        append_between(text, end, &line);
        append_cut(most_lines == 1 && *next ? WRAP_INDENT CUT_MARK : buffer_text(&line), columns,
                   out);
        buffer_byte(out, '\n');
        text = next;
    }
}

/* Where a line that starts at `text` is best broken: after a clause, or before a cause's signal. */
static const char *line_end(const char *text, size_t columns)
{
    const char *end = head_end(text, columns);
    if (!*end)
        return end;
    for (const char *clause = end; clause - text > (end - text) / 3; clause--)
        if (*clause == ' ' && (clause[-1] == ';' || strncmp(clause, " (SIG", strlen(" (SIG")) == 0))
            return clause;
    const char *space = memrchr(text, ' ', (size_t)(end - text) + 1);
    return space && space - text > (end - text) / 2 ? space : end;
}

void append_wrapped(const char *text, size_t columns, size_t most_lines, struct buffer *out)
{
    columns = MAX(columns, 2 * (INDENT_COLUMNS + MARK_COLUMNS));
    for (size_t line = 1; line <= most_lines && (*text || line == 1); line++) {
        const size_t room = line > 1 ? columns - INDENT_COLUMNS : columns;
        buffer_string(out, line > 1 ? WRAP_INDENT : "");
        if (line == most_lines && *head_end(text, room)) {
            const char *end = head_end(text, (room - MARK_COLUMNS) / 2);
            append_between(text, end, out);
            buffer_string(out, CUT_MARK);
            text = tail_start(end, (room - MARK_COLUMNS) / 2);
            buffer_format(out, "%s\n", text);
            return;
        }
        const char *end = line_end(text, room);
        append_between(text, end, out);
        buffer_byte(out, '\n');
        text = end + (*end == ' ');
    }
}
