/* Addresses alone, in the program that --exe names: one on each line, or several on one.
 *
 *     0x4010c1
 *     #3 [0x4010c1]
 *     stack: 0x4010c1 0x401188, 0x4011f0 */
#include "cmd/trace/form.h"
#include "cmd/trace/scan.h"

static bool scan_item(struct cursor *in, uint64_t *address)
{
    scan_text(in, "[");
    if (!scan_address(in, address))
        return false;
    scan_text(in, "]");
    scan_text(in, ",");
    return !cursor_left(in);
}

/* Whether a word can end a logger's prefix or number a frame, unlike the "at" of "freed at 0x10".
 */
static bool is_label(struct span word)
{
    return !word.size || !is_ascii_letter(word.data[word.size - 1]);
}

static enum line_kind read_line(struct log_line *line)
{
    struct cursor in = cursor_over(line->text);
    struct span label = {0};
    for (scan_spaces(&in); cursor_left(&in); scan_spaces(&in)) {
        const struct span word = scan_word(&in);
        struct cursor item = cursor_over(word);
        struct trace_frame frame = {.base = ADDRESS_IN_PROCESS, .role = PC_UNTOLD};
        if (scan_item(&item, &frame.pc)) {
            array_push(&line->found.frames, frame);
        } else {
            line->found.frames.count = 0;
            line->prefix_size = line->text.size - cursor_left(&in);
            label = word;
        }
    }
    const size_t count = line->found.frames.count;
    /* Such a line is a whole stack. */
    line->begins_trace = line->ends_trace = count > 1;
    return count > 1 || (count && is_label(label)) ? LINE_OF_TRACE : LINE_OTHER;
}

const struct trace_form bare_form = {"addresses", {"0x"}, read_line, .needs_executable = true};
