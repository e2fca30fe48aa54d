/* One stack as the rows that are shown of it, with each recursion folded into one. */
#pragma once

#include "cmd/print/text.h"

/* One line of a folded stack: a frame, or else what stands for some levels. */
struct stack_row {
    const struct report_frame *frame;
    struct range levels;
    uint64_t period;       /* if they repeat that many frames before them */
    struct range left_out; /* otherwise their indexes, as text_calls takes them */
};
typedef ARRAY(struct stack_row) stack_row_array;

stack_row_array fold_stack(const struct report_thread *thread);
/* For a row without a frame. */
void text_folded_row(const struct text_writer *writer, const struct report_thread *thread,
                     const struct stack_row *row);
/* All rows, with what precedes and follows a thread's frames. */
void text_folded_stack(const struct text_writer *writer, const struct report_thread *thread);
