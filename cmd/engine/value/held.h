/* A held value: a copy of a value that needs neither its arena nor its frame, and that keeps alive
 * the programs that its type and its bytes came from. */
#pragma once

#include "cmd/engine/value.h"
#include "cmd/engine/value/value.h"

struct held_value {
    size_t holders;
    struct value value;
    struct frame_id frame; /* in which its referent, if it has one, can be located */
    uint8_t planes[];      /* its bytes, and what is known of them */
};

/* `program` is where it was read, unless the value says otherwise; it may be NULL for a number of
 * a built-in type. The value has no error. */
struct held_value *held_create(struct program *program, struct frame_id frame, struct value value);
/* The value as it may be used in a frame, which may be none. It lasts as long as it is held. */
struct value held_in_frame(const struct held_value *held, struct frame_id frame);
