/* Skimming a line program leaves the registers that running it row by row does. */
#include "dwarf/line/program.h"
#include "dwarf/line/skim.h"
#include "tests/unit/unit_test.h"

static uint32_t below(unsigned *seed, uint32_t limit)
{
    return (uint32_t)rand_r(seed) % limit;
}

static struct line_table table_of(unsigned *seed)
{
    static const uint8_t operand_counts[] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
    static const uint8_t bases[] = {13, 13, 10, 9, 4};
    struct line_table table = {.standard_opcode_lengths = {operand_counts, sizeof operand_counts},
                               .minimum_instruction_length = (uint8_t)(1 + below(seed, 4)),
                               .opcode_base = bases[below(seed, COUNT_OF(bases))]};
    line_tabulate_opcodes(&table, -(int)below(seed, 10), 1 + (int)below(seed, 40));
    return table;
}

/* Mostly sound operations with operands of every size, and some bytes at random. */
static void write_program(unsigned *seed, struct buffer *out)
{
    /* Without rare operations, whole blocks are skimmed. */
    const bool is_plain = below(seed, 2);
    while (out->size < 2000) {
        const uint32_t kind = below(seed, is_plain ? DW_LNS_set_basic_block : 20);
        const uint32_t number = below(seed, 1U << below(seed, is_plain ? 15 : 18));
        if (kind >= DW_LNS_advance_pc && kind <= DW_LNS_set_column) {
            buffer_byte(out, (uint8_t)kind);
            buffer_uleb(out, number);
        } else if (kind) {
            buffer_byte(out, (uint8_t)(kind <= DW_LNS_set_isa ? kind : 1 + below(seed, UINT8_MAX)));
        } else {
            buffer_byte(out, 0);
            const size_t block = buffer_open_block(out);
            buffer_byte(out, below(seed, 8) ? DW_LNE_set_discriminator : DW_LNE_end_sequence);
            buffer_uleb(out, number);
            buffer_close_block(out, block);
        }
    }
}

static void skimming_agrees_with_running(void **state UNUSED)
{
    size_t skimmed = 0;
    for (unsigned round = 0, seed = 1; round < 300; round++) {
        const struct line_table table = table_of(&seed);
        AUTO_BUFFER program = {0};
        write_program(&seed, &program);
        struct cursor fast = cursor_over(buffer_span(&program)), slow = fast;
        struct line_registers ours = line_initial_registers(&table), expected = ours;
        while (cursor_left(&slow)) {
            const size_t left = cursor_left(&fast);
            line_skim(&table, &fast, &ours, ours.end_sequence ? 0 : below(&seed, 200));
            skimmed += left - cursor_left(&fast);
            line_next_row(&table, &fast, &ours);
            do {
                line_next_row(&table, &slow, &expected);
                assert_true(slow.at >= fast.at || !expected.end_sequence);
            } while (slow.at < fast.at);
            assert_ptr_equal(fast.at, slow.at);
            assert_true(ours.address == expected.address && ours.line == expected.line &&
                        ours.file == expected.file && ours.is_stmt == expected.is_stmt &&
                        ours.column == expected.column &&
                        ours.end_sequence == expected.end_sequence);
        }
    }
    assert_true(skimmed > 100000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(skimming_agrees_with_running)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
