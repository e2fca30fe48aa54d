#include "cmd/engine/why/forms.h"
#include "cmd/engine/cause/function_code.h"

enum { DEEPEST_RECURSION = 200, COST_OF_A_STEP = 16 };

struct form form_of_atom(struct atom *atom)
{
    return (struct form){0, 1, {{atom, 1, atom->size, false}}};
}

struct atom *sole_atom(const struct form *form)
{
    return form->count == 1 && !form->constant && form->terms[0].factor == 1 ? form->terms[0].atom
                                                                             : NULL;
}

bool forms_are_parallel(const struct form *a, const struct form *b)
{
    size_t matches = 0;
    for (size_t i = 0; i < a->count; i++)
        for (size_t j = 0; j < b->count; j++)
            matches +=
                a->terms[i].atom == b->terms[j].atom && a->terms[i].factor == b->terms[j].factor;
    return a->count == b->count && matches == a->count;
}

/* This takes it that narrow arithmetic does not overflow; the core's values then check that. */
static struct form narrowed(struct form form, uint8_t size, bool is_signed)
{
    if (size == 8)
        return form;
    form.constant = extend_from(form.constant, size, is_signed || form.count);
    for (struct term *term = form.terms; term < form.terms + form.count; term++)
        if (term->size >= size) {
            term->size = size;
            term->is_signed = is_signed;
        }
    return form;
}

static bool add_multiple(struct form *sum, const struct form *added, int64_t factor)
{
    sum->constant += added->constant * (uint64_t)factor;
    for (const struct term *term = added->terms; term < added->terms + added->count; term++) {
        size_t at = 0;
        while (at < sum->count && sum->terms[at].atom != term->atom)
            at++;
        if (at == MOST_TERMS || (at < sum->count && sum->terms[at].size != term->size))
            return false;
        if (at == sum->count)
            sum->terms[sum->count++] = (struct term){term->atom, 0, term->size, term->is_signed};
        sum->terms[at].factor =
            (int64_t)((uint64_t)sum->terms[at].factor + (uint64_t)term->factor * (uint64_t)factor);
        if (!sum->terms[at].factor)
            sum->terms[at] = sum->terms[--sum->count];
    }
    return true;
}

bool form_substitute(struct form *form, size_t term, const struct form *replacement)
{
    const struct term replaced = form->terms[term];
    const struct form added = narrowed(*replacement, replaced.size, replaced.is_signed);
    form->terms[term] = form->terms[--form->count];
    return add_multiple(form, &added, replaced.factor);
}

/* `place` tells apart the registers and slots that one instruction defines. */
static uint64_t key_of(const struct activation *activation, struct definition definition,
                       uint64_t place)
{
    return hash_mix(hash_mix(hash_mix(0, (uintptr_t)activation), place),
                    (uint64_t)definition.instruction << 2 | definition.kind);
}

static struct form new_atom(struct atom model)
{
    model.size = model.size ?: 8;
    return form_of_atom(arena_copy(&model.activation->trace->arena, &model, sizeof model));
}

static struct form remember(struct value_trace *trace, uint64_t key, struct form form)
{
    map_put_pointer(&trace->forms, key, arena_copy(&trace->arena, &form, sizeof form));
    return form;
}

static struct form atom_once(struct atom model, uint64_t place)
{
    struct value_trace *trace = model.activation->trace;
    const uint64_t key = key_of(model.activation, model.definition, place);
    const struct form *known = map_get(&trace->forms, key).pointer;
    return known ? *known : remember(trace, key, new_atom(model));
}

static bool may_go_deeper(struct value_trace *trace)
{
    trace->budget -= COST_OF_A_STEP;
    return trace->budget > 0 && trace->depth < DEEPEST_RECURSION;
}

struct form form_of_stack(struct activation *activation, int64_t offset)
{
    const uint8_t sp = activation->trace->arch->sp;
    struct form form = atom_once(
        (struct atom){
            ATOM_ARGUMENT, activation, {DEFINED_ON_ENTRY, activation->graph.entry}, .regno = sp},
        sp);
    form.constant = (uint64_t)offset;
    return form;
}

static struct form form_of_slot(struct activation *activation, struct stack_slot slot,
                                uint32_t before)
{
    return atom_once((struct atom){ATOM_SLOT, activation, slot_definition(activation, slot, before),
                                   .slot = slot, slot.size},
                     (uint64_t)slot.offset << 16 | (uint64_t)slot.size << 8);
}

bool form_of_contents(struct activation *activation, const struct form *address, uint8_t size,
                      uint32_t before, struct form *out)
{
    const struct form stack = form_of_stack(activation, 0);
    const struct stack_slot slot = {(int32_t)address->constant, size};
    if (!forms_are_parallel(address, &stack) || !slot_is_private(activation, slot))
        return false;
    *out = form_of_slot(activation, slot, before);
    return true;
}

static struct form opaque(struct activation *activation, uint32_t instruction)
{
    return new_atom(
        (struct atom){ATOM_OPAQUE, activation, .definition = {DEFINED_BY, instruction}});
}

struct form form_of_sum(struct activation *activation, const struct register_sum *sum,
                        uint32_t before)
{
    const struct scaled_register parts[] = {sum->base, sum->index};
    struct form form = {.constant = sum->offset};
    for (const struct scaled_register *part = parts; part < parts + COUNT_OF(parts); part++) {
        if (!part->factor)
            continue;
        const struct form added = narrowed(form_of_register(activation, part->regno, before),
                                           part->size, part->is_signed);
        if (!add_multiple(&form, &added, part->factor))
            return opaque(activation, before);
    }
    return form;
}

static struct form form_of_load(struct activation *activation, uint32_t instruction,
                                const struct effect *effect)
{
    struct stack_slot slot = {.size = effect->size};
    if (stack_offset_of_sum(activation, &effect->sum, instruction, &slot.offset) &&
        slot_is_private(activation, slot))
        return form_of_slot(activation, slot, instruction);
    return atom_once(
        (struct atom){
            ATOM_LOAD, activation, {DEFINED_BY, instruction}, effect, .size = effect->size},
        (uintptr_t)effect);
}

struct form form_of_result(struct activation *activation, uint32_t instruction,
                           const struct effect *effect)
{
    if (effect->kind == EFFECT_ALIGN)
        return new_atom(
            (struct atom){ATOM_ALIGNED, activation, {DEFINED_BY, instruction}, .effect = effect});
    struct form form = effect->kind == EFFECT_SET
                           ? form_of_sum(activation, &effect->sum, instruction)
                           : form_of_load(activation, instruction, effect);
    if (effect->kind != EFFECT_ADD_FROM)
        return narrowed(form, effect->size, effect->is_signed);
    const struct form added = form_of_register(activation, effect->regno, instruction);
    return add_multiple(&form, &added, 1) ? form : opaque(activation, instruction);
}

struct form form_of_register(struct activation *activation, int regno, uint32_t before)
{
    struct value_trace *trace = activation->trace;
    int64_t offset;
    if (!may_go_deeper(trace))
        return opaque(activation, before);
    if ((regno == trace->arch->sp || regno == trace->arch->frame_pointer) &&
        stack_offset_of(activation, regno, before, &offset))
        return form_of_stack(activation, offset);
    const struct writers writers = {.registers = register_bit((uint64_t)regno)};
    const struct definition made = flow_graph_definition(&activation->graph, &writers, before);
    const uint64_t key = key_of(activation, made, (uint64_t)regno);
    const struct form *known = map_get(&trace->forms, key).pointer;
    if (known)
        return *known;
    const bool is_written = made.kind == DEFINED_BY;
    const struct effect *effect =
        is_written ? flow_graph_effect(&activation->graph, made.instruction, regno) : NULL;
    struct atom atom = {ATOM_OPAQUE, activation, made, .regno = regno};
    if (made.kind == DEFINED_ON_ENTRY)
        atom.kind = ATOM_ARGUMENT;
    else if (is_written && regno == RESULT_REGISTER &&
             activation->graph.instructions[made.instruction].is_call)
        atom.kind = ATOM_RESULT;
    trace->depth++;
    const struct form form =
        effect ? form_of_result(activation, made.instruction, effect) : new_atom(atom);
    trace->depth--;
    return remember(trace, key, form);
}

static void anchor(const struct form *form, uint64_t value)
{
    struct atom *atom = form->terms[0].atom;
    if (form->count != 1 || form->terms[0].factor != 1 || atom->is_anchored ||
        (form->terms[0].size < atom->size && atom->kind == ATOM_LOAD))
        return;
    atom->is_anchored = true;
    atom->value = truncate_to(value - form->constant, form->terms[0].size);
    if (atom->has_source)
        anchor(&atom->source, atom->value);
}

/* Whether no call can have changed a register since its definition. */
static bool has_outlasted_calls(struct activation *activation, uint8_t regno)
{
    const struct writers own = {.registers = register_bit(regno)},
                         all = {.registers = register_bit(regno) | MAKES_A_CALL};
    if (activation->trace->arch->callee_saved & register_bit(regno))
        return true;
    const struct definition a = flow_graph_definition(&activation->graph, &own, activation->stop),
                            b = flow_graph_definition(&activation->graph, &all, activation->stop);
    return a.kind == b.kind && a.instruction == b.instruction;
}

/* A register that the instruction reads has its value, whatever was called before. */
static uint64_t registers_read_at(const struct activation *activation)
{
    const struct kept_effects *effects = &activation->graph.effects[activation->stop];
    uint64_t read = 0;
    for (const struct effect *at = effects->items; at < effects->items + effects->count; at++) {
        read |= at->sum.base.factor ? register_bit((uint8_t)at->sum.base.regno) : 0;
        read |= at->sum.index.factor ? register_bit((uint8_t)at->sum.index.regno) : 0;
    }
    return read;
}

/* Whole registers go first, since a narrow copy tells only the low bytes. */
static void find_anchors(struct activation *activation)
{
    const struct arch *arch = activation->trace->arch;
    struct form forms[MAX_REGISTERS] = {0};
    if (activation->has_anchors)
        return;
    activation->has_anchors = true;
    if (activation->has_frame) {
        const struct form cfa = form_of_stack(activation, calls_push_return_address(arch) ? 8 : 0);
        anchor(&cfa, activation->frame->machine->cfa);
    }
    for (uint8_t i = 0; i < arch->pc; i++)
        if ((activation->known & register_bit(i)) &&
            ((registers_read_at(activation) & register_bit(i)) ||
             has_outlasted_calls(activation, i)))
            forms[i] = form_of_register(activation, i, activation->stop);
    for (uint8_t size = 8; size; size /= 2)
        for (uint8_t i = 0; i < arch->pc; i++)
            if (forms[i].count && forms[i].terms[0].size == size)
                anchor(&forms[i], activation->registers[i]);
}

static bool read_at(const struct form *address, const struct atom *atom, uint64_t *at,
                    uint64_t *out)
{
    const struct value_trace *trace = atom->activation->trace;
    if (!form_value(address, at))
        return false;
    *at = without_tag(trace->arch, *at);
    return process_read_uint(trace->facts->process, *at, atom->size, out);
}

/* Without a look at its source. */
static bool own_value(struct atom *atom, uint64_t *out)
{
    struct activation *activation = atom->activation;
    uint64_t at;
    find_anchors(activation);
    *out = atom->value;
    if (atom->is_anchored)
        return true;
    if (atom->kind == ATOM_LOAD) {
        const struct form address =
            form_of_sum(activation, &atom->effect->sum, atom->definition.instruction);
        return read_at(&address, atom, &at, out);
    }
    if (atom->kind != ATOM_SLOT || !activation->has_frame ||
        form_of_slot(activation, atom->slot, activation->stop).terms[0].atom != atom)
        return false;
    const struct form address = form_of_stack(activation, atom->slot.offset);
    return read_at(&address, atom, &at, out);
}

static bool find_slot_source(struct atom *atom, struct form *out)
{
    struct activation *activation = atom->activation;
    const uint32_t instruction = atom->definition.instruction;
    const struct effect *store = atom->definition.kind == DEFINED_BY
                                     ? slot_store(activation, atom->slot, instruction)
                                     : NULL;
    if (store && store->regno >= 0)
        *out = narrowed(form_of_register(activation, store->regno, instruction), atom->size, false);
    return store && store->regno >= 0;
}

static bool find_source(struct atom *atom, struct form *out)
{
    struct activation *activation = atom->activation, *other;
    const uint32_t instruction = atom->definition.instruction;
    switch (atom->kind) {
    case ATOM_SLOT:
        return find_slot_source(atom, out);
    case ATOM_ARGUMENT:
        if (atom->regno == activation->trace->arch->sp || !(other = caller_of(activation)))
            return false;
        *out = form_of_register(other, atom->regno, activation->call);
        return true;
    case ATOM_RESULT:
        if (!(other = accessor_called_at(activation, instruction)))
            return false;
        *out = form_of_register(other, RESULT_REGISTER, other->stop);
        return true;
    case ATOM_LOAD: /* The address of a global may come from the GOT. */
        *out = form_of_sum(activation, &atom->effect->sum, instruction);
        return !out->count && is_in_got(activation->module, out->constant) &&
               process_read_word(activation->trace->facts->process, out->constant, &out->constant);
    default:
        return false;
    }
}

/* A copy must agree with the original, and tells its value where nothing else does. */
static bool agrees_with_source(struct atom *atom)
{
    const struct form *source = &atom->source;
    uint64_t own, copied;
    if (!own_value(atom, &own))
        return true;
    if (!form_value(source, &copied)) {
        anchor(source, own);
        return true;
    }
    /* Only the low half of a register is defined for a narrower argument or result. */
    const bool is_narrow = source->count == 1 && source->terms[0].size < 8;
    return !truncate_to(own - copied, MIN(atom->size, is_narrow ? 4 : 8));
}

const struct form *atom_source(struct atom *atom)
{
    struct value_trace *trace = atom->activation->trace;
    if (!atom->has_sought_source && may_go_deeper(trace)) {
        atom->has_sought_source = true;
        trace->depth++;
        atom->has_source = find_source(atom, &atom->source) && agrees_with_source(atom);
        trace->depth--;
    }
    return atom->has_source ? &atom->source : NULL;
}

/* A load that no register has kept counts as what its memory holds now. */
static bool atom_value(struct atom *atom, uint64_t *out)
{
    struct value_trace *trace = atom->activation->trace;
    if (!atom->has_sought_value && !atom->is_anchored && may_go_deeper(trace)) {
        uint64_t value = 0;
        const struct form *source;
        atom->has_sought_value = true;
        trace->depth++;
        atom->has_value =
            own_value(atom, &value) || ((source = atom_source(atom)) && form_value(source, &value));
        if (!atom->is_anchored)
            atom->value = value;
        trace->depth--;
    }
    *out = atom->value;
    return atom->has_value || atom->is_anchored;
}

bool form_value(const struct form *form, uint64_t *out)
{
    uint64_t sum = form->constant, value;
    for (const struct term *term = form->terms; term < form->terms + form->count; term++) {
        if (!atom_value(term->atom, &value))
            return false;
        sum += extend_from(value, term->size, term->is_signed) * (uint64_t)term->factor;
    }
    *out = sum;
    return true;
}

/* Stores through other pointers are taken to reach the same member only at the same offset. */
static bool is_or_disturbs(const void *context, uint32_t instruction)
{
    const struct atom *load = context;
    const struct flow_graph *graph = &load->activation->graph;
    const struct kept_effects *effects = &graph->effects[instruction];
    for (const struct effect *at = effects->items; at < effects->items + effects->count; at++)
        if (at->kind == EFFECT_STORE &&
            (uint8_t)at->sum.base.regno != load->activation->trace->arch->sp &&
            (at->sum.index.factor || load->effect->sum.offset - at->sum.offset < at->size))
            return true;
    return instruction == load->definition.instruction || graph->instructions[instruction].is_call;
}

bool load_is_current(struct atom *load, uint64_t *address)
{
    struct activation *activation = load->activation;
    const struct form form =
        form_of_sum(activation, &load->effect->sum, load->definition.instruction);
    uint64_t loaded, present;
    if (form_value(&form, address))
        return read_at(&form, load, address, &present) && atom_value(load, &loaded) &&
               loaded == present;
    *address = 0;
    const struct definition last = flow_graph_definition(
        &activation->graph, &(struct writers){0, is_or_disturbs, load}, activation->stop);
    return last.kind == DEFINED_BY && last.instruction == load->definition.instruction;
}
