/* Seastar's backtraces, as ScyllaDB and Redpanda log them:
 *
 *     Aborting on shard 1.
 *     Backtrace:
 *       0x35b6bab                                   in the executable
 *       /lib64/libc.so.6+0x44b3f
 *     ... Backtrace: 0x35b6bab /lib64/libc.so.6+0x44b3f (BuildId: 5e1f)
 *
 * Each is one less than what backtrace() gave, even an interrupted pc, less its module's bias. The
 * build id is the executable's. A stall's one line has libraries' offsets without their names. */
#include "cmd/trace/form.h"
#include "cmd/trace/scan.h"

struct seastar_state {
    bool expects_backtrace, is_stall;
    uint64_t source;
};

static void make_bare(struct trace_frame *frame)
{
    if (frame->base == ADDRESS_IN_MODULE)
        *frame = (struct trace_frame){
            .base = ADDRESS_IN_PROCESS, .role = PC_UNTOLD, .pc = frame->offset};
}

static bool read_frame(struct span word, struct arena *arena, struct trace_frame *frame)
{
    const size_t sign = last_offset_of(word, '+');
    const bool has_module = sign != SIZE_MAX;
    struct cursor in = cursor_at(word, has_module ? sign + 1 : 0);
    *frame = (struct trace_frame){.base = ADDRESS_IN_MODULE, .role = PC_UNTOLD};
    if (!scan_address(&in, &frame->offset) || cursor_left(&in))
        return false;
    frame->offset++;
    /* An address in no module that it knows is left whole, and no file is that large. */
    if (!has_module && frame->offset > UINT32_MAX)
        make_bare(frame);
    if (!has_module)
        return true;
    /* Others write a function and an offset alike. */
    struct cursor name = cursor_over(span_slice(word, 0, sign));
    if (scan_peek(&name) != '/' && !scan_past(&name, ".so", NULL))
        return false;
    frame->module = arena_text(arena, span_slice(word, 0, sign));
    return true;
}

/* The frames that the line ends in. Whether any names a library. */
static bool read_frames(struct log_line *line, struct span text)
{
    bool has_library = false;
    struct cursor in = cursor_over(text);
    for (scan_spaces(&in); cursor_left(&in); scan_spaces(&in)) {
        struct trace_frame frame;
        if (read_frame(scan_word(&in), line->arena, &frame)) {
            array_push(&line->found.frames, frame);
            has_library |= frame.module != NULL;
        } else {
            line->found.frames.count = 0;
            has_library = false;
        }
    }
    return has_library;
}

static void give_build_id(struct trace *trace, struct span build_id)
{
    array_each (frame, &trace->frames)
        if (!frame->module && frame->base == ADDRESS_IN_MODULE)
            frame->build_id = build_id;
}

static enum line_kind read_heading(struct log_line *line, bool is_on_shard)
{
    struct seastar_state *state = line->state;
    const bool was_expected = state->expects_backtrace && state->source == line->source;
    struct cursor in = cursor_over(line->text);
    if (scan_past(&in, "Backtrace:", NULL) && !cursor_left(&in)) {
        state->expects_backtrace = false;
        line->begins_trace = true;
        line->is_aside = was_expected ? state->is_stall : has_text(line->text, "Reactor stalled");
        return was_expected || is_on_shard ? LINE_OF_TRACE : LINE_OTHER;
    }
    if (is_on_shard)
        *state =
            (struct seastar_state){true, has_text(line->text, "Reactor stalled"), line->source};
    return LINE_OTHER;
}

static enum line_kind read_line(struct log_line *line)
{
    struct cursor in = cursor_over(line->text);
    const bool is_on_shard = has_text(line->text, " on shard ");
    struct span text = line->text, build_id = {0};
    if (scan_past(&in, "(BuildId: ", NULL)) {
        text.size -= cursor_left(&in) + strlen("(BuildId: ");
        scan_build_id(&in, line->arena, &build_id);
    }
    const bool has_library = has_text(text, "0x") && read_frames(line, text);
    const size_t count = line->found.frames.count;
    if (count > 1 && (has_library || is_on_shard)) {
        line->begins_trace = line->ends_trace = line->is_aside = true;
        /* Where any may be a library's offset, the engine must find which are the executable's. */
        for (size_t i = 0; i < count && !has_library; i++)
            make_bare(&line->found.frames.items[i]);
        give_build_id(&line->found, build_id);
        return LINE_OF_TRACE;
    }
    /* Older releases log an exception's first frame on the line of its message. */
    if (count == 1 && has_text(text, "[shard ") && has_text(text, "Backtrace:")) {
        line->begins_trace = line->is_aside = true;
        return LINE_OF_TRACE;
    }
    if (line->open && !is_on_shard && (count == 1 || (!count && build_id.size))) {
        line->ends_trace = build_id.size;
        if (build_id.size) {
            give_build_id(line->open, build_id);
            give_build_id(&line->found, build_id);
        }
        return LINE_OF_TRACE;
    }
    return count ? LINE_OTHER : read_heading(line, is_on_shard);
}

const struct trace_form seastar_form = {
    "seastar",
    {" on shard ", "Backtrace:", ".so+0x", "." CLUE_DIGIT "+0x"},
    read_line,
    .state_size = sizeof(struct seastar_state)};
