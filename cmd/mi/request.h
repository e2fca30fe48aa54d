/* One line from a client of GDB/MI: a token, a command, the options that every command takes, and
 * its own arguments. A line with no minus after the token is one of gdb's console commands. */
#pragma once

#include "core/base/array.h"
#include "core/base/buffer.h"
#include "core/base/error.h"

enum { MI_MAX_LINE_SIZE = 1 << 20 };

/* Its strings lie in its arena. */
struct mi_request {
    const char *token;   /* digits, or empty */
    const char *command; /* without the minus; NULL for a console command */
    const char *thread, *frame, *thread_group, *language; /* NULL where not given */
    const char *rest;                                     /* all after those, as it was sent */
    string_array words;                                   /* the same, split and unquoted */
    bool has_bad_words; /* they could not be split, which matters only if they are wanted */
    size_t taken;       /* how many words the command has consumed */
    struct arena arena; /* also for the command's own use */
};

/* Fills a zeroed request. The token is set even if it fails. */
bool mi_request_parse(struct span line, struct mi_request *out, struct error *error);
void mi_request_deinit(struct mi_request *request);

static inline size_t mi_words_left(const struct mi_request *request)
{
    return request->words.count - request->taken;
}

/* Consumes the next word; NULL if there is none. */
const char *mi_take_word(struct mi_request *request);
/* These consume it only if it is that option, or a whole number. */
bool mi_take_option(struct mi_request *request, const char *option);
bool mi_take_integer(struct mi_request *request, int64_t *out);
/* Consumes an option and its value, if both are next. */
bool mi_take_value(struct mi_request *request, const char *option, const char **out);
/* Whether all of the text is a decimal number. */
bool mi_parse_integer(const char *text, int64_t *out);
