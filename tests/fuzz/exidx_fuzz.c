/* An ARM file: its exception index, its PLT, and its code as both instruction sets. */
#include "core/arch/code.h"
#include "dwarf/cfi/exidx.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_BYTES = 4 << 10, STRIDE = 6 };

static void read_code(struct binary *binary, struct range range)
{
    const struct span code = span_slice(elf_bytes_at(binary->elf, range.start), 0,
                                        MIN(range.end - range.start, MOST_BYTES));
    for (uint64_t offset = 0; offset < code.size; offset += STRIDE) {
        const struct span part = span_slice(code, offset, 64);
        struct cfi_row row;
        struct prologue prologue;
        exidx_row_at(binary->elf, range.start + offset, &row);
        binary_plt_slot(binary, range.start + offset);
        code_read_prologue(&arch_arm, part, part.size, &prologue);
        code_read_prologue(arch_arm.thumb, part, part.size, &prologue);
        for (uint64_t status = 0; status <= CPSR_THUMB; status += CPSR_THUMB) {
            uint64_t registers[MAX_REGISTERS] = {0};
            registers[arch_arm.status_register] = status;
            arch_arm.infer_trap(code, part, registers);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    range_array ranges = {0};
    struct session *session = fuzz_start_session(NULL);
    struct binary *binary = fuzz_binary(session, (struct span){data, size});
    if (binary)
        elf_code_ranges(binary->elf, &ranges);
    for (size_t i = 0; i < MIN(ranges.count, 8); i++)
        read_code(binary, ranges.items[i]);
    array_deinit(&ranges);
    session_release(session);
    return 0;
}
