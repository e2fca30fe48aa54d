/* A codec undoes one kind of compression, a piece at a time. It is chosen by a stream's first
 * bytes. */
#pragma once

#include "core/base/cursor.h"

/* `used` and `made` come in as the room on each side. No input means that there is no more. */
struct transfer {
    const uint8_t *from;
    uint8_t *to;
    size_t used, made;
    bool ends_frame;
};

struct codec {
    const char *name; /* also that of its command; NULL for bytes that are not compressed */
    const char *magic;
    void *(*create)(void);
    bool (*run)(void *state, struct transfer *transfer);
    void (*destroy)(void *state);
    bool is_unframed;    /* nothing marks its end, so zeros that follow may be data */
    const char *missing; /* what to say if `create` fails for want of a library */
};

extern const struct codec bzip2_codec, lz4_legacy_codec;

/* Never NULL: the last resort copies. */
const struct codec *codec_for(struct span first_bytes);
