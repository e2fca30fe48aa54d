/* What a Go function's code does with one slot of its frame, before a pc and after it. */
#pragma once

#include "cmd/engine/runtime/go/go.h"

/* An instruction that writes the slot. */
struct go_store {
    uint64_t address;
    bool is_on_entry; /* no argument's register can have changed yet */
};

struct go_slot_use {
    ARRAY(struct go_store) stores; /* each that can have been the last before the pc */
    bool may_be_unwritten;
    bool is_read_later; /* before it is written again */
    bool is_addressed;  /* anywhere in the function */
};

/* The slot is `offset` bytes from the CFA. False if the code cannot be followed. */
bool go_slot_use(struct program *program, const struct go_code *code, int64_t offset,
                 struct go_slot_use *out);
