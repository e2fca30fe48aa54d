/* The sanitizers' frames, with names or without:
 *
 *     #1 0x55d0c1 (/srv/app+0x10c1) (BuildId: 5e1f)
 *     #1 0x55d0c1 in total /src/app.c:4:7
 *     #1 total /src/app.c:4:7 (app+0x10c1)           as ThreadSanitizer writes them */
#include "cmd/trace/form.h"
#include "cmd/trace/scan.h"

static struct span without_last_spaces(struct span text)
{
    while (text.size && text.data[text.size - 1] == ' ')
        text.size--;
    return text;
}

/* Takes "(MODULE+0xOFFSET)" and what follows it off the text. */
static bool take_module(struct span *text, struct arena *arena, struct trace_frame *frame)
{
    struct cursor in = cursor_over(*text);
    while (scan_past(&in, "+0x", NULL)) {
        const struct span before = span_slice(*text, 0, text->size - cursor_left(&in) - 3);
        uint64_t offset;
        if (!scan_hex(&in, &offset) || !scan_text(&in, ")"))
            continue;
        size_t start = before.size;
        for (size_t depth = 1; start && depth; start--)
            depth += (size_t)((before.data[start - 1] == ')') - (before.data[start - 1] == '('));
        if (start + 1 >= before.size || before.data[start] != '(')
            return false;
        frame->module = arena_text(arena, span_slice(before, start + 1, UINT64_MAX));
        frame->base = ADDRESS_IN_MODULE;
        frame->offset = offset;
        struct span id;
        if (scan_text(&in, " (BuildId: ") && scan_build_id(&in, arena, &id) && scan_text(&in, ")"))
            frame->build_id = id;
        *text = without_last_spaces(span_slice(before, 0, start));
        return true;
    }
    return false;
}

/* Takes a last ":NUMBER" off the text. */
static bool take_last_number(struct span *text, uint64_t *number)
{
    const size_t colon = last_offset_of(*text, ':');
    struct cursor in = cursor_at(*text, colon);
    uint64_t value;
    if (!scan_text(&in, ":") || !scan_decimal(&in, &value) || cursor_left(&in))
        return false;
    *number = value;
    text->size = colon;
    return true;
}

/* Without debug information, a local symbol comes with the name of its object or source file. */
static bool ends_in_file_name(struct span text)
{
    struct span word = span_slice(text, last_offset_of(text, ' '), UINT64_MAX);
    return word.size && last_offset_of(word, '.') != SIZE_MAX &&
           is_ascii_letter(word.data[word.size - 1]);
}

/* "FUNCTION", or "FUNCTION FILE[:LINE[:COLUMN]]". Both may have spaces. */
static void read_names(struct span text, struct arena *arena, struct trace_frame *frame)
{
    uint64_t line = 0;
    if (take_last_number(&text, &line))
        take_last_number(&text, &line);
    struct cursor in = cursor_over(text);
    struct span function = text;
    if (!scan_past(&in, " /", &function) && !scan_past(&in, " <null>", &function) &&
        (line || ends_in_file_name(text)))
        function.size = MIN(last_offset_of(text, ' '), text.size);
    if (function.size && !span_starts_with(function, "<null>"))
        frame->function = arena_text(arena, function);
    if (line && line <= UINT32_MAX && function.size < text.size) {
        frame->file = arena_text(arena, span_slice(text, function.size + 1, UINT64_MAX));
        frame->line = (uint32_t)line;
    }
}

/* gdb's frames start alike, but have their arguments after a space. */
static bool is_of_gdb(struct span text)
{
    struct cursor in = cursor_over(text);
    return scan_past(&in, ") at ", NULL) || scan_past(&in, ") from ", NULL) ||
           (text.size && text.data[text.size - 1] == ')');
}

static bool read_frame(struct cursor in, struct arena *arena, struct trace_frame *frame)
{
    /* LLVM's own handler writes 16 digits and no "in", and does not step back. */
    const bool is_of_llvm = span_starts_with(cursor_rest(&in), "0x0000") &&
                            scan_word(&(struct cursor){in.at, in.end, false}).size == 18;
    const bool has_pc = scan_address(&in, &frame->pc);
    scan_spaces(&in);
    const bool has_in = has_pc && scan_text(&in, "in ");
    struct span text = cursor_rest(&in);
    scan_past(&in, "\\n\"", &text); /* the end of a string of JSON */
    if (has_pc && span_starts_with(text, "(<unknown module>)"))
        return true;
    if (!take_module(&text, arena, frame) && (!has_in || is_of_gdb(text)))
        return false;
    if (is_of_llvm && !has_in)
        frame->role = PC_UNTOLD;
    read_names(without_last_spaces(text), arena, frame);
    return true;
}

static enum line_kind read_line(struct log_line *line)
{
    enum { MOST_MARKS = 4 };
    struct cursor in = cursor_over(line->text);
    for (int marks = 0; marks < MOST_MARKS && scan_past(&in, "#", NULL); marks++) {
        line->prefix_size = line->text.size - cursor_left(&in);
        /* The runtime has stepped back from each return address. */
        struct trace_frame frame = {.base = ADDRESS_IN_PROCESS, .role = PC_IN_CALL};
        if (!scan_decimal(&in, &line->number) || !scan_text(&in, " ") || scan_peek(&in) == ' ' ||
            !read_frame(in, line->arena, &frame))
            continue;
        line->has_number = true;
        /* Without its innermost frames, a stack does not show where it failed. */
        line->is_aside = line->number > 0;
        array_push(&line->found.frames, frame);
        return LINE_OF_TRACE;
    }
    return LINE_OTHER;
}

/* A report's later stacks say where memory was freed or a thread was made. */
static void revise_start(struct trace *trace)
{
    /* LLVM's handler names no signal, so its frames must show what happened. */
    const bool is_of_llvm = trace->is_of_failure && trace->frames.items[0].role == PC_UNTOLD;
    trace->is_of_failure = is_of_llvm || trace_failure_is_told(&trace->failure);
    start_at_signal(trace);
}

const struct trace_form sanitizer_form = {
    "sanitizer",
    {"  #0 ", "#0 <null>", "#" CLUE_DIGIT " 0x", "#" CLUE_DIGIT CLUE_DIGIT " 0x"},
    read_line,
    .revise_start = revise_start};
