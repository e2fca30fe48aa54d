/* A frame's function as DWARF has it, for the look-ups that its record cannot answer. */
#pragma once

#include "cmd/engine/lookup/lookup.h"
#include "index/records/builder.h"

struct call {
    struct frame frame;
    struct index *index;
    struct builder *builder;
    struct die concrete;
};

bool read_call(const struct frame *frame, struct call *out);
/* The function that has an address of the file. */
bool read_function_at(struct builder *builder, uint64_t address, struct die *out);
/* The DIE that all copies of a function lead to. */
struct die original_of(struct die die);
bool is_named(const struct die *die, const char *name);
