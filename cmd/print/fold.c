#include "cmd/print/fold.h"

#include <inttypes.h>

void text_cycle(struct range levels, uint64_t period, struct buffer *out)
{
    buffer_format(out,
                  "    ... frames %" PRIu64 " to %" PRIu64 ": the %" PRIu64
                  " frame%s above, %" PRIu64 " more times\n",
                  levels.start, levels.end - 1, period, period > 1 ? "s" : "",
                  (levels.end - levels.start) / period);
}

static void append_name_once(const struct report_frame *frame, struct map *named,
                             struct buffer *out)
{
    const char *name = frame->location->function ?: "??";
    const uint64_t key = hash_bytes(span_of_string(name));
    if (!map_get(named, key).number)
        buffer_format(out, "%s%s", named->count ? ", " : "", name);
    map_put_number(named, key, 1);
}

static void append_folded_names(const struct report_frame *frames, const struct frame_fold *fold,
                                struct map *named, struct buffer *out)
{
    array_each (call, &fold->calls) {
        size_t first = call->frame;
        while (first && (frames[first - 1].kind == FRAME_INLINE ||
                         frames[first - 1].kind == FRAME_TAIL_CALL))
            first--;
        for (size_t i = first; i <= call->frame; i++)
            append_name_once(&frames[i], named, out);
    }
}

void text_calls(const struct report_frame *frames, struct range left_out, struct buffer *out)
{
    const struct report_frame *first = &frames[left_out.start];
    const uint64_t start = first->level - (first->fold ? first->fold->count : 0),
                   end = frames[left_out.end].level;
    struct map named = {0};
    buffer_format(out, "    ... frames %" PRIu64 " to %" PRIu64 ": %" PRIu64 " calls of ", start,
                  end - 1, end - start);
    for (size_t i = left_out.start; i <= left_out.end; i++) {
        if (frames[i].fold)
            append_folded_names(frames, frames[i].fold, &named, out);
        if (i < left_out.end)
            append_name_once(&frames[i], &named, out);
    }
    buffer_byte(out, '\n');
    map_deinit(&named);
}

void text_fold(const struct report_frame *frames, size_t index, struct buffer *out)
{
    const struct report_frame *frame = &frames[index];
    if (frame->fold && frame->fold->period)
        text_cycle((struct range){frame->level - frame->fold->count, frame->level},
                   frame->fold->period, out);
    else if (frame->fold)
        text_calls(frames, (struct range){index, index}, out);
}
