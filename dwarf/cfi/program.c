/* The instructions of a frame description, run up to one address. */
#include <dwarf.h>

#include "dwarf/cfi/entry.h"

enum { MAX_REMEMBERED_ROWS = 1000 };

struct interpreter {
    const struct frame_table *table;
    const struct description *description;
    struct cursor in;
    uint64_t location;
    struct cfi_row *row;
    const struct cfi_row *initial;
    ARRAY(struct cfi_row) remembered;
};

/* Vector registers have rules too, but no frame's caller depends on them. */
static void set_rule(struct interpreter *state, uint64_t number, struct rule rule)
{
    if (number < MAX_REGISTERS)
        state->row->registers[number] = rule;
}

static void restore_rule(struct interpreter *state, uint64_t number)
{
    if (number < MAX_REGISTERS)
        set_rule(state, number,
                 state->initial ? state->initial->registers[number] : (struct rule){0});
}

static int64_t read_factored(struct interpreter *state, bool is_signed)
{
    const uint64_t value = is_signed ? (uint64_t)cursor_sleb(&state->in) : cursor_uleb(&state->in);
    return (int64_t)(value * (uint64_t)state->description->data_alignment);
}

static uint32_t read_register(struct cursor *in)
{
    const uint64_t number = cursor_uleb(in);
    return (uint32_t)MIN(number, UINT32_MAX);
}

static struct rule read_rule(struct interpreter *state, uint8_t code)
{
    struct cursor *in = &state->in;
    switch (code) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        return (struct rule){RULE_SAVED,
                             .offset = read_factored(state, code != DW_CFA_offset_extended)};
    case DW_CFA_GNU_negative_offset_extended:
        return (struct rule){RULE_SAVED,
                             .offset = (int64_t) - (uint64_t)read_factored(state, false)};
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        return (struct rule){RULE_ADDRESS,
                             .offset = read_factored(state, code != DW_CFA_val_offset)};
    case DW_CFA_undefined:
        return (struct rule){.kind = RULE_UNDEFINED};
    case DW_CFA_same_value:
        return (struct rule){.kind = RULE_SAME};
    case DW_CFA_register:
        return (struct rule){RULE_REGISTER, .number = read_register(in)};
    case DW_CFA_expression:
        return (struct rule){RULE_SAVED_BY_EXPRESSION, .expression = cursor_block(in)};
    case DW_CFA_val_expression:
        return (struct rule){RULE_EXPRESSION, .expression = cursor_block(in)};
    default:
        cursor_fail(in);
        return (struct rule){0};
    }
}

static bool define_cfa(struct interpreter *state, uint8_t code)
{
    struct rule *cfa = &state->row->cfa;
    const bool has_register =
        code == DW_CFA_def_cfa || code == DW_CFA_def_cfa_sf || code == DW_CFA_def_cfa_register;
    if (has_register) {
        cfa->kind = RULE_REGISTER;
        cfa->number = read_register(&state->in);
    }
    if (code == DW_CFA_def_cfa || code == DW_CFA_def_cfa_offset) {
        cfa->offset = (int64_t)cursor_uleb(&state->in);
    } else if (code == DW_CFA_def_cfa_sf || code == DW_CFA_def_cfa_offset_sf) {
        cfa->offset = read_factored(state, true);
    } else if (code == DW_CFA_def_cfa_expression) {
        cfa->kind = RULE_EXPRESSION;
        cfa->expression = cursor_block(&state->in);
    } else {
        return has_register;
    }
    return true;
}

static void execute(struct interpreter *state, uint8_t code)
{
    struct cursor *in = &state->in;
    const uint64_t step = state->description->code_alignment;
    switch (code) {
    case DW_CFA_advance_loc ... DW_CFA_offset - 1:
        state->location += (code & 63) * step;
        break;
    case DW_CFA_offset ... DW_CFA_restore - 1:
        set_rule(state, code & 63, read_rule(state, DW_CFA_offset_extended));
        break;
    case DW_CFA_restore ... 255:
        restore_rule(state, code & 63);
        break;
    case DW_CFA_set_loc:
        state->location =
            frame_pointer_read(state->table, in, state->description->pointer_encoding);
        break;
    case DW_CFA_advance_loc1 ... DW_CFA_advance_loc4:
        state->location += cursor_uint(in, UINT64_C(1) << (code - DW_CFA_advance_loc1)) * step;
        break;
    case DW_CFA_restore_extended:
        restore_rule(state, cursor_uleb(in));
        break;
    case DW_CFA_remember_state:
        array_push(&state->remembered, *state->row);
        if (state->remembered.count > MAX_REMEMBERED_ROWS)
            cursor_fail(in);
        break;
    case DW_CFA_restore_state:
        if (state->remembered.count)
            *state->row = state->remembered.items[--state->remembered.count];
        else
            cursor_fail(in);
        break;
    case DW_CFA_AARCH64_negate_ra_state:
        state->row->return_is_signed ^= true;
        break;
    case DW_CFA_GNU_args_size:
        cursor_uleb(in);
        break;
    default:
        if (code != DW_CFA_nop && !define_cfa(state, code)) {
            const uint64_t number = cursor_uleb(in);
            set_rule(state, number, read_rule(state, code));
        }
    }
}

static bool run(struct interpreter *state, struct span instructions, uint64_t address)
{
    state->in = cursor_over(instructions);
    while (cursor_left(&state->in) && state->location <= address)
        execute(state, cursor_u8(&state->in));
    return !state->in.failed;
}

bool description_row(const struct frame_table *table, const struct description *description,
                     uint64_t address, struct cfi_row *out)
{
    struct cfi_row row = {.function = description->range,
                          .return_column = (uint8_t)description->return_column,
                          .is_signal_frame = description->is_signal_frame};
    struct interpreter state = {table, description, .location = row.function.start, .row = &row};
    bool valid = run(&state, description->initial_instructions, address);
    const struct cfi_row initial = row;
    state.initial = &initial;
    valid = valid && run(&state, description->instructions, address) && row.cfa.kind;
    array_deinit(&state.remembered);
    row.end = state.location > address ? state.location : row.function.end;
    if (valid)
        *out = row;
    return valid;
}
