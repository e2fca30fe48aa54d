/* Functions' names, without what differs from one build to the next. */
#pragma once

#include "cmd/engine/stack/frame.h"

/* A list of names or words, as the functions here take it. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Drops parameters, template arguments, return types, clone suffixes and closures' numbers. */
void append_plain_function(const char *name, struct buffer *out);
/* The same for a frame of any language. One without a name gets its module and offset. It lasts as
 * long as the program's answers, and is not yet safe to print. */
const char *stable_name_of(const struct frame *frame);
/* The function that the frame's lambda is written in, if its own name does not tell; or NULL. */
const char *function_around_lambda(const struct frame *frame);
/* A location in the frame, with such a lambda named `FUNCTION::{lambda}::operator()`. */
const struct source_location *location_in_full(const struct frame *frame,
                                               const struct source_location *location);

/* Whether one of a list of stable names is only a module and an offset. */
bool names_have_offset(struct span names);

/* Whether one of the words, in any case, is a whole word of the name. They end in NULL. */
bool name_has_word(const char *name, const char *const *words);
/* A stable name without its namespace, class or package. */
const char *unqualified_name(const char *name);
/* Whether the name is made of such words alone. */
bool name_has_only_words(const char *name, const char *const *words);
/* Whether the function is named as one that only takes a lock for its callers, like Mutex::Lock. */
bool frame_wraps_lock(const struct frame *frame);
