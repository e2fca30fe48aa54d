/* glibc's backtrace_symbols, and backtrace_symbols_fd, which leaves out the space:
 *
 *     /srv/app(main+0x1d) [0x55d0c1]
 *     /srv/app(+0x10c1) [0x55d0c1]
 *     /srv/app() [0x4010c1]          a program that is not position-independent
 *     /srv/app[0x4010c1]             the same, from backtrace_symbols_fd */
#include "cmd/trace/form.h"
#include "cmd/trace/scan.h"

/* "SYMBOL+0xOFFSET", either part of which may be missing. */
static bool read_place(struct span text, struct arena *arena, struct trace_frame *frame)
{
    if (!text.size)
        return true;
    const size_t sign = last_offset_of(text, '+');
    struct cursor in = cursor_at(text, sign);
    if (!scan_offset(&in, &frame->offset) || cursor_left(&in))
        return false;
    frame->base = sign ? ADDRESS_IN_SYMBOL : ADDRESS_IN_MODULE;
    frame->symbol = sign ? arena_text(arena, span_slice(text, 0, sign)) : NULL;
    return true;
}

/* Where the last parenthesis was opened. Programs that demangle leave others inside. */
static size_t opening_of_last(struct span text)
{
    size_t depth = 0;
    for (size_t at = text.size; at--;) {
        depth += text.data[at] == ')';
        if (text.data[at] == '(' && !--depth)
            return at;
    }
    return SIZE_MAX;
}

static bool ends_in(struct span text, uint8_t byte)
{
    return text.size && text.data[text.size - 1] == byte;
}

/* The program's name is argv[0], to which a server may add an address, as in "redis-server *:6379".
 */
static struct span without_title(struct span module)
{
    const size_t space = last_offset_of(module, ' ');
    const struct span word = span_slice(module, space, UINT64_MAX);
    const bool is_address =
        last_offset_of(word, ':') != SIZE_MAX && last_offset_of(word, '/') == SIZE_MAX;
    return is_address ? span_slice(module, 0, space) : module;
}

/* `before` is all up to the bracket. */
static bool read_frame(struct log_line *line, struct span before, bool is_last,
                       struct trace_frame *frame)
{
    const bool has_space = ends_in(before, ' ');
    before.size -= has_space;
    const bool has_place = ends_in(before, ')');
    if (!has_place && (!is_last || has_space || !before.size))
        return is_last && line->open; /* generated code has no module */
    const size_t end = has_place ? opening_of_last(before) : before.size;
    if (end == SIZE_MAX)
        return false;
    const struct span module = path_at_end(span_slice(before, 0, end));
    if (!module.size || ends_in(module, ' '))
        return false;
    /* An array's element or a call looks the same, but such a program lies in the first 4 GB. */
    if (before.size - end <= strlen("()") && (frame->pc < 0x10000 || frame->pc > UINT32_MAX))
        return false;
    if (has_place &&
        !read_place(span_slice(before, end + 1, before.size - end - 2), line->arena, frame))
        return false;
    frame->module = arena_text(line->arena, without_title(module));
    if (!line->found.frames.count)
        line->prefix_size = (size_t)(module.data - line->text.data);
    return true;
}

/* A logger may have joined the lines, and written their endings as escapes. */
static bool scan_escaped_ending(struct cursor *in)
{
    return scan_text(in, "\\n") || scan_text(in, "\\r\\n") || scan_text(in, "#012");
}

/* Nothing need part two traces. After the C library's last frame, the first one's pc comes again.
 */
static bool starts_again(const struct trace *open, const struct trace_frame *frame)
{
    if (!open || open->frames.count < 2)
        return false;
    const struct trace_frame *first = open->frames.items, *last = array_last(&open->frames);
    if (last[-1].symbol && strcmp(last[-1].symbol, "__libc_start_main") == 0)
        return true;
    return frame->pc == first->pc && last->module && strstr(last->module, "/libc.so");
}

static enum line_kind read_line(struct log_line *line)
{
    struct cursor in = cursor_over(line->text);
    for (struct span before; scan_past(&in, "[0x", &before);) {
        struct trace_frame frame = {.base = ADDRESS_IN_PROCESS, .role = PC_UNTOLD};
        if (!scan_hex(&in, &frame.pc) || !scan_text(&in, "]"))
            continue;
        scan_spaces(&in);
        const bool is_last = !cursor_left(&in) || scan_escaped_ending(&in) ||
                             scan_text(&in, "\"") || scan_text(&in, "\033");
        if (read_frame(line, before, is_last, &frame))
            array_push(&line->found.frames, frame);
    }
    if (!line->found.frames.count)
        return LINE_OTHER;
    line->found.is_unbroken = true;
    line->begins_trace = starts_again(line->open, line->found.frames.items);
    return LINE_OF_TRACE;
}

/* Without parentheses, a frame is known by an address of five to eight digits that ends a line. */
#define LOW_ADDRESS(more) "[0x" CLUE_HEX CLUE_HEX CLUE_HEX CLUE_HEX CLUE_HEX more
#define LOW_ADDRESSES(end)                                                                         \
    LOW_ADDRESS(end), LOW_ADDRESS(CLUE_HEX end), LOW_ADDRESS(CLUE_HEX CLUE_HEX end),               \
        LOW_ADDRESS(CLUE_HEX CLUE_HEX CLUE_HEX end)

const struct trace_form glibc_form = {
    "glibc",
    {")[0x", ") [0x", LOW_ADDRESSES("]" CLUE_END), LOW_ADDRESSES("] " CLUE_END)},
    .read = read_line};
