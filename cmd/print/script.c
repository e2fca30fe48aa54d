#include "cmd/print/script.h"

#include <inttypes.h>

enum { SHORTEST_FOLD = 4 };

void append_script_frame(const struct script_frame *frame, struct buffer *out)
{
    if (!frame->function)
        buffer_string(out, "(Python frames that cannot be read)");
    else if (frame->line)
        buffer_format(out, "%s at %s:%" PRIu32, frame->function, frame->file, frame->line);
    else
        buffer_format(out, "%s in %s", frame->function, frame->file);
}

static bool is_same(const struct script_frame *a, const struct script_frame *b)
{
    return a->line == b->line && strcmp(a->function ?: "", b->function ?: "") == 0 &&
           strcmp(a->file ?: "", b->file ?: "") == 0;
}

void text_script_frames(struct script_frames frames, bool folds, struct buffer *out)
{
    for (size_t i = 0; i < frames.count; i++) {
        const struct script_frame *frame = &frames.items[i];
        buffer_string(out, "    ");
        append_script_frame(frame, out);
        buffer_byte(out, '\n');
        size_t repeats = 0;
        while (folds && i + repeats + 1 < frames.count && is_same(frame, frame + repeats + 1))
            repeats++;
        if (repeats >= SHORTEST_FOLD) {
            buffer_format(out, "    ... the line above, %zu more times\n", repeats);
            i += repeats;
        }
    }
}

json_t *json_script_frame(const struct script_frame *frame)
{
    return json_pack("{ss? ss? so?}", "function", frame->function, "file", frame->file, "line",
                     frame->line ? json_integer(frame->line) : NULL);
}

json_t *json_script_frames(struct script_frames frames)
{
    json_t *list = frames.count ? json_array() : NULL;
    array_each (frame, &frames)
        json_array_append_new(list, json_script_frame(frame));
    return list;
}
