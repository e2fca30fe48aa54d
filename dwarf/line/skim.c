#include "dwarf/line/skim.h"

enum { WIDTH = 16, BLOCK = 4 * WIDTH, LONGEST_OPERATION = 4 };

typedef uint8_t vector __attribute__((vector_size(WIDTH)));

static vector load(const uint8_t *at)
{
    vector bytes;
    memcpy(&bytes, at, WIDTH);
    return bytes;
}

/* For each byte, the size of the operation that it would start; 0 for one that is not common. A
 * comparison gives all ones where it holds. */
static vector sizes_at(const uint8_t *at, uint8_t opcode_base)
{
    const vector opcode = load(at), first = load(at + 1), second = load(at + 2);
    const vector is_bare =
        (vector)((opcode >= opcode_base) | (opcode == DW_LNS_copy) |
                 (opcode == DW_LNS_negate_stmt) | (opcode == DW_LNS_const_add_pc));
    /* The two between these are DW_LNS_advance_line and DW_LNS_set_file. */
    const vector has_number =
        (vector)((opcode >= DW_LNS_advance_pc) & (opcode <= DW_LNS_set_column));
    const vector is_short = (vector)(first < 0x80), is_long = ~is_short & (vector)(second < 0x80);
    const vector is_discriminator =
        (vector)((opcode == 0) & (first == 2) & (second == DW_LNE_set_discriminator));
    return (is_bare & 1) | (has_number & ((is_short & 2) | (is_long & 3))) | (is_discriminator & 4);
}

/* Masks, by opcode and by size, since a compiler would turn conditions back into branches. */
static const struct effect {
    uint8_t adds_row, negates;
    int16_t moves_address, moves_line, sets_file, sets_column;
} effects[UINT8_MAX + 1] = {
    [DW_LNS_copy] = {.adds_row = 1},
    [DW_LNS_advance_pc] = {.moves_address = -1},
    [DW_LNS_advance_line] = {.moves_line = -1},
    [DW_LNS_set_file] = {.sets_file = -1},
    [DW_LNS_set_column] = {.sets_column = -1},
    [DW_LNS_negate_stmt] = {.negates = 1},
    [DW_LNS_const_add_pc + 1 ... UINT8_MAX] = {.adds_row = 1},
};
static const uint32_t number_bits[LONGEST_OPERATION + 1] = {[2] = 0x7f, [3] = 0x3fff};
static const uint32_t sign_bit[LONGEST_OPERATION + 1] = {[2] = 0x40, [3] = 0x2000};

/* Returns the size of the operations that it ran, which all start within the block. */
static size_t skim_block(const struct line_table *table, const uint8_t *block,
                         struct line_registers *state, size_t *rows_left)
{
    uint8_t sizes[BLOCK + LONGEST_OPERATION] = {0};
    for (size_t at = 0; at < BLOCK; at += WIDTH) {
        const vector some = sizes_at(block + at, table->opcode_base);
        memcpy(sizes + at, &some, WIDTH);
    }
    uint64_t bytes_moved = 0, instructions_moved = 0;
    uint32_t line = state->line, file = state->file, column = state->column, negations = 0;
    size_t at = 0, left = *rows_left;
    for (size_t size; left && (size = sizes[at]); at += size) {
        const uint8_t opcode = block[at];
        const struct effect *effect = &effects[opcode];
        const uint32_t number =
            ((block[at + 1] & 0x7fU) | (uint32_t)block[at + 2] << 7) & number_bits[size];
        bytes_moved += table->address_steps[opcode];
        instructions_moved += number & (uint32_t)effect->moves_address;
        line += (uint32_t)table->line_steps[opcode] +
                (((number ^ sign_bit[size]) - sign_bit[size]) & (uint32_t)effect->moves_line);
        file ^= (file ^ number) & (uint32_t)effect->sets_file;
        column ^= (column ^ number) & (uint32_t)effect->sets_column;
        negations ^= effect->negates;
        left -= effect->adds_row;
    }
    state->address += bytes_moved + instructions_moved * table->minimum_instruction_length;
    state->line = line;
    state->file = file;
    state->column = (uint16_t)column;
    state->is_stmt ^= negations;
    *rows_left = left;
    return at;
}

size_t line_skim(const struct line_table *table, struct cursor *in, struct line_registers *state,
                 size_t most)
{
    size_t left = most;
    if (table->opcode_base <= DW_LNS_const_add_pc)
        return 0;
    for (size_t size = BLOCK; size >= BLOCK && cursor_left(in) >= BLOCK + LONGEST_OPERATION;) {
        size = skim_block(table, in->at, state, &left);
        cursor_skip(in, size);
    }
    return most - left;
}
