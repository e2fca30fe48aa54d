/* The preprocessor's tokens (C11 6.4). White space and comments count as tokens here. */
#pragma once

#include "core/base/array.h"
#include "core/base/buffer.h"

enum token_kind {
    TOKEN_SPACE,
    TOKEN_NAME,
    TOKEN_QUOTED,      /* a string or a character */
    TOKEN_OPEN_STRING, /* that never ends */
    TOKEN_OTHER,
    TOKEN_END_OF_MACRO, /* has no text; it follows a replacement that is being read again */
};

struct token {
    enum token_kind kind;
    struct span text;
};
typedef ARRAY(struct token) token_array;

/* The first of a text that is not empty. */
struct token token_at(const char *text);
/* Appends their texts, with a space between any two that would else be read as one. */
void tokens_write(const token_array *tokens, struct buffer *out);

static inline bool token_is(struct token token, const char *text)
{
    return span_equal(token.text, span_of_string(text));
}
