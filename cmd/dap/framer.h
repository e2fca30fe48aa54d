/* Cuts a client's bytes into messages: a header with Content-Length, an empty line, and JSON.
 *
 * No JSON can hold a header's line, so that starts a new message wherever it comes. A length that
 * is wrong therefore costs one message, and never those after it. */
#pragma once

#include <jansson.h>

#include "core/base/buffer.h"

enum { DAP_MAX_MESSAGE_SIZE = 1 << 20 };

struct dap_message {
    json_t *json;        /* an object, for the receiver to release; NULL with a problem */
    const char *problem; /* a literal */
    json_int_t seq;      /* 0 if it cannot be told */
    size_t size;
};

/* One with only a receiver is at the start. */
struct dap_framer {
    void (*receive)(void *receiver, struct dap_message message);
    void *receiver;

    enum { BETWEEN_MESSAGES, IN_HEADER, IN_BODY, IN_OVERSIZED_BODY } state;
    struct buffer text;
    uint64_t length;
    json_int_t seq; /* as seen in the text that was dropped */
    bool has_junk;  /* that text had part of a message */
    bool is_lost;   /* what comes before the next header has had its error */
};

void dap_framer_feed(struct dap_framer *framer, struct span bytes);
/* Whether it holds a bad message whose end only a pause in the input can show. */
bool dap_framer_awaits_pause(const struct dap_framer *framer);
/* Gives up the message that it is in: at such a pause, or at the end of the input. */
void dap_framer_abandon(struct dap_framer *framer);
void dap_framer_deinit(struct dap_framer *framer);
