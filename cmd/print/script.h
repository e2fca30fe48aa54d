/* Python's frames, as text and as JSON. */
#pragma once

#include <jansson.h>

#include "cmd/print/text.h"

/* "store_row at app.py:9" */
void append_script_frame(const struct script_frame *frame, struct buffer *out);
/* False if either is NULL. */
bool is_same_script_frame(const struct script_frame *a, const struct script_frame *b);
/* An indented line for each. If the writer is brief, lines that repeat are counted instead. */
void text_script_frames(const struct text_writer *writer, struct script_frames frames);
/* The line at `index`, or those that repeat from there with their count. Returns the next index. */
size_t text_script_step(const struct text_writer *writer, struct script_frames frames,
                        size_t index);

json_t *json_script_frame(const struct script_frame *frame);
/* NULL if there are none. */
json_t *json_script_frames(struct script_frames frames);
