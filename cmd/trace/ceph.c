/* Ceph's rewriting of backtrace_symbols, in its logs and, without numbers, in `ceph crash info`:
 *
 *      ceph version 16.2.15 (618f44) pacific (stable)
 *      1: /lib/libc.so.6(+0x3c050) [0x7ff050]
 *      2: abort()                                   a C function has lost its address
 *      3: (BlueFS::fsync(FileWriter*)+0x95) [0x55a105]
 *      4: (()+0x12980) [0x7ff980]                   in older releases, for all without a name */
#include "cmd/trace/form.h"
#include "cmd/trace/scan.h"

static bool scan_number_label(struct cursor *in, uint64_t *out)
{
    struct cursor ahead = *in;
    uint64_t number;
    if (!scan_decimal(&ahead, &number) || !scan_text(&ahead, ":") || !scan_spaces(&ahead))
        return false;
    *in = ahead;
    *out = number;
    return true;
}

/* Passes the prefix and "N: ", or a list's indentation and quote. */
static bool scan_margin(struct log_line *line, struct cursor *in)
{
    scan_spaces(in);
    if (scan_text(in, "\""))
        return true;
    const uint64_t next = line->open ? line->open->frames.count + 1 : 0;
    while (cursor_left(in)) {
        /* A prefix may end in such a number too. */
        bool has_number = false;
        while (scan_number_label(in, &line->number))
            has_number = true;
        line->has_number = has_number && (line->number == next || scan_peek(in) == '(');
        if (line->has_number)
            return true;
        scan_word(in);
        scan_spaces(in);
    }
    return false;
}

/* "(FUNCTION+0xOFFSET) [0xPC]" */
static bool read_function(struct cursor in, struct arena *arena, struct trace_frame *frame)
{
    struct span place;
    if (!scan_text(&in, "(") || !scan_past(&in, ") [0x", &place) || !scan_hex(&in, &frame->pc))
        return false;
    const size_t sign = last_offset_of(place, '+');
    in = cursor_at(place, sign);
    if (!scan_offset(&in, &frame->offset))
        return false;
    place.size = sign;
    if (place.size && !span_equal(place, span_of_string("()"))) {
        frame->base = ADDRESS_IN_SYMBOL;
        frame->symbol = arena_text(arena, place);
    }
    return true;
}

/* "FUNCTION()" */
static bool read_name(struct cursor in, struct arena *arena, struct trace_frame *frame)
{
    struct span name;
    if (!scan_past(&in, "()", &name) || !name.size || last_offset_of(name, ' ') != SIZE_MAX ||
        scan_text(&in, " ["))
        return false;
    /* That is glibc's exported alias, and a core has the function's own name. */
    const bool is_raise = span_equal(name, span_of_string("gsignal"));
    frame->function = is_raise ? "raise" : arena_text(arena, name);
    return true;
}

static enum line_kind read_line(struct log_line *line)
{
    struct cursor in = cursor_over(line->text);
    if (scan_past(&in, " ceph version ", NULL) || scan_past(&in, "\"backtrace\": [", NULL)) {
        line->begins_trace = true;
        return scan_past(&in, "]", NULL) ? LINE_OTHER : LINE_OF_TRACE;
    }
    if (!scan_margin(line, &in))
        return LINE_OTHER;
    struct trace_frame frame = {.base = ADDRESS_IN_PROCESS, .role = PC_UNTOLD};
    if (read_function(in, line->arena, &frame) ||
        (line->open && read_name(in, line->arena, &frame))) {
        array_push(&line->found.frames, frame);
        return LINE_OF_TRACE;
    }
    if (!line->open)
        return LINE_OTHER;
    const enum line_kind kind = glibc_form.read(line);
    line->prefix_size = 0;
    return kind;
}

const struct trace_form ceph_form = {
    "ceph", {"ceph version ", "\"backtrace\": [", ") [0x"}, .read = read_line};
