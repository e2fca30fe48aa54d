/* The lines that stand for the frames of a recursion. `frames` are all that a thread has. */
#pragma once

#include "cmd/print/text.h"

/* For levels that repeat the `period` frames before them. */
void text_cycle(const struct text_writer *writer, struct range levels, uint64_t period);
/* For the frames at these indexes, with the folds before, among and after them. Another frame must
 * follow. */
void text_calls(const struct text_writer *writer, const struct report_frame *frames,
                struct range left_out);
/* The levels that such a line stands for. */
struct range levels_left_out(const struct report_frame *frames, struct range left_out);
/* For the fold before a frame, if it has one. */
void text_fold(const struct text_writer *writer, const struct report_frame *frames, size_t index);
