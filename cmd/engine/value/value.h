/* A value: its type and its bytes, gathered from wherever its location says. Each bit is known or
 * not, and what is not known is never guessed. */
#pragma once

#include "cmd/engine/value/frame_context.h"
#include "index/records/type.h"

enum { MAX_VALUE_SIZE = 65536 }; /* gdb's max-value-size */

/* A view of bytes that a `struct contents` holds. */
struct value {
    struct type type;
    struct span bytes;
    const uint8_t *known; /* a mask for each byte */
    const uint8_t
        *synthetic;       /* for each byte, whether it is part of a pointer that has no address */
    uint64_t address;     /* 0 unless it lies in memory */
    struct span referent; /* the location of what a synthetic reference refers to */
    bool is_located;      /* tells a value of no size from an absent one */
};

struct contents {
    struct value value;
    uint8_t *heap;
    uint8_t small[3 * 32];
};

#define AUTO_CONTENTS CLEANUP(contents_deinit) struct contents

enum fetch_status { FETCH_OK, FETCH_UNREADABLE, FETCH_TOO_LARGE };

void contents_deinit(struct contents *contents);
/* The size of a type; for a variable-length array, as it is in this call. */
uint64_t size_of_type(struct frame_context *context, const struct type *type);
/* False, with a length of 0, if its bound is lost. */
bool array_length(struct frame_context *context, const struct type *array, uint64_t *out);
enum fetch_status fetch_located(struct frame_context *context, struct span location,
                                struct type type, struct contents *out);
enum fetch_status fetch_at(struct frame_context *context, uint64_t address, struct type type,
                           struct contents *out);
void contents_of_number(unsigned __int128 number, struct type type, struct contents *out);
struct value value_part(const struct value *whole, struct type type, uint64_t offset,
                        uint64_t size);
bool value_is_known(const struct value *value);
bool value_is_absent(const struct value *value);
unsigned __int128 value_bits(const struct value *value);

/* members.c */
struct value value_member(struct frame_context *context, const struct value *object,
                          const struct member *member);
/* Each is false if the value cannot be had. */
bool fetch_bit_field(struct frame_context *context, const struct value *object,
                     const struct member *field, struct contents *out);
bool fetch_virtual_base(struct frame_context *context, const struct value *object,
                        const struct member *base, struct contents *out);
/* `address` is set if it is found by its symbol, else to 0. */
bool fetch_static_member(struct frame_context *context, const struct value *object,
                         const struct member *member, uint64_t *address, struct contents *out);
