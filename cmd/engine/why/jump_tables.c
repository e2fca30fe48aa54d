#include "cmd/engine/why/jump_tables.h"

enum { LONGEST_DISPATCH = 12, MOST_SHORT_ENTRIES = 256 };

/* An entry leads to `base` plus a multiple of itself. */
struct jump_table {
    uint64_t address, base;
    uint8_t entry_size, scale;
    bool is_signed;
};

static void mark_table(const struct flow_graph *graph, const struct module *module,
                       struct jump_table table, bool *is_case)
{
    const struct span entries = elf_bytes_at(module->binary->elf, table.address - module->bias);
    const size_t count =
        MIN(entries.size / table.entry_size, table.entry_size == 1 ? MOST_SHORT_ENTRIES : SIZE_MAX);
    for (size_t i = 0; i < count && --*graph->budget > 0; i++) {
        const uint64_t entry = span_element(entries, i, table.entry_size);
        const uint64_t target =
            table.base + extend_from(entry, table.entry_size, table.is_signed) * table.scale;
        uint32_t number;
        if (!flow_graph_find(graph, target, &number) ||
            graph->instructions[number].address != target)
            return;
        is_case[number] = true;
    }
}

/* The constant that a register was last given before an instruction, in the order of addresses. */
static bool find_constant(const struct flow_graph *graph, int8_t regno, uint32_t before,
                          uint64_t *out)
{
    *out = 0;
    while (before-- && --*graph->budget > 0) {
        const struct effect *effect = graph->effects[before].items;
        if (!(graph->effects[before].written & register_bit((uint64_t)regno)))
            continue;
        if (!graph->effects[before].count || effect->kind != EFFECT_SET || effect->sum.index.factor)
            return false;
        *out += effect->sum.offset;
        if (!effect->sum.base.factor)
            return true;
        regno = effect->sum.base.regno;
    }
    return false;
}

/* AArch64's entries count instructions or bytes from a label that an adr makes just before the
 * jump. */
static void mark_labelled_table(const struct flow_graph *graph, const struct module *module,
                                uint32_t jump, bool *is_case)
{
    struct jump_table table = {.scale = 1, .is_signed = true};
    for (uint32_t i = jump - MIN(jump, LONGEST_DISPATCH), inside; i < jump; i++) {
        const struct effect *effect = graph->effects[i].items;
        const struct register_sum *sum = &effect->sum;
        if (effect->kind == EFFECT_SET && sum->index.factor == 4) {
            table.scale = 4;
            table.is_signed = sum->index.is_signed;
        } else if (effect->kind == EFFECT_SET && !sum->base.factor &&
                   flow_graph_find(graph, sum->offset, &inside)) {
            table.base = sum->offset;
        } else if (effect->kind == EFFECT_LOAD && sum->index.factor && effect->size <= 4 &&
                   find_constant(graph, sum->base.regno, i, &table.address)) {
            table.entry_size = effect->size;
        }
    }
    if (table.entry_size && table.base)
        mark_table(graph, module, table, is_case);
}

static bool jumps_indirectly(const struct flow_graph *graph, uint32_t number)
{
    return !graph->instructions[number].is_call && graph->effects[number].count &&
           graph->effects[number].items[0].regno == JUMP_TARGET;
}

/* x86 may load a table's address far from its jump, so every constant address is tried. */
void mark_cases(const struct flow_graph *graph, const struct module *module, bool *is_case)
{
    bool has_jump = false;
    for (uint32_t i = 0; i < graph->count; i++)
        if (jumps_indirectly(graph, i)) {
            has_jump = true;
            mark_labelled_table(graph, module, i, is_case);
        }
    struct map is_read = {0};
    for (uint32_t i = 0; has_jump && i < graph->count; i++) {
        const struct register_sum *sum = &graph->effects[i].items[0].sum;
        if (!graph->effects[i].count || sum->base.factor ||
            !range_holds(module->range, sum->offset) || map_get(&is_read, sum->offset).number)
            continue;
        map_put_number(&is_read, sum->offset, 1);
        mark_table(graph, module, (struct jump_table){sum->offset, sum->offset, 4, 1, true},
                   is_case);
        mark_table(graph, module, (struct jump_table){sum->offset, module->bias, 8, 1, false},
                   is_case);
    }
    map_deinit(&is_read);
}
