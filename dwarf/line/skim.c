#include "dwarf/line/skim.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* An operation that starts within the first STARTS bytes of a block ends within the block. */
enum { WIDTH = 16, BLOCK = 4 * WIDTH, LONGEST_OPERATION = 4, STARTS = BLOCK - LONGEST_OPERATION };

typedef uint8_t vector __attribute__((vector_size(WIDTH)));

/* A bit for each byte of a comparison's result. */
static inline uint64_t bits_of(vector holds)
{
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8((__m128i)holds);
#else
    const vector weighted =
        holds & (vector){1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    const uint64_t sums_bytes = 0x0101010101010101;
    uint64_t halves[2];
    memcpy(halves, &weighted, WIDTH);
    return halves[0] * sums_bytes >> 56 | halves[1] * sums_bytes >> 56 << 8;
#endif
}

/* In each mask, bit n tells of the block's byte n. */
struct byte_masks {
    uint64_t equals[DW_LNS_const_add_pc + 1];
    uint64_t is_special;
    uint64_t goes_on; /* as a byte of a LEB128 number */
};

static inline struct byte_masks classify(const uint8_t *block, uint8_t opcode_base)
{
    struct byte_masks masks = {0};
#pragma GCC unroll 4
    for (size_t at = 0; at < BLOCK; at += WIDTH) {
        vector bytes;
        memcpy(&bytes, block + at, WIDTH);
#pragma GCC unroll 9
        for (size_t value = 0; value < COUNT_OF(masks.equals); value++)
            masks.equals[value] |= bits_of((vector)(bytes == (uint8_t)value)) << at;
        masks.is_special |= bits_of((vector)(bytes >= opcode_base)) << at;
        masks.goes_on |= bits_of((vector)(bytes >= 0x80)) << at;
    }
    return masks;
}

/* Where operations start, up to the first that is not common or starts too late, which is `*end`.
 */
static inline uint64_t find_starts(const struct byte_masks *masks, size_t *end)
{
    const uint64_t *equals = masks->equals;
    const uint64_t is_bare = masks->is_special | equals[DW_LNS_copy] | equals[DW_LNS_negate_stmt] |
                             equals[DW_LNS_const_add_pc];
    const uint64_t has_number = equals[DW_LNS_advance_pc] | equals[DW_LNS_advance_line] |
                                equals[DW_LNS_set_file] | equals[DW_LNS_set_column];
    const uint64_t has_long_number = has_number & masks->goes_on >> 1;
    const uint64_t has_four_bytes =
        equals[0] & equals[2] >> 1 & equals[DW_LNE_set_discriminator] >> 2;
    const uint64_t has_two = has_number | has_four_bytes,
                   has_three = has_long_number | has_four_bytes;

    /* An operand can look like an opcode. Each round makes at least one more of the low bits right,
     * and three or four usually make all. */
    uint64_t starts = UINT64_MAX;
    for (uint64_t before = 0; starts != before;) {
        before = starts;
        starts =
            ~((starts & has_two) << 1 | (starts & has_three) << 2 | (starts & has_four_bytes) << 3);
    }
    const uint64_t is_common = (is_bare | has_two) & ~(has_long_number & masks->goes_on >> 2);
    *end = (size_t)__builtin_ctzll(starts & (~is_common | UINT64_MAX << STARTS));
    return starts & ((UINT64_C(1) << *end) - 1);
}

/* The LEB128 number of one or two bytes after an opcode. It has no branch, which would often be
 * guessed wrong. */
static inline uint32_t operand_of(const uint8_t *operation)
{
    const uint32_t is_long = operation[1] >> 7;
    return (operation[1] & 0x7fU) | (operation[2] & -is_long) << 7;
}

static inline uint32_t signed_operand_of(const uint8_t *operation)
{
    const uint32_t sign = 0x40U << (operation[1] >> 7) * 7;
    return (operand_of(operation) ^ sign) - sign;
}

static inline uint32_t last_operand(const uint8_t *block, uint64_t starts, uint32_t otherwise)
{
    const uint32_t last = operand_of(block + 63 - __builtin_clzll(starts | 1));
    return starts ? last : otherwise;
}

/* Returns the size of the operations that it ran. */
static size_t skim_block(const struct line_table *table, const uint8_t *block,
                         struct line_registers *state)
{
    const struct byte_masks masks = classify(block, table->opcode_base);
    const uint64_t *equals = masks.equals;
    size_t end;
    const uint64_t starts = find_starts(&masks, &end);
    uint64_t address = state->address;
    uint32_t line = state->line;
    for (uint64_t left = starts & (masks.is_special | equals[DW_LNS_const_add_pc]); left;
         left &= left - 1) {
        const uint8_t opcode = block[__builtin_ctzll(left)];
        address += table->address_steps[opcode];
        line += (uint32_t)table->line_steps[opcode];
    }
    for (uint64_t left = starts & equals[DW_LNS_advance_line]; left; left &= left - 1)
        line += signed_operand_of(block + __builtin_ctzll(left));
    for (uint64_t left = starts & equals[DW_LNS_advance_pc]; left; left &= left - 1)
        address +=
            (uint64_t)operand_of(block + __builtin_ctzll(left)) * table->minimum_instruction_length;
    state->address = address;
    state->line = line;
    state->file = last_operand(block, starts & equals[DW_LNS_set_file], state->file);
    state->column =
        (uint16_t)last_operand(block, starts & equals[DW_LNS_set_column], state->column);
    state->is_stmt ^= __builtin_parityll(starts & equals[DW_LNS_negate_stmt]);
    return end;
}

void line_skim(const struct line_table *table, struct cursor *in, struct line_registers *state,
               size_t size)
{
    if (table->opcode_base <= DW_LNS_const_add_pc)
        return;
    for (size_t done = 0, step = STARTS; done < size && step >= STARTS && cursor_left(in) >= BLOCK;
         done += step) {
        step = skim_block(table, in->at, state);
        cursor_skip(in, step);
    }
}
