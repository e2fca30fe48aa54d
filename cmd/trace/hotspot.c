/* The failed thread in HotSpot's hs_err file, whose first lines also go to the standard output:
 *
 *     #  SIGSEGV (0xb) at pc=0x7f0100, pid=88, tid=89
 *     # C  [libpoke.so+0x1100]  upload+0x0
 *     Native frames: (J=compiled Java code, j=interpreted, Vv=VM code, C=native code)
 *     C  [libpoke.so+0x1100]  upload+0x0
 *     j  Crash.poke(J)I+0
 *     siginfo: si_signo: 11 (SIGSEGV), si_code: 1 (SEGV_MAPERR), si_addr: 0x0
 *     Dynamic libraries:
 *     7f0000-7f1000 r-xp 00001000 fe:00 11314037   /srv/libpoke.so
 *
 * The signal's details and the files' paths come after the frames, so the trace stays open. */
#include "cmd/trace/failure.h"
#include "cmd/trace/form.h"
#include "cmd/trace/scan.h"

enum part { PART_HEADER, PART_FRAMES, PART_DETAILS, PART_LIBRARIES };

/* How many lines each may have. */
static const size_t longest_parts[] = {
    [PART_HEADER] = 60, [PART_FRAMES] = 1000, [PART_DETAILS] = 5000, [PART_LIBRARIES] = 20000};

struct hotspot_state {
    enum part part;
    size_t line_count; /* of that part */
    bool has_listed_frame;
};

static enum line_kind enter(struct hotspot_state *state, enum part part)
{
    *state = (struct hotspot_state){.part = part};
    return LINE_OF_TRACE;
}

/* "[MODULE+0xOFFSET]  FUNCTION+0xOFFSET", or only an address. */
static bool read_native_frame(struct cursor in, struct arena *arena, struct trace_frame *frame)
{
    struct span module;
    if (scan_address(&in, &frame->pc))
        return true;
    if (!scan_text(&in, "[") || !scan_past(&in, "+0x", &module) || has_text(module, "[") ||
        !scan_hex(&in, &frame->offset) || !scan_text(&in, "]"))
        return false;
    frame->module = arena_text(arena, module);
    frame->base = ADDRESS_IN_MODULE;
    scan_spaces(&in);
    struct span function;
    if (scan_past(&in, "+0x", &function) && function.size)
        frame->function = arena_text(arena, function);
    return true;
}

/* "j  METHOD(TYPES)…", "J 12 c2 METHOD(TYPES)…" or "v  ~STUB". They hold their place in the stack.
 */
static bool read_java_frame(struct cursor in, struct arena *arena, struct trace_frame *frame)
{
    struct span name;
    if (scan_peek(&in) == '~')
        name = scan_word(&in);
    else if (scan_past(&in, "(", &name))
        name = span_slice(name, last_offset_of(name, ' ') + 1, UINT64_MAX);
    else
        return false;
    frame->function = arena_text(arena, name);
    return name.size;
}

static bool read_frame(const struct log_line *line, struct trace_frame *frame)
{
    *frame = (struct trace_frame){.base = ADDRESS_IN_PROCESS, .role = PC_UNTOLD};
    struct cursor in = cursor_over(line->text);
    for (scan_spaces(&in); cursor_left(&in);) {
        const struct span word = scan_word(&in);
        scan_spaces(&in);
        if (word.size != 1)
            continue;
        /* A logger's level may be such a letter too. */
        if ((word.data[0] == 'C' || word.data[0] == 'V') &&
            read_native_frame(in, line->arena, frame))
            return true;
        if (word.data[0] && strchr("JjvA", word.data[0]))
            return read_java_frame(in, line->arena, frame);
    }
    return false;
}

static bool scan_signal(struct cursor *in, struct trace_failure *failure)
{
    uint64_t signal;
    if (!scan_past(in, "#  SIG", NULL) || !scan_past(in, " (0x", NULL) || !scan_hex(in, &signal) ||
        signal > INT8_MAX || !scan_text(in, ") at pc="))
        return false;
    failure->signal = (int32_t)signal;
    return true;
}

/* The next line has the message. The file and line are often those of a helper, so are left out. */
static bool scan_failed_check(struct cursor *in, struct trace_failure *failure)
{
    failure->speaker = SPEAKER_CHECK;
    return scan_past(in, "#  Internal Error (", NULL);
}

static void read_message(struct log_line *line)
{
    struct trace_failure *failure = &line->open->failure;
    struct cursor in = cursor_over(line->text);
    if (failure->speaker && !failure->message && scan_past(&in, "#  ", NULL))
        failure->message = arena_text(line->arena, cursor_rest(&in));
}

static bool begin_report(struct log_line *line)
{
    struct cursor in = cursor_over(line->text);
    struct trace_failure failure = {0};
    uint64_t pid;
    if ((!scan_signal(&in, &failure) && !scan_failed_check(&in, &failure)) ||
        !scan_past(&in, ", pid=", NULL) || !scan_decimal(&in, &pid))
        return false;
    line->found.failure = failure;
    line->found.pid = pid <= UINT32_MAX ? (uint32_t)pid : 0;
    line->begins_trace = true;
    return true;
}

/* The header has the first frame, and the list has it again. */
static void add_frame(struct log_line *line, struct hotspot_state *state, struct trace_frame frame)
{
    const struct trace *trace = line->open;
    if (!state->has_listed_frame && trace->frames.count) {
        line->repeats_frame = true;
    } else {
        if (!trace->frames.count && trace->failure.signal)
            frame.role = PC_INTERRUPTED;
        array_push(&line->found.frames, frame);
    }
    state->has_listed_frame = true;
}

static void read_library(struct log_line *line, struct cursor in)
{
    if (!scan_past(&in, " r-xp ", NULL) || !scan_past(&in, " /", NULL))
        return;
    const struct span path =
        span_slice(line->text, line->text.size - cursor_left(&in) - 1, SIZE_MAX);
    const struct span name = span_slice(path, last_offset_of(path, '/') + 1, UINT64_MAX);
    const char *copy = NULL;
    array_each (frame, &line->open->frames) {
        if (!frame->module || !span_equal(span_of_string(frame->module), name))
            continue;
        copy = copy ?: arena_text(line->arena, path);
        frame->module = copy;
    }
}

static enum line_kind read_line(struct log_line *line)
{
    struct hotspot_state *state = line->state;
    struct cursor in = cursor_over(line->text);
    struct trace_frame frame;
    if (begin_report(line))
        return enter(state, PART_HEADER);
    if (scan_past(&in, "Native frames: (J=", NULL)) {
        line->begins_trace = !line->open || state->part != PART_HEADER;
        return enter(state, PART_FRAMES);
    }
    if (!line->open || ++state->line_count > longest_parts[state->part])
        return LINE_OTHER;
    switch (state->part) {
    case PART_HEADER:
        read_message(line);
        if (!line->open->frames.count && scan_past(&in, "# ", NULL) && read_frame(line, &frame))
            add_frame(line, state, frame);
        break;
    case PART_FRAMES:
        if (!read_frame(line, &frame))
            return enter(state, PART_DETAILS);
        add_frame(line, state, frame);
        break;
    case PART_DETAILS:
        if (scan_past(&in, "Dynamic libraries:", NULL))
            return enter(state, PART_LIBRARIES);
        if (scan_past(&in, "siginfo: si_signo: ", NULL))
            failure_read_line(line->text, line->arena, &line->open->failure);
        break;
    case PART_LIBRARIES:
        line->ends_trace = scan_past(&in, "VM Arguments:", NULL);
        read_library(line, in);
        break;
    }
    return LINE_OF_TRACE;
}

const struct trace_form hotspot_form = {"hotspot",
                                        {"#  SIG", "#  Internal Error", "Native frames: "},
                                        read_line,
                                        .state_size = sizeof(struct hotspot_state)};
