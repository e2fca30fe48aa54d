#include "cmd/engine/why/bindings.h"

#include "dwarf/expr/operations.h"

void list_scoped_variables(const struct activation *activation, size_t level,
                           scoped_variable_array *out)
{
    const struct pc_info *info = activation->info;
    if (!info || !info->levels[level].location.has_debug_information)
        return;
    const struct pc_info *detailed = pc_info_in_detail(activation->trace->facts->program, info);
    if (detailed->level_count != info->level_count)
        return;
    for (size_t i = detailed->levels[level].scope_count; i--;) {
        const struct scope *scope = &detailed->levels[level].scopes[i];
        struct cursor in = cursor_over(scope->variables);
        for (struct variable variable;
             cursor_left(&in) && scope_next_variable(&detailed->record, &in, &variable);)
            if (variable.kind <= VARIABLE_PARAMETER && variable.location.size)
                array_push(out, (struct scoped_variable){variable, scope, detailed});
    }
}

const struct type *scoped_variable_type(const struct activation *activation,
                                        const struct scoped_variable *variable)
{
    return type_from(type_source_of(activation->trace->facts->program, variable->info->module,
                                    variable->info->index),
                     variable->variable.type);
}

bool scope_holds(const struct activation *activation, const struct record *record,
                 const struct scope *scope, uint32_t instruction)
{
    const uint64_t address =
        activation->graph.instructions[instruction].address - activation->module->bias;
    struct cursor ranges = cursor_over(scope->ranges);
    for (struct range range; cursor_left(&ranges) && scope_next_range(record, &ranges, &range);)
        if (range_holds(range, address))
            return true;
    return false;
}

/* The state of one piece's expression. Those that matter need no more than one entry of a stack. */
struct reading {
    struct activation *activation;
    const struct record *record;
    uint32_t before;
    bool reads_slots;
    bool has_form, is_lost;
    struct binding binding;
};

static bool unpack_at(const struct reading *reading, struct span location, operation_array *out)
{
    const struct activation *activation = reading->activation;
    const struct span expression = record_location_at(
        reading->record, location,
        activation->graph.instructions[reading->before].address - activation->module->bias);
    activation->trace->budget -= (int64_t)location.size / 8 + 1;
    return expression.size && expression_unpack(expression, out);
}

static bool read_register(const struct reading *reading, uint64_t regno, uint32_t before,
                          struct form *out)
{
    if (regno >= reading->activation->trace->arch->pc)
        return false;
    *out = form_of_register(reading->activation, (int)regno, before);
    return true;
}

static bool read_frame_base(const struct reading *reading, struct form *out)
{
    const struct arch *arch = reading->activation->trace->arch;
    operation_array base = {0};
    const struct operation only =
        unpack_at(reading, reading->record->frame_base, &base) && base.count == 1
            ? base.items[0]
            : (struct operation){0};
    array_deinit(&base);
    if (only.code != DW_OP_call_frame_cfa)
        return only.code == DW_OP_regx && read_register(reading, only.number, reading->before, out);
    *out = form_of_stack(reading->activation, calls_push_return_address(arch) ? 8 : 0);
    return true;
}

static bool read_address(const struct reading *reading, uint64_t in_file, struct form *out)
{
    *out = (struct form){.constant = in_file + reading->activation->module->bias};
    return true;
}

static bool read_first(struct reading *reading, const struct operation *operation)
{
    struct form *form = &reading->binding.form;
    bool is_read = false;
    reading->binding.is_address = operation->code != DW_OP_regx;
    if (operation->code == DW_OP_regx || operation->code == DW_OP_bregx)
        is_read = read_register(reading, operation->number, reading->before, form);
    else if (operation->code == DW_OP_fbreg)
        is_read = read_frame_base(reading, form);
    else if (operation->code == DW_OP_entry_value && !operation->offset)
        is_read = read_register(reading, operation->number, reading->activation->graph.entry, form);
    else if (operation->code == DW_OP_addr)
        is_read = read_address(reading, operation->number, form);
    form->constant += (uint64_t)operation->offset;
    return is_read;
}

static bool read_next(struct reading *reading, const struct operation *operation)
{
    struct form *form = &reading->binding.form;
    switch (operation->code) {
    case DW_OP_plus_uconst:
        form->constant += operation->number;
        return true;
    case DW_OP_stack_value:
        reading->binding.is_address = false;
        return true;
    case DW_OP_deref_type:
        return reading->reads_slots && operation->number == 8 &&
               form_of_contents(reading->activation, form, 8, reading->before, form);
    default:
        return operation->code == DW_OP_nop;
    }
}

static void end_piece(struct reading *reading, uint64_t size, struct bindings *out)
{
    reading->binding.size = size;
    if (reading->has_form && !reading->is_lost && out->count < MOST_PIECES)
        out->items[out->count++] = reading->binding;
    reading->binding = (struct binding){.offset = reading->binding.offset + size};
    reading->has_form = reading->is_lost = false;
}

struct bindings bindings_of(struct activation *activation, const struct scoped_variable *variable,
                            uint32_t before, bool reads_slots)
{
    struct reading reading = {activation, &variable->info->record, before,
                              .reads_slots = reads_slots};
    operation_array operations = {0};
    struct bindings bindings = {.is_located =
                                    unpack_at(&reading, variable->variable.location, &operations)};
    for (size_t i = 0; bindings.is_located && i < operations.count; i++) {
        const struct operation *operation = &operations.items[i];
        if (operation->code == DW_OP_bit_piece) {
            end_piece(&reading, operation->number / 8, &bindings);
        } else if (!reading.is_lost) {
            reading.is_lost = !(reading.has_form ? read_next : read_first)(&reading, operation);
            reading.has_form = true;
        }
    }
    end_piece(&reading, 0, &bindings);
    bindings.is_as_on_entry =
        operations.count == 2 && operations.items[0].code == DW_OP_entry_value;
    array_deinit(&operations);
    return bindings;
}

bool slot_is_a_scalar(struct activation *activation, struct stack_slot slot)
{
    const struct form address = form_of_stack(activation, slot.offset);
    scoped_variable_array variables = {0};
    bool is_found = false;
    for (size_t i = 0; activation->info && i < activation->info->level_count; i++)
        list_scoped_variables(activation, i, &variables);
    array_each (variable, &variables) {
        /* Reading a list's registers could lead back here. */
        struct cursor in = cursor_over(variable->variable.location);
        if (is_found || cursor_u8(&in) != LOCATION_EXPRESSION || cursor_u8(&in) != DW_OP_fbreg)
            continue;
        const struct bindings bindings = bindings_of(activation, variable, activation->stop, false);
        is_found = bindings.count && bindings.items[0].is_address &&
                   bindings.items[0].form.constant == address.constant &&
                   forms_are_parallel(&bindings.items[0].form, &address);
    }
    array_deinit(&variables);
    return is_found;
}
