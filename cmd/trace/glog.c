/* glog's frames, and Abseil's, which have a column for the frame's size:
 *
 *     PC: @     0x55d0c1 total()
 *         @     0x55d0c1 (unknown)
 *         @     0x55d0c1 (/srv/app+0x10c0)          since glog 0.7
 *         @     0x55d0c1         48  total()
 *
 * glog's list starts in its handler, and has the interrupted pc again. Abseil's goes on from "PC:"
 * to the callers. Both look up a name, and glog an offset, one byte before the address. */
#include "cmd/trace/form.h"
#include "cmd/trace/scan.h"

#define UNKNOWN "(unknown)"

struct glog_state {
    uint64_t interrupted_pc;
};

static bool scan_frame_size(struct cursor *in)
{
    struct cursor ahead = *in;
    uint64_t size;
    if (!scan_text(&ahead, "  "))
        return false;
    scan_spaces(&ahead);
    if (!scan_text(&ahead, UNKNOWN) && !scan_decimal(&ahead, &size))
        return false;
    /* Without a name, only a number shows that the column is there. */
    if (!scan_text(&ahead, "  ") && (cursor_left(&ahead) || ahead.at[-1] == ')'))
        return false;
    *in = ahead;
    return true;
}

/* "(MODULE+0xOFFSET)" */
static bool read_module(struct span text, struct arena *arena, struct trace_frame *frame)
{
    const size_t sign = last_offset_of(text, '+');
    struct cursor in = cursor_at(text, sign);
    uint64_t offset;
    if (!span_starts_with(text, "(") || !scan_text(&in, "+") || !scan_address(&in, &offset) ||
        !scan_text(&in, ")"))
        return false;
    frame->module = arena_text(arena, span_slice(text, 1, sign - 1));
    frame->base = ADDRESS_IN_MODULE;
    /* A load base is even. */
    frame->offset = offset + (frame->pc - offset) % 2;
    return true;
}

/* Abseil lists these between the interrupted frame and its caller. */
static bool is_of_handler(const char *function)
{
    static const char *const names[] = {"AbslFailureSignalHandler", "WriteFailureInfo",
                                        "WriteStackTrace", "__restore_rt", "__kernel_rt_sigreturn"};
    for (size_t i = 0; function && i < COUNT_OF(names); i++)
        if (strstr(function, names[i]))
            return true;
    return false;
}

/* The address is "%p", at the right of a column as wide as the longest. Prose is not so aligned. */
static bool scan_frame_start(struct cursor *in, uint64_t *pc, bool *is_pc_line)
{
    for (struct span before; scan_past(in, "@ ", &before);) {
        const size_t left = cursor_left(in);
        scan_spaces(in);
        const bool has_zero = span_starts_with(cursor_rest(in), "0x0");
        if (!scan_address(in, pc) || (has_zero && *pc) || scan_peek(in) != ' ')
            continue;
        const size_t width = left - cursor_left(in);
        const struct span margin = span_slice(before, before.size - MIN(before.size, 4), 4);
        const bool follows_word = margin.size > 1 && is_ascii_letter(margin.data[margin.size - 2]);
        *is_pc_line = span_equal(margin, span_of_string("PC: "));
        if (!follows_word &&
            (width == 2 + 2 * sizeof(uint64_t) || width == 2 + 2 * sizeof(uint32_t)))
            return true;
    }
    return false;
}

static enum line_kind read_line(struct log_line *line)
{
    struct glog_state *state = line->state;
    struct cursor in = cursor_over(line->text);
    struct trace_frame frame = {.base = ADDRESS_IN_PROCESS, .role = PC_UNTOLD};
    bool is_pc_line;
    if (!scan_frame_start(&in, &frame.pc, &is_pc_line))
        return LINE_OTHER;
    const bool is_abseil = scan_frame_size(&in);
    if (is_pc_line && !is_abseil) {
        state->interrupted_pc = frame.pc;
        return LINE_NOTED;
    }
    line->begins_trace = is_pc_line;
    if (is_abseil)
        frame.role = is_pc_line ? PC_INTERRUPTED : PC_RETURNED_TO;
    else if (frame.pc == state->interrupted_pc)
        frame.role = PC_INTERRUPTED;
    scan_spaces(&in);
    struct span name = cursor_rest(&in);
    scan_past(&in, "\\n\"", &name); /* the end of a string of JSON */
    /* At a function's first byte, glog names the one before. */
    const bool may_be_misnamed = !is_abseil && frame.role == PC_INTERRUPTED;
    if (name.size && !span_starts_with(name, UNKNOWN) && !read_module(name, line->arena, &frame) &&
        !may_be_misnamed)
        frame.function = arena_text(line->arena, name);
    frame.is_after_interrupted = is_abseil && !is_pc_line && line->open &&
                                 line->open->frames.count &&
                                 line->open->frames.items->role == PC_INTERRUPTED;
    if (!frame.is_after_interrupted || !is_of_handler(frame.function))
        array_push(&line->found.frames, frame);
    return LINE_OF_TRACE;
}

/* Prose has "@ 0x" too, but seldom before an address that fills the column. */
#define FOUR_DIGITS CLUE_HEX CLUE_HEX CLUE_HEX CLUE_HEX
#define FULL_COLUMN(more) "@ 0x" FOUR_DIGITS FOUR_DIGITS more

const struct trace_form glog_form = {
    "glog",
    {"@   ", "@  0x", FULL_COLUMN(" "), FULL_COLUMN(FOUR_DIGITS FOUR_DIGITS)},
    read_line,
    .state_size = sizeof(struct glog_state)};
