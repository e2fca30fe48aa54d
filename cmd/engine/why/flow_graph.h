/* A function's control-flow graph, which tells which instruction last wrote a register or a slot.
 *
 * Instructions go by their numbers. A block that nothing is seen to reach, such as a case of a
 * switch or a landing pad, may be entered with anything in any place. */
#pragma once

#include "core/arch/code.h"
#include "core/arch/effects.h"
#include "core/base/arena.h"
#include "core/process/process.h"
#include "index/records/record.h"

/* Code reads a register after a call only if that is the result, or the compiler knows that the
 * callee leaves it alone. So calls write only their results, and this bit in place of the rest. */
#define MAKES_A_CALL (UINT64_C(1) << 63)

struct basic_block {
    uint32_t first, end;    /* its instructions */
    uint32_t successors[2]; /* 0 for none */
    uint32_t first_edge;    /* into it, or 0 */
    uint32_t order, dominator;
    uint32_t visit;
    bool is_case;     /* of a switch, so it is also reached through a table */
    uint64_t written; /* registers */
};

struct flow_edge {
    uint32_t from, next;
};

/* A struct effects without its unused room. There is always a first item, which may be zeroed. */
struct kept_effects {
    uint64_t written;
    const struct effect *items;
    uint8_t count;
    bool is_padding;
};

struct flow_graph {
    const struct instruction *instructions; /* by address */
    struct kept_effects *effects;           /* with the results of calls */
    uint32_t count, entry;
    uint32_t *block_of;
    struct basic_block *blocks; /* block 0 stands for wherever control comes from unseen */
    uint32_t block_count;
    struct flow_edge *edges;
    uint32_t *queue, visit;
    int64_t *budget; /* of steps; once it is spent, answers are unsound and must be dropped */
};

struct code_part {
    uint64_t address;
    struct span bytes;
};
typedef ARRAY(struct code_part) code_part_array;

/* The range is of addresses in the module's file. */
void code_parts_add(const struct module *module, struct range range, code_part_array *parts);
void code_parts_of_record(const struct module *module, const struct record *record,
                          code_part_array *parts);
/* Returns their size. */
uint64_t code_parts_sort(code_part_array *parts);

/* The parts are sorted. False if the code cannot be decoded. All of the graph lies in the arena. */
bool flow_graph_build(const struct arch *arch, const struct module *module,
                      const code_part_array *parts, uint64_t entry, struct arena *arena,
                      struct flow_graph *out);
/* The instruction that holds an address. */
bool flow_graph_find(const struct flow_graph *graph, uint64_t address, uint32_t *out);
/* The instruction's effect on a register, on JUMP_TARGET or on DIVISOR; or NULL. */
const struct effect *flow_graph_effect(const struct flow_graph *graph, uint32_t instruction,
                                       int regno);

/* The instructions that a search is for: those that write one of `registers`, or else those for
 * which `includes` is true. */
struct writers {
    uint64_t registers;
    bool (*includes)(const void *context, uint32_t instruction);
    const void *context;
};

struct definition {
    enum {
        DEFINED_ON_ENTRY,
        DEFINED_BY,      /* that instruction, on every path */
        DEFINED_AT_JOIN, /* paths with different writers meet just before that instruction */
    } kind;
    uint32_t instruction;
};

/* What reaches the start of an instruction. Two places with one definition have one value. */
struct definition flow_graph_definition(struct flow_graph *graph, const struct writers *writers,
                                        uint32_t before);
