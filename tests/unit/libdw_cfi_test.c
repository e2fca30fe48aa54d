/* Our call frame information against libdw's, over all the code of the C library. */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <unistd.h>

#include "dwarf/cfi/cfi.h"
#include "tests/unit/libdw_test.h"

enum { RSP = 7 };

static struct {
    uint64_t frames, saved;
} compared;

static void compare_cfa(const struct rule *cfa, Dwarf_Frame *frame, uint64_t address)
{
    Dwarf_Op *operations;
    size_t count;
    assert_int_equal(dwarf_frame_cfa(frame, &operations, &count), 0);
    if (count == 1 && operations->atom == DW_OP_bregx)
        assert_at(address, cfa->kind == RULE_REGISTER && cfa->regno == operations->number &&
                               cfa->offset == (int64_t)operations->number2);
    else
        assert_at(address,
                  cfa->kind == RULE_VAL_EXPRESSION && cfa->expression.data[0] == operations->atom);
}

/* libdw gives each rule as an expression. Its defaults are wrong (it takes rbx for undefined), so
 * all rules that give no place count as one. */
static struct rule libdw_rule(Dwarf_Frame *frame, uint8_t number)
{
    Dwarf_Op storage[3], *operations;
    size_t count;
    assert_int_equal(dwarf_frame_register(frame, number, storage, &operations, &count), 0);
    if (!count)
        return (struct rule){.kind = RULE_UNSPECIFIED};
    if (operations->atom == DW_OP_regx)
        return (struct rule){RULE_REGISTER, .regno = (uint32_t)operations->number};
    const bool is_value = operations[count - 1].atom == DW_OP_stack_value;
    if (operations != storage)
        return (struct rule){.kind = is_value ? RULE_VAL_EXPRESSION : RULE_EXPRESSION};
    return (struct rule){is_value ? RULE_VAL_OFFSET : RULE_OFFSET,
                         .offset = count - is_value > 1 ? (int64_t)operations[1].number : 0};
}

static void compare_frame(const struct cfi_row *row, Dwarf_Frame *frame, uint64_t address)
{
    bool is_signal_frame;
    assert_at(address, row->return_column == dwarf_frame_info(frame, NULL, NULL, &is_signal_frame));
    assert_at(address, row->is_signal_frame == is_signal_frame);
    compare_cfa(&row->cfa, frame, address);
    for (uint8_t number = 0; number <= row->return_column; number++) {
        const struct rule ours = row->registers[number], theirs = libdw_rule(frame, number);
        if (ours.kind == RULE_UNSPECIFIED || ours.kind == RULE_UNDEFINED ||
            ours.kind == RULE_SAME_VALUE) {
            /* libdw spells out that the caller's stack pointer is the CFA. */
            const bool is_implied =
                number == RSP && theirs.kind == RULE_VAL_OFFSET && !theirs.offset;
            assert_at(address, theirs.kind == RULE_UNSPECIFIED || is_implied);
            continue;
        }
        assert_at(address, ours.kind == theirs.kind && ours.regno == theirs.regno &&
                               ours.offset == theirs.offset);
        compared.saved++;
    }
    compared.frames++;
}

/* Compares both ends of libdw's row, or that neither reader has one. Returns the next address. */
static uint64_t compare_cfi_at(struct cfi *cfi, Dwarf_CFI *theirs, uint64_t address)
{
    struct cfi_row row;
    AUTO_FREE Dwarf_Frame *frame = NULL;
    const bool found = dwarf_cfi_addrframe(theirs, address, &frame) == 0;
    assert_at(address, cfi_row_at(cfi, address, &row) == found);
    if (!found)
        return address + 1;
    Dwarf_Addr end;
    dwarf_frame_info(frame, NULL, &end, NULL);
    compare_frame(&row, frame, address);
    assert_at(end - 1, cfi_row_at(cfi, end - 1, &row));
    compare_frame(&row, frame, end - 1);
    return end;
}

static void compare_code(struct binary *binary, Dwarf_CFI *theirs)
{
    struct cfi cfi;
    range_array code = {0};
    cfi_init(&cfi, binary);
    elf_code_ranges(binary->elf, &code);
    array_each (range, &code)
        for (uint64_t address = range->start; address < range->end;)
            address = compare_cfi_at(&cfi, theirs, address);
    array_deinit(&code);
    cfi_deinit(&cfi);
}

static void cfi_rows_match(void **state UNUSED)
{
    struct diag diag;
    diag_init(&diag);
    struct finder finder = {.paths = &(struct search_paths){.sysroot = NULL}, .diag = &diag};
    struct binary *binary = finder_open(&finder, libc_path(), NULL);
    const int descriptor = open(libc_path(), O_RDONLY);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    Dwarf_CFI *theirs = dwarf_getcfi_elf(elf);
    assert_non_null(binary);
    assert_non_null(theirs);

    compare_code(binary, theirs);
    assert_int_equal(diag.damage.count, 0);
    assert_many("ends of CFI rows", compared.frames, 20000);
    assert_many("register rules", compared.saved, 50000);

    dwarf_cfi_end(theirs);
    elf_end(elf);
    close(descriptor);
    finder_deinit(&finder);
    diag_deinit(&diag);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(cfi_rows_match)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
