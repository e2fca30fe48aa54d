/* Modules and blocks, from their ids. What these return lasts for one attempt at a question. */
#pragma once

#include "cmd/engine/block.h"
#include "cmd/engine/query/question.h"
#include "dwarf/info/die.h"

/* modules.c. A module without a usable file has no id. */
struct module_id id_of_module(struct program *program, struct module *module);
struct module *module_of_id(struct program *program, struct module_id id);

struct block {
    struct program *program;
    struct module *module;
    struct index *index; /* the detailed one */
    uint64_t unit_offset;
    /* Only of a local block. */
    const struct pc_info *info, *detailed;
    const struct inline_level *level; /* of `detailed` */
    const struct scope *scope;        /* one of that level's */
};

bool block_open(struct program *program, const struct block_id *id, struct block *out);
/* The outermost block at an address of the process. */
bool block_of_function(struct program *program, uint64_t address, struct block_id *out);
/* These two read DWARF. The first may give NULL; the second is for a local block. */
struct unit *block_unit(const struct block *block);
bool block_read_die(const struct block *block, uint32_t depth, struct die *out);
/* Whether a local block has the code at an address of the file. */
bool block_holds(const struct block *block, uint64_t address);
/* The outcome of a question about a block or one of its symbols. */
bool block_was_found(const struct program *program, bool is_found, struct error *error);
