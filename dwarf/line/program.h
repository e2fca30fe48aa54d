/* The line-number state machine (DWARF 5, section 6.2). Inline, because one pass runs it over whole
 * tables. */
#pragma once

#include "dwarf/line/table.h"

/* Fills in the steps of the special opcodes, and of DW_LNS_const_add_pc. */
void line_tabulate_opcodes(struct line_table *table, int line_base, int line_range);

static inline struct line_registers line_initial_registers(const struct line_table *table)
{
    return (struct line_registers){.file = 1, .line = 1, .is_stmt = table->default_is_stmt};
}

static inline __attribute__((always_inline)) void line_run_extended(struct cursor *program,
                                                                    struct line_registers *state)
{
    struct cursor in = cursor_over(cursor_block(program));
    const uint8_t opcode = cursor_u8(&in);
    if (opcode == DW_LNE_set_discriminator)
        state->discriminator = (uint32_t)cursor_uleb(&in);
    else if (opcode == DW_LNE_set_address)
        state->address = cursor_uint(&in, cursor_left(&in));
    else if (opcode == DW_LNE_end_sequence)
        state->end_sequence = true;
}

/* Runs to the next row, which is then in `state`. False at the end of the program. */
static inline __attribute__((always_inline)) bool
line_next_row(const struct line_table *table, struct cursor *in, struct line_registers *state)
{
    if (state->end_sequence)
        *state = line_initial_registers(table);
    state->discriminator = 0;
    while (cursor_left(in)) {
        const uint8_t opcode = cursor_u8(in);
        if (opcode >= table->opcode_base) {
            state->address += table->address_steps[opcode];
            state->line += (uint32_t)table->line_steps[opcode];
            return true;
        }
        /* The commonest standard opcode is tested first, to avoid the jump table. */
        if (opcode == DW_LNS_set_column) {
            state->column = (uint16_t)cursor_uleb(in);
            continue;
        }
        switch (opcode) {
        case 0: /* introduces an extended opcode */
            line_run_extended(in, state);
            if (state->end_sequence)
                return true;
            break;
        case DW_LNS_copy:
            return true;
        case DW_LNS_advance_pc:
            state->address += cursor_uleb(in) * table->minimum_instruction_length;
            break;
        case DW_LNS_advance_line:
            state->line += (uint32_t)cursor_sleb(in);
            break;
        case DW_LNS_set_file:
            state->file = (uint32_t)cursor_uleb(in);
            break;
        case DW_LNS_negate_stmt:
            state->is_stmt ^= true;
            break;
        case DW_LNS_const_add_pc:
            state->address += table->address_steps[UINT8_MAX];
            break;
        case DW_LNS_fixed_advance_pc:
            state->address += cursor_u16(in);
            break;
        default:
            for (uint64_t left = span_element(table->standard_opcode_lengths, opcode - 1U, 1); left;
                 left--)
                cursor_uleb(in);
        }
    }
    return false;
}
