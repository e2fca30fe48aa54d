#include "cmd/engine/why/slots.h"

#include "cmd/engine/why/bindings.h"

enum { MOST_ADJUSTMENTS = 48 };

struct slot_uses {
    struct stack_slot *stored; /* by each instruction; its size is 0 if it stores none */
    int64_t *taken;            /* the offsets whose addresses are made */
    size_t taken_count;
};

static bool offset_by_cfi(const struct activation *activation, int regno, uint32_t before,
                          int64_t *out)
{
    const struct module *module = activation->module;
    const struct arch *arch = activation->trace->arch;
    struct cfi_row row;
    activation->trace->budget -= activation->graph.block_count;
    if (!cfi_row_at(cfi_of(&activation->trace->facts->program->session->cfi, module->binary),
                    activation->graph.instructions[before].address - module->bias, &row) ||
        row.cfa.kind != RULE_REGISTER || (int)row.cfa.regno != regno)
        return false;
    *out = (calls_push_return_address(arch) ? arch->word_size : 0) - (int32_t)row.cfa.offset;
    return true;
}

static bool is_stack_register(const struct arch *arch, struct scaled_register part)
{
    return part.factor == 1 &&
           ((uint8_t)part.regno == arch->sp || (uint8_t)part.regno == arch->frame_pointer);
}

bool stack_offset_of(struct activation *activation, int regno, uint32_t before, int64_t *out)
{
    const struct arch *arch = activation->trace->arch;
    int64_t added = 0;
    for (int i = 0; i < MOST_ADJUSTMENTS; i++) {
        const struct writers writers = {.registers = register_bit((uint64_t)regno)};
        const struct definition made = flow_graph_definition(&activation->graph, &writers, before);
        if (made.kind == DEFINED_ON_ENTRY) {
            *out = added;
            return regno == arch->sp;
        }
        const struct effect *effect =
            made.kind == DEFINED_BY ? flow_graph_effect(&activation->graph, made.instruction, regno)
                                    : NULL;
        if (!effect || effect->kind != EFFECT_SET || effect->sum.index.factor ||
            !is_stack_register(arch, effect->sum.base))
            break;
        added += (int32_t)effect->sum.offset;
        regno = (uint8_t)effect->sum.base.regno;
        before = made.instruction;
    }
    if (!offset_by_cfi(activation, regno, before, out))
        return false;
    *out += added;
    return true;
}

bool stack_offset_of_sum(struct activation *activation, const struct register_sum *sum,
                         uint32_t before, int64_t *out)
{
    if (!is_stack_register(activation->trace->arch, sum->base) || sum->index.factor ||
        !stack_offset_of(activation, sum->base.regno, before, out))
        return false;
    *out += (int32_t)sum->offset;
    return true;
}

/* Most instructions of a block see the same two registers. */
struct known_offset {
    bool is_sought, is_found;
    int64_t offset;
};

static void note_effect(struct activation *activation, uint32_t at, const struct effect *effect,
                        struct known_offset known[2])
{
    const struct arch *arch = activation->trace->arch;
    struct slot_uses *slots = activation->slots;
    const bool is_set = !effect_touches_memory(effect);
    const bool takes_address =
        is_set ? (uint8_t)effect->regno != arch->sp &&
                     !((uint8_t)effect->regno == arch->frame_pointer &&
                       offset_by_cfi(activation, effect->regno,
                                     MIN(at + 1, activation->graph.count - 1), &(int64_t){0}))
               : effect->sum.index.factor != 0;
    if (!takes_address && effect->kind != EFFECT_STORE)
        return;
    struct known_offset *base = &known[(uint8_t)effect->sum.base.regno == arch->sp];
    if (!base->is_sought)
        base->is_found = stack_offset_of(activation, effect->sum.base.regno, at, &base->offset);
    base->is_sought = true;
    const int64_t offset = base->offset + (int32_t)effect->sum.offset;
    if (base->is_found && takes_address)
        slots->taken[slots->taken_count++] = offset;
    else if (base->is_found && slots->stored[at].size) /* the second of a pair */
        slots->stored[at].size += effect->size;
    else if (base->is_found)
        slots->stored[at] = (struct stack_slot){offset, effect->size};
}

static const struct slot_uses *slots_of(struct activation *activation)
{
    const struct flow_graph *graph = &activation->graph;
    const struct arch *arch = activation->trace->arch;
    struct arena *arena = &activation->trace->arena;
    if (activation->slots)
        return activation->slots;
    struct slot_uses *slots = activation->slots = arena_new(arena, struct slot_uses);
    slots->stored = arena_allocate(arena, graph->count * sizeof *slots->stored);
    slots->taken = arena_allocate(arena, graph->count * sizeof *slots->taken);
    struct known_offset known[2] = {0};
    for (uint32_t i = 0; i < graph->count; i++) {
        if (graph->blocks[graph->block_of[i]].first == i ||
            graph->effects[i - 1].written &
                (register_bit(arch->sp) | register_bit(arch->frame_pointer)))
            known[0].is_sought = known[1].is_sought = false;
        for (size_t j = 0; j < graph->effects[i].count && slots->taken_count < graph->count; j++)
            if (is_stack_register(arch, graph->effects[i].items[j].sum.base))
                note_effect(activation, i, &graph->effects[i].items[j], known);
    }
    return slots;
}

/* An address below it may be that of an object which holds it, unless DWARF knows better. */
bool slot_is_private(struct activation *activation, struct stack_slot slot)
{
    const struct slot_uses *slots = slots_of(activation);
    bool has_lower = false;
    activation->trace->budget -= (int64_t)slots->taken_count;
    for (size_t i = 0; i < slots->taken_count; i++) {
        if ((uint64_t)(slots->taken[i] - slot.offset) < slot.size)
            return false;
        has_lower |= slots->taken[i] < slot.offset;
    }
    return !has_lower || slot_is_a_scalar(activation, slot);
}

struct slot_search {
    const struct stack_slot *stored;
    struct stack_slot slot;
};

static bool stores_into(const void *context, uint32_t instruction)
{
    const struct slot_search *search = context;
    const struct stack_slot stored = search->stored[instruction];
    return stored.size && stored.offset < search->slot.offset + search->slot.size &&
           search->slot.offset < stored.offset + stored.size;
}

struct definition slot_definition(struct activation *activation, struct stack_slot slot,
                                  uint32_t before)
{
    const struct slot_search search = {slots_of(activation)->stored, slot};
    return flow_graph_definition(&activation->graph, &(struct writers){0, stores_into, &search},
                                 before);
}

const struct effect *slot_store(struct activation *activation, struct stack_slot slot,
                                uint32_t instruction)
{
    const struct kept_effects *effects = &activation->graph.effects[instruction];
    int64_t offset;
    for (const struct effect *at = effects->items; at < effects->items + effects->count; at++)
        if (at->kind == EFFECT_STORE && at->size >= slot.size &&
            stack_offset_of_sum(activation, &at->sum, instruction, &offset) &&
            offset == slot.offset)
            return at;
    return NULL;
}
