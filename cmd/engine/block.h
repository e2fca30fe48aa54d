/* A block is a scope of names: a function, a call inlined into it, or a compound statement of
 * either. Around the functions of a compilation unit lie two more, as in gdb: that of its static
 * names, and that of its global ones.
 *
 * An id holds nothing, and is good in any program that has its module. In another, a question fails
 * with ERROR_STALE. */
#pragma once

#include "cmd/engine/code.h"
#include "cmd/engine/module.h"

enum block_kind { BLOCK_LOCAL, BLOCK_STATIC, BLOCK_GLOBAL };

struct block_id {
    struct module_id module;
    enum block_kind kind;
    uint64_t unit_offset;
    /* Of a local one: some of its code, in the file, and how many scopes lie around it. */
    uint64_t address;
    uint32_t depth;
    struct frame_id folded_in; /* the frame that tells which of several folded functions it is of */
};

/* The innermost at an address, and the innermost of a frame's own function. Both fail with
 * ERROR_NOT_FOUND if no debug information describes one. */
bool block_at(struct program *program, uint64_t address, struct block_id *out, struct error *error);
bool block_of_frame(struct program *program, struct frame_id frame, struct block_id *out,
                    struct error *error);

struct block_facts {
    struct range range;    /* from its lowest address to its highest, in the process */
    bool is_function;      /* inlined or not */
    struct block_id outer; /* without a module for a global block */
};

bool block_describe(struct program *program, const struct block_id *block, struct block_facts *out,
                    struct error *error);

static inline struct block_id block_of_unit(const struct block_id *inner, enum block_kind kind)
{
    return (struct block_id){inner->module, kind, .unit_offset = inner->unit_offset};
}

/* The first member is what they are sorted by. */
struct statement {
    uint64_t address;
    uint32_t line;
};
typedef ARRAY(struct statement) statement_array;

/* Replaces `out` with the statements that a block's unit has of one file, by address. */
bool block_list_statements(struct program *program, const struct block_id *block,
                           const char *full_path, statement_array *out, struct error *error);
