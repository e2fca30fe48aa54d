#include "cmd/print/fold.h"
#include "core/base/plural.h"

#include <inttypes.h>

enum { WIDEST_FITTED_NAME = 40 };

void text_cycle(const struct text_writer *writer, struct range levels, uint64_t period)
{
    text_line(writer, STYLE_PLAIN,
              "    ... frames %" PRIu64 " to %" PRIu64 ": the %" PRIu64 " frame%s above, %" PRIu64
              " more times",
              levels.start, levels.end - 1, period, plural(period),
              (levels.end - levels.start) / period);
}

struct name_list {
    size_t widest;
    struct map named;
    struct buffer text;
};

static void append_name_once(const struct report_frame *frame, struct name_list *list)
{
    const char *name = frame->location->function ?: "??";
    const uint64_t key = hash_bytes(span_of_string(name));
    if (map_get(&list->named, key).number)
        return;
    buffer_string(&list->text, list->named.count ? ", " : "");
    append_cut_name(name, list->widest, &list->text);
    map_put_number(&list->named, key, 1);
}

static void append_folded_names(const struct report_frame *frames, const struct frame_fold *fold,
                                struct name_list *list)
{
    array_each (call, &fold->calls) {
        size_t first = call->frame;
        while (first && (frames[first - 1].kind == FRAME_INLINE ||
                         frames[first - 1].kind == FRAME_TAIL_CALL))
            first--;
        for (size_t i = first; i <= call->frame; i++)
            append_name_once(&frames[i], list);
    }
}

struct range levels_left_out(const struct report_frame *frames, struct range left_out)
{
    const struct report_frame *first = &frames[left_out.start];
    return (struct range){first->level - (first->fold ? first->fold->count : 0),
                          frames[left_out.end].level};
}

void text_calls(const struct text_writer *writer, const struct report_frame *frames,
                struct range left_out)
{
    const struct range levels = levels_left_out(frames, left_out);
    struct name_list list = {.widest = writer->columns ? WIDEST_FITTED_NAME : SIZE_MAX};
    for (size_t i = left_out.start; i <= left_out.end; i++) {
        if (frames[i].fold)
            append_folded_names(frames, frames[i].fold, &list);
        if (i < left_out.end)
            append_name_once(&frames[i], &list);
    }
    text_line(writer, STYLE_PLAIN,
              "    ... frames %" PRIu64 " to %" PRIu64 ": %" PRIu64 " calls of %s", levels.start,
              levels.end - 1, levels.end - levels.start, buffer_text(&list.text));
    map_deinit(&list.named);
    buffer_deinit(&list.text);
}

void text_fold(const struct text_writer *writer, const struct report_frame *frames, size_t index)
{
    const struct report_frame *frame = &frames[index];
    if (frame->fold && frame->fold->period)
        text_cycle(writer, (struct range){frame->level - frame->fold->count, frame->level},
                   frame->fold->period);
    else if (frame->fold)
        text_calls(writer, frames, (struct range){index, index});
}
