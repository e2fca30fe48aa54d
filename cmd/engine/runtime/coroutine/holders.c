#include "cmd/engine/runtime/coroutine/holders.h"

enum { MOST_PASSES = 64 };

static uint64_t holders_after(const struct arch *arch, const struct kept_effects *effects,
                              uint64_t before)
{
    uint64_t after = before & ~effects->written;
    if (effects->written & MAKES_A_CALL)
        return after & arch->callee_saved;
    const struct effect *copy = effects->items;
    if (effects->count == 1 && copy->kind == EFFECT_SET && copy->regno >= 0 &&
        is_based_on(copy, copy->sum.base.regno) && !copy->sum.offset &&
        copy->sum.base.size == arch->word_size &&
        (before & register_bit((uint64_t)copy->sum.base.regno)))
        after |= register_bit((uint64_t)copy->regno);
    return after;
}

/* Those that get it in the first block, and that only an epilogue writes again. They are all that
 * is known in a case of a switch or a landing pad. */
static uint64_t lasting_holders(const struct arch *arch, const struct flow_graph *graph)
{
    uint64_t holders = register_bit((uint64_t)first_argument(arch));
    const uint32_t end = graph->blocks[graph->block_of[graph->entry]].end;
    for (uint32_t i = graph->entry; i < end; i++)
        holders = holders_after(arch, &graph->effects[i], holders);
    for (uint32_t i = 0; i < graph->count; i++) {
        uint64_t changed = i < graph->entry || i >= end ? graph->effects[i].written : 0;
        for (uint8_t j = 0; j < graph->effects[i].count; j++) {
            const struct effect *effect = &graph->effects[i].items[j];
            if (effect->kind == EFFECT_LOAD && effect->regno >= 0 && is_based_on(effect, arch->sp))
                changed &= ~register_bit((uint64_t)effect->regno);
        }
        holders &= ~changed;
    }
    return holders & arch->callee_saved;
}

const uint64_t *find_handle_holders(const struct arch *arch, const struct flow_graph *graph,
                                    struct arena *arena)
{
    uint64_t *before = arena_allocate(arena, graph->count * sizeof *before);
    uint64_t *at_end = arena_allocate(arena, graph->block_count * sizeof *at_end);
    memset(at_end, 0xff, graph->block_count * sizeof *at_end);
    const uint64_t lasting = lasting_holders(arch, graph);
    const uint64_t argument = register_bit((uint64_t)first_argument(arch));
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        bool has_changed = false;
        for (uint32_t number = 1; number < graph->block_count; number++) {
            const struct basic_block *block = &graph->blocks[number];
            at_end[0] = block->first == graph->entry ? argument : lasting;
            uint64_t holders = block->first_edge ? UINT64_MAX : 0;
            for (uint32_t edge = block->first_edge; edge; edge = graph->edges[edge].next)
                holders &= at_end[graph->edges[edge].from];
            for (uint32_t i = block->first; i < block->end; i++) {
                before[i] = holders;
                holders = holders_after(arch, &graph->effects[i], holders);
            }
            has_changed |= holders != at_end[number];
            at_end[number] = holders;
        }
        if (!has_changed)
            return before;
    }
    return memset(before, 0, graph->count * sizeof *before);
}
