/* A file or a pipe that holds either stored reports or a log. Its start tells which. */
#pragma once

#include <stdio.h>

#include "core/base/buffer.h"

struct text_input {
    int descriptor;     /* the caller's */
    struct buffer head; /* what has been read from it */
    size_t head_given;
    bool has_ended; /* within the head. A terminal says so only once */
};

/* Reads the head. Once a pipe has given a line, it waits only a moment for more. */
struct text_input text_input_start(int descriptor);
/* Reads the rest of the head, however long that takes. */
void text_input_await_head(struct text_input *input);
/* All of it, head included, for the caller to close before `input` goes. */
FILE *text_input_stream(struct text_input *input);
void text_input_deinit(struct text_input *input);

/* Whether it has what only our JSON or the journal's has. Other programs' JSON is a log. */
bool head_is_of_reports(struct span head);
bool head_is_of_journal(struct span head);
