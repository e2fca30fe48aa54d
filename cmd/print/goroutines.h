/* A report's goroutines, as text and as JSON. Each writes nothing for a report without any. */
#pragma once

#include "cmd/print/json_frames.h"
#include "cmd/print/text.h"

void text_goroutines(const struct text_writer *writer);
/* A line for each of the largest groups. */
void text_goroutine_tally(const struct text_writer *writer);
/* Members of the report's object, each after a comma. */
void json_append_goroutines(struct frames_writer *writer, struct buffer *out);
