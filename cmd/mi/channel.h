/* A channel: the lines that one client of GDB/MI sends, and the records that it is sent. */
#pragma once

#include <stdio.h>

#include "cmd/mi/record.h"
#include "core/base/lines.h"

struct mi_channel {
    int input;
    FILE *output;
    struct buffer received;
    struct line_reader reader;
    struct buffer line;  /* the last that was given */
    struct buffer start; /* of a line that is too long, whose rest is being dropped */
    bool has_ended;      /* nothing more will come, or can be sent */
};

/* Takes both descriptors. */
struct mi_channel *mi_channel_open(int input, int output);
void mi_channel_close(struct mi_channel *channel);

/* Waits until there is more, or the end. */
void mi_channel_receive(struct mi_channel *channel);
/* The next whole line that has come, which lasts until the next call. Of one that is too long,
 * gives only enough to show that. */
bool mi_channel_next(struct mi_channel *channel, struct span *out);

/* A line such as `12^done,value="1"`. `results` may be NULL. */
void mi_channel_send(struct mi_channel *channel, const char *token, char kind, const char *class,
                     const struct mi_record *results);
/* A stream record for each line of the text. Any thread may call it. */
void mi_channel_stream(struct mi_channel *channel, char kind, struct span text);
/* Ends a reply, and sends all that has gathered. */
void mi_channel_prompt(struct mi_channel *channel);
