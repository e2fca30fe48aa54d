/* Runs call frame instructions (DWARF 5, section 6.4.2) up to the row for one address. */
#include <dwarf.h>

#include "dwarf/cfi/fde.h"

enum { MAX_REMEMBERED_ROWS = 1000 };

/* Three opcodes hold an operand in their low six bits (DWARF 5, section 7.24). */
enum { CFA_OPERAND_MASK = 0x3f };

/* For return addresses that are signed with the pc too, by PAuth_LR (Arm's aadwarf64). */
enum { CFA_AARCH64_SET_RA_STATE = 0x2b, CFA_AARCH64_NEGATE_RA_STATE_WITH_PC = 0x2c };

struct interpreter {
    const struct cfi_section *table;
    const struct fde *fde;
    struct cursor in;
    uint64_t location;
    struct cfi_row *row;
    const struct cfi_row *initial;    /* the CIE's row, for DW_CFA_restore */
    ARRAY(struct cfi_row) remembered; /* the stack of DW_CFA_remember_state */
};

/* Vector registers have rules too, but no frame's caller depends on them. */
static void set_rule(struct interpreter *state, uint64_t regno, struct rule rule)
{
    if (regno < MAX_REGISTERS)
        state->row->registers[regno] = rule;
}

static void restore_rule(struct interpreter *state, uint64_t regno)
{
    if (regno < MAX_REGISTERS)
        set_rule(state, regno,
                 state->initial ? state->initial->registers[regno] : (struct rule){0});
}

static int64_t read_factored(struct interpreter *state, bool is_signed)
{
    const uint64_t value = is_signed ? (uint64_t)cursor_sleb(&state->in) : cursor_uleb(&state->in);
    return (int64_t)(value * (uint64_t)state->fde->cie.data_alignment_factor);
}

static uint32_t read_register(struct cursor *in)
{
    const uint64_t regno = cursor_uleb(in);
    return (uint32_t)MIN(regno, UINT32_MAX);
}

static struct rule read_rule(struct interpreter *state, uint8_t opcode)
{
    struct cursor *in = &state->in;
    switch (opcode) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        return (struct rule){RULE_OFFSET,
                             .offset = read_factored(state, opcode != DW_CFA_offset_extended)};
    case DW_CFA_GNU_negative_offset_extended:
        return (struct rule){RULE_OFFSET,
                             .offset = (int64_t) - (uint64_t)read_factored(state, false)};
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        return (struct rule){RULE_VAL_OFFSET,
                             .offset = read_factored(state, opcode != DW_CFA_val_offset)};
    case DW_CFA_undefined:
        return (struct rule){.kind = RULE_UNDEFINED};
    case DW_CFA_same_value:
        return (struct rule){.kind = RULE_SAME_VALUE};
    case DW_CFA_register:
        return (struct rule){RULE_REGISTER, .regno = read_register(in)};
    case DW_CFA_expression:
        return (struct rule){RULE_EXPRESSION, .expression = cursor_block(in)};
    case DW_CFA_val_expression:
        return (struct rule){RULE_VAL_EXPRESSION, .expression = cursor_block(in)};
    default:
        cursor_fail(in);
        return (struct rule){0};
    }
}

/* False if `code` is not one of the instructions that define the CFA. */
static bool define_cfa(struct interpreter *state, uint8_t opcode)
{
    struct rule *cfa = &state->row->cfa;
    const bool has_register = opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_sf ||
                              opcode == DW_CFA_def_cfa_register;
    if (has_register) {
        cfa->kind = RULE_REGISTER;
        cfa->regno = read_register(&state->in);
    }
    if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_offset) {
        cfa->offset = (int64_t)cursor_uleb(&state->in);
    } else if (opcode == DW_CFA_def_cfa_sf || opcode == DW_CFA_def_cfa_offset_sf) {
        cfa->offset = read_factored(state, true);
    } else if (opcode == DW_CFA_def_cfa_expression) {
        cfa->kind = RULE_VAL_EXPRESSION;
        cfa->expression = cursor_block(&state->in);
    } else {
        return has_register;
    }
    return true;
}

static void execute(struct interpreter *state, uint8_t opcode)
{
    struct cursor *in = &state->in;
    const uint64_t step = state->fde->cie.code_alignment_factor;
    switch (opcode) {
    case DW_CFA_advance_loc ... DW_CFA_offset - 1:
        state->location += (opcode & CFA_OPERAND_MASK) * step;
        break;
    case DW_CFA_offset ... DW_CFA_restore - 1:
        set_rule(state, opcode & CFA_OPERAND_MASK, read_rule(state, DW_CFA_offset_extended));
        break;
    case DW_CFA_restore ... 255:
        restore_rule(state, opcode & CFA_OPERAND_MASK);
        break;
    case DW_CFA_set_loc:
        state->location = read_encoded_pointer(state->table, in, state->fde->cie.pointer_encoding);
        break;
    case DW_CFA_advance_loc1 ... DW_CFA_advance_loc4:
        state->location += cursor_uint(in, UINT64_C(1) << (opcode - DW_CFA_advance_loc1)) * step;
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
    case CFA_AARCH64_NEGATE_RA_STATE_WITH_PC:
        state->row->return_is_signed ^= true;
        break;
    case CFA_AARCH64_SET_RA_STATE:
        state->row->return_is_signed = cursor_uleb(in) != 0;
        cursor_sleb(in); /* where it was signed, which only authenticating it needs */
        break;
    case DW_CFA_GNU_args_size:
        cursor_uleb(in);
        break;
    default:
        if (opcode != DW_CFA_nop && !define_cfa(state, opcode)) {
            const uint64_t regno = cursor_uleb(in);
            set_rule(state, regno, read_rule(state, opcode));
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

bool fde_row_at(const struct cfi_section *table, const struct fde *fde, uint64_t address,
                struct cfi_row *out)
{
    struct cfi_row row = {.function = fde->range,
                          .return_column = (uint8_t)fde->cie.return_address_register,
                          .is_signal_frame = fde->cie.is_signal_frame};
    struct interpreter state = {table, fde, .location = row.function.start, .row = &row};
    bool valid = run(&state, fde->cie.initial_instructions, address);
    const struct cfi_row initial = row;
    state.initial = &initial;
    valid = valid && run(&state, fde->instructions, address) && row.cfa.kind;
    array_deinit(&state.remembered);
    row.end = state.location > address ? state.location : row.function.end;
    if (valid)
        *out = row;
    return valid;
}
