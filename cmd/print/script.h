/* Python's frames, as text and as JSON. */
#pragma once

#include <jansson.h>

#include "cmd/engine/frame.h"

/* "store_row at app.py:9" */
void append_script_frame(const struct script_frame *frame, struct buffer *out);
/* An indented line for each. With `folds`, a line that repeats is counted instead. */
void text_script_frames(struct script_frames frames, bool folds, struct buffer *out);

json_t *json_script_frame(const struct script_frame *frame);
/* NULL if there are none. */
json_t *json_script_frames(struct script_frames frames);
